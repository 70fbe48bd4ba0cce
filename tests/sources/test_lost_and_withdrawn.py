"""What a format keeps out of the way, what was taken back or copied, and what a new reading does to a stored one."""

import json
from dataclasses import replace

import planting
import pytest
import zstandard
from chat_files import (
    call,
    claude_chat,
    event,
    gpt_chat,
    gpt_message,
    lines,
    meta,
    patch,
    read,
    read_path,
    reply,
    said,
    save,
    second,
    session,
    user,
    uuid,
    zipped,
)
from support import conversation, onrecord

from onrecord.extractors.citing import cite
from onrecord.extractors.gate import admit
from onrecord.extractors.offline.chat.extraction import from_chat
from onrecord.interfaces.commands.status import changed_formats
from onrecord.knowledge.conversation import Skip
from onrecord.knowledge.hashing import stand_in
from onrecord.knowledge.store.conversations import Provenance, load_conversations, save_conversations
from onrecord.knowledge.versions import merge
from onrecord.pipelines.ingest import rereading
from onrecord.pipelines.session import open_session
from onrecord.sources.formats import code_mode, local_times
from onrecord.sources.reader import CHANGED_FORMAT, TOOL_OUTPUT
from onrecord.text.passages import split

WOOD = {"title": "Wood?", "options": ["Cedar", "Pine"]}
ASKED = ("question", "Wood?\n- Cedar\n- Pine")


def typed(text):
    return event("user_message", message=text)


def replied(*answers):
    return typed(f"<send_user_message_question_reply>\n{json.dumps(answers)}\n</send_user_message_question_reply>")


def test_codex_asks_and_works_on():
    asking = call("request_user_input_async", {"questions": [WOOD]}, '{"accepted": true}')
    shown = event("agent_message", message="Wood?\n- Cedar\n- Pine", questions=[WOOD])
    answer = {
        "questionItemId": json.dumps(["request_user_input_async", asking[0]["payload"]["call_id"], 0]),
        "answer": "Cedar",
    }
    log = lines(meta(), *asking, shown, said("assistant", "Sawing meanwhile."), replied(answer))
    assert read(log).acts == [ASKED, ("speech", "Sawing meanwhile."), ("answer", "Cedar")]


def test_each_answer_follows_its_own_question():
    asking = call("request_user_input_async", {"questions": [WOOD, {"title": "Paint?"}]})
    answers = replied({"question": "Wood?", "answer": "Oak"}, {"question": "Paint?", "answer": "No"})
    assert read(lines(meta(), *asking, answers)).acts == [
        ASKED,
        ("answer", "Oak"),
        ("question", "Paint?"),
        ("answer", "No"),
    ]


def test_a_late_answer_settles_the_question_and_not_what_was_said_since():
    chat = conversation(
        "Set up the hive log.",
        ("assistant", "Which database should the hive log use?\n- Postgres\n- SQLite", "question"),
        ("assistant", "Meanwhile I wrote the importer."),
        ("user", "SQLite", "answer"),
    )
    assert [{quote.turn for quote in found.evidence} for found in from_chat(chat)] == [{1, 3}]


def test_a_form_on_claude_ai():
    form = {"type": "tool_use", "name": "ask_user_input_v0", "input": {"questions": [WOOD, {"question": "Paint?"}]}}
    answers = "Q: Wood? (Select all that apply)\nA: Cedar\n\nQ: Paint?\nA: [No preference]\n\nAnd hurry."
    reading = read([claude_chat("Go", [form], answers, "Done", "Q: Paint?\nA: a quiz of mine")])
    assert reading.acts[1:5] == [("question", "Paint?"), ASKED, ("answer", "Cedar"), ("speech", "And hurry.")]
    assert (reading.chat.turns[3].anchor, reading.acts[-1]) == ("c1-2", ("speech", "Q: Paint?\nA: a quiz of mine"))


def copilot(**request):
    return {"responderUsername": "c", "requests": [{"requestId": "r", "message": {"text": "Go"}, **request}]}


def test_copilots_questions_in_both_forms():
    question = {"id": "q", "message": "Wood?", "options": [{"label": "Cedar", "value": "c"}, {"label": "Pine"}]}
    waiting = {"kind": "questionCarousel", "resolveId": "t", "questions": [question]}
    answered = {**waiting, "data": {"q": {"selectedValues": ["c"], "freeformValue": "Oiled"}}}
    exchange = [ASKED, ("answer", "Cedar\nOiled"), ("speech", "Done")]
    parts = [{"value": "First."}, waiting, answered, {"value": "Done"}]
    assert read(copilot(response=parts)).acts[1:] == [("speech", "First."), *exchange]
    use = {"id": "t", "name": "vscode_askQuestions", "arguments": {"questions": [{**WOOD, "header": "w"}]}}
    result = {"content": [{"value": json.dumps({"answers": {"w": {"selected": ["Cedar"], "freeText": "Oiled"}}})}]}
    metadata = {"toolCallRounds": [{"toolCalls": [use]}], "toolCallResults": {"t": result}}
    assert read(copilot(response=parts[-1:], result={"metadata": metadata})).acts[1:] == exchange


def test_copilot_withdraws_what_was_edited_or_undone():
    def push(id, **fields):
        return {"kind": 2, "k": ["requests"], "v": [{"requestId": id, "message": {"text": id}, **fields}]}

    start = {"kind": 0, "v": {"sessionId": "v", "requests": []}}
    reading = read(
        lines(start, push("pine"), push("cedar") | {"i": 0}, push("oak", shouldBeRemovedOnSend={"requestId": "oak"}))
    )
    assert (reading.said, reading.chat.withdrawn) == ([("user", "cedar")], ("oak", "pine"))


@pytest.mark.parametrize(
    ("script", "calls"),
    [
        (
            "const r = await tools.exec_command({cmd: 'make', \"n\": 5,}); // tools.no()",
            [("exec_command", {"cmd": "make", "n": None})],
        ),
        ('const cmd = "a\\n" + `b\\u00e9`; tools.run({cmd})', [("run", {"cmd": "a\nbé"})]),
        ('let p = ["a", "b"].join("\\n"); tools.apply_patch(p)', [("apply_patch", {"input": "a\nb"})]),
        ("tools.apply_patch(String.raw`a\\n`); text('tools.no()')", [("apply_patch", {"input": "a\\n"})]),
        ("tools.apply_patch(`${made}`); tools.apply_patch('a'.repeat(2))", [("apply_patch", None)] * 2),
        ("tools.run(" + "[" * 5000, [("run", None)]),
    ],
    ids=["object", "constant", "joined", "raw", "computed", "deep"],
)
def test_the_calls_in_a_script(script, calls):
    assert list(code_mode.calls(script)) == calls


@pytest.mark.parametrize("logged", [False, True])
def test_code_mode_counts_each_patch_and_command_once(logged):
    added = json.dumps(patch("*** Add File: a.py\n+x"))
    script = f"await tools.apply_patch({added});"
    begun, ended = call(
        "exec",
        f"{script} text(await tools.exec_command({{cmd: 'make'}}))",
        'Script completed\nOutput:\n{"exit_code": 2, "output": "no"}',
    )
    events = [
        event("patch_apply_end", call_id="exec-1", changes={"a.py": {"type": "add", "content": "x\n"}}),
        event("exec_command_end", call_id="exec-2", command=["sh", "-c", "make"], exit_code=2, aggregated_output="no"),
    ]
    reading = read(lines(meta(), begun, *events * logged, ended))
    assert reading.contents == {"a.py": "x\n"}
    assert [(a.target, a.outcome, a.output) for a in reading.chat.activities[1:]] == [
        ("a.py", "ok", None),
        ("make", "error", "no"),
    ]


def test_a_script_that_failed_changes_no_file():
    script = f"await tools.apply_patch({json.dumps(patch('*** Add File: a.py'))})"
    assert read(lines(meta(), *call("exec", script, "Script failed\nOutput:\nno"))).contents == {}


def test_turns_before_a_compression_stay():
    def message(id, kind, text):
        return {"id": id, "type": kind, "content": text}

    before = [message("1", "user", "Go"), message("2", "gemini", "Done"), message("3", "user", "Wax it")]
    summary = [
        message("4", "user", "<state_snapshot>Pine</state_snapshot>"),
        message("5", "gemini", "Got it. Thanks for the additional context!"),
        message("6", "user", "Wax it"),
    ]
    log = [{"sessionId": "g", "projectHash": "h"}, *before, {"$set": {"messages": summary}}]
    assert [text for _, text in read(lines(*log)).said] == ["Go", "Done", "Wax it"]
    assert [text for _, text in read(lines(*log, {"$rewindTo": "6"})).said] == ["Go", "Done"]
    assert read(lines(*log[:-1], {"$set": {"messages": before[:2]}})).chat.withdrawn == ("3",)


def test_a_research_report_is_read_once_wherever_it_lies():
    state = {"report_message": {"id": uuid("r"), "content": {"parts": ["Cedar lasts.\ue200cite\ue202t1\ue201"]}}}
    carrier = gpt_message("tool", "", metadata={"chatgpt_sdk": {"widget_state": json.dumps(state)}})
    echo = gpt_message("tool", f"The latest state of the widget is: {json.dumps(state)}")
    within = read([gpt_chat(gpt_message("user", "Wood?"), carrier, echo)]).chat
    apart = read({"title": "Woods", "widget_state": state}, "file_1.dat").chat
    assert [turn.text for turn in within.turns] == ["Wood?", "Cedar lasts."]
    assert apart.turns == within.turns[1:] and apart.global_anchors and within.global_anchors


def test_a_gemini_canvas_joins_the_nearest_chat():
    def entry(title, at, note=None):
        return {"header": "Gemini Apps", "title": title, "time": at, "subtitles": [{"name": note}]}

    made = "Created Gemini Canvas titled "
    later = entry(f"{made}Plan", "2026-05-01T10:00:00Z", "# Plan")
    chats = read(
        [later, entry(f"{made}Scale", second(9), "```python\nx = 1\n```"), entry("Prompted Go", second(1))]
    ).chats
    assert [[(file.name, file.content) for file in chat.artefacts] for chat in chats] == [
        [("Scale.py", "x = 1\n")],
        [("Plan.md", "# Plan")],
    ]
    assert chats[0].id == read([entry("Prompted Go", second(1))]).chat.id
    page = (
        '<html><div class="outer-cell"><p>Gemini Apps</p><div class="content-cell">'
        f"{made}Plan<br># Plan<br>May 1, 2026, 10:00:00 AM UTC<br></div></div>"
    )
    assert read(page).chats == chats[1:]


def thread_file(day, texts, suffix="", cut=None):
    id = uuid("thread")
    base = {"history_base": {"thread_id": id, "end_ordinal_exclusive": cut}} if cut else {}
    records = [meta(id, history_mode="paginated", **base)]
    for text in texts:
        records += [event("task_started", turn_id=uuid(text)), typed(text) | {"timestamp": second(day)}]
    content = lines(*({"ordinal": n, **record} for n, record in enumerate(records, cut or 0)))
    return f"sessions/2026/04/0{day}/rollout-2026-04-0{day}T10-00-00-{id}{suffix}.jsonl", content


def test_an_edited_prompt_starts_a_second_file(store):
    name, content = thread_file(1, ["Go", "Use pine"])
    stored = read_path(first := save(f"{name}.zst", zstandard.compress(content.encode()))).chat
    second_name, second_content = thread_file(2, ["Use cedar"], f"_{uuid(2)}", cut=3)
    edited = read_path(save(second_name, second_content)).chat
    assert [turn.text for turn in read_path(first).chat.turns] == ["Go"]
    assert [turn.text for turn in edited.turns] == ["Go", "Use cedar"]
    merged = merge(rereading.corrected(store, stored, edited), edited)
    assert [(t.text, t.abandoned) for t in merged.turns] == [("Go", False), ("Use pine", True), ("Use cedar", False)]
    assert "unpack the archive" in read(zipped({name: content, second_name: second_content})).warnings[0]


def test_a_new_reading_keeps_what_was_nobodys_speech_where_no_record_can_quote_it(store):
    first = read(lines(*session(user("Go"), reply("Done"), user("Use pine")))).chat
    again = read(lines(*session(user("Go"), reply("Done"), user("Use pine", turnOrigin="scheduled")))).chat
    merged = merge(rereading.corrected(store, first, again), again)
    assert merged.turns == (*first.turns[:2], replace(first.turns[2], role="assistant", act="notice"))
    assert rereading.corrected(store, merged, again) == merged
    quoting = (
        planting.chat("assistant| Use pine")
        .candidates[0]
        .model_copy(update={"evidence": (cite(merged, 2, split("Use pine")[0]),)})
    )
    assert [skip.reason for skip in admit(merged, [quoting])[1]] == ["candidate with a quote from a program's notice"]
    assert rereading.removed_turns(store) == 1


def test_a_date_that_was_read_too_late_is_corrected(store):
    stored, again = conversation("Go", "Done", day="2026-04-03"), conversation("Go", "Done", day="2026-03-04")
    assert merge(rereading.corrected(store, stored, again, same_input=True), again) == again


@pytest.fixture
def store(home):
    with open_session(home) as opened:
        yield opened.store


def keep(store, *chats):
    save_conversations(store, chats, {chat.id: Provenance("input") for chat in chats})


def test_an_import_keeps_only_what_its_original_lacks(store):
    def task(id, prompt, *answers):
        return [
            event("task_started", turn_id=id, started_at=1.7e9),
            typed(prompt),
            *(said("assistant", a) for a in answers),
        ]

    imported = task("external-import-turn-1", "Use cedar", "One.", "Two.", "<EXTERNAL SESSION IMPORTED>")
    copy = read(lines(meta(), *imported, *task(uuid(1), "Wax it", "Two."))).chat
    assert [turn.at[:4] for turn in copy.turns] == ["2023"] * 3 + ["2026"] * 2
    keep(store, copy, conversation("Use cedar", "Another answer", id="rival"))
    assert rereading.drop_imported_copies(store) == []
    keep(store, read(lines(*session(user("Use cedar"), reply("One.", "m"), reply("Two.", "m")))).chat)
    assert [skip.count for skip in rereading.drop_imported_copies(store)] == [3]
    assert [turn.text for turn in load_conversations(store, [copy.id])[0].turns] == ["Wax it", "Two."]


def test_a_transcript_that_was_a_tools_output_is_silenced(store):
    keep(store, conversation("Use pine", "Done", source="transcript"), conversation("Go", id="log", source="codex"))
    for subject, left in (("logs.zip!tool-results/a.txt", 2), ("tool-results/a.txt", 0)):
        rereading.silence_tool_output(store, {"input": [Skip(TOOL_OUTPUT, subject)]})
        chats = load_conversations(store, ["chat-1", "log"])
        assert [(len(c.turns), sum(turn.act == "speech" for turn in c.turns)) for c in chats] == [(2, left), (1, 1)]


def test_takeout_entries_that_had_no_date_keep_their_ids(store):
    dated = conversation("Go", "Done", "Wax it", "Waxed", source="gemini_takeout", id="new")
    old = [
        conversation(*texts, source="gemini_takeout", id=texts[1]) for texts in (("Go", "Done"), ("Wax it", "Waxed"))
    ]
    keep(store, *(replace(chat, turns=tuple(replace(turn, at=None) for turn in chat.turns)) for chat in old))
    parts = [chat for chat, _ in rereading.under_stored_ids(store, [(dated, Provenance("input"))])]
    assert [(chat.id, chat.turns[0].anchor) for chat in parts] == [(chat.id, chat.turns[0].anchor) for chat in old]
    assert [turn.at for chat in parts for turn in chat.turns] == [turn.at for turn in dated.turns]
    assert rereading.under_stored_ids(store, [(dated, Provenance("other"))])[0][0] == dated


@pytest.mark.parametrize(
    ("text", "at"),
    [
        ("2026年4月7日 GMT+8 下午6:00:01", second(1)),
        ("2026/4/7 CST 18:00:01", second(1)),
        ("Apr 7, 2026, 4:00:01\u202fAM CST", second(1)),
        ("7 abr 2026, 12:00:01 p.\xa0m. CEST", second(1)),
        ("2026. 4. 7. 오후 7시 0분 1초 KST", second(1)),
        ("7 अप्रैल 2026, 3:30:01 pm IST", second(1)),
        ("04/07/2026, 10:00:01 AM", None),
        ("4/7/2026, 10:00:01 AM", None),
    ],
)
def test_dates_in_other_languages(text, at):
    assert local_times.parse(text) == at


def test_a_transcripts_dates_settle_one_another_and_not_its_id():
    def chat(*stamps):
        return read("".join(f"## Prompt:\n{stamp}\nGo\n\n## Response:\nDone\n\n" for stamp in stamps))

    unsure, settled = chat("07/04/2026, 10:00:01 AM"), chat("07/04/2026, 10:00:01 AM", "13/04/2026 下午9:48")
    assert (unsure.chat.started_at, unsure.warnings) == (None, [local_times.AMBIGUOUS])
    assert [(turn.text, turn.at) for turn in settled.chat.turns[::2]] == [
        ("Go", second(1)),
        ("Go", "2026-04-13T21:48:00Z"),
    ]
    assert unsure.chat.id == settled.chat.id == f"transcript-{stand_in(' '.join('2026-07-04T10:00:01Z'), 'Go', 'Done')}"


def test_status_warns_once_for_each_changed_format():
    changed = f"the codex {CHANGED_FORMAT}"
    skips = [{"reason": reason, "subject": name} for reason, name in ((changed, "a"), ("empty", "b"), (changed, "c"))]
    assert list(changed_formats(skips)) == [f"Warning: {changed} (a and 1 more)."]


@pytest.mark.slow
def test_a_home_is_published_after_a_correction_that_takes_records_away():
    def run(**origin):
        save(
            "log.jsonl",
            lines(*session(user("Go"), reply("Done"), user("We decided to use Postgres for the hive log.", **origin))),
        )
        onrecord("run", "log.jsonl")
        return [len(onrecord("export", what).rows) for what in ("turns", "records")]

    assert [run(), run(turnOrigin="scheduled")] == [[3, 1], [3, 0]]
