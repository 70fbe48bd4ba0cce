"""Consolidation by topic: what is sent, what is admitted, and what is never sent twice."""

import json
import re

import pytest
from model_server import rule_model, topics_in
from support import contents, conversation, onrecord, write_export

from onrecord.extractors.llm.tasks import PAIRS, TOPICS, pair_request
from onrecord.knowledge.store import replies, rulings
from onrecord.knowledge.store.migrations import migrate
from onrecord.knowledge.store.records import load_records
from onrecord.pipelines.consolidate import records as consolidating
from onrecord.pipelines.consolidate.pairs import consolidate, unjudged_pairs
from onrecord.pipelines.extract.model.inbox import issue
from onrecord.pipelines.extract.model.plan import ask_again
from onrecord.pipelines.session import open_session

LIVE = {"extractor": "gemini"}
DESK = ["Desk visitors sign the paper book.", "Desk guests write their names by hand.", "Desk arrivals use a tablet."]
MAIL = ["Mail goes out at noon.", "Mail bounces reach support."]
LATER = "Desk badges carry a photo."


@pytest.fixture(autouse=True)
def by_first_word(monkeypatch):
    """Real topics take more records than a test can follow."""

    def grouped(records, before):
        return [record.model_copy(update={"topic": record.statement.split()[0]}) for record in records]

    monkeypatch.setattr(consolidating, "with_topics", grouped)


def chats(*statements, start=1):
    numbered = enumerate(statements, start)
    return [conversation(f"Decision: {text}", id=f"chat-{n}", day=f"2026-03-{n:02}") for n, text in numbered]


def answering(**first):
    """A model that says this of the first topic in a request, and nothing of the others."""

    def model(text):
        items = rule_model(text)
        return [items[0] | first, *items[1:]] if text.startswith("TOPIC") else items

    return model


def records(home):
    with open_session(home) as run:
        consolidate(run.home, run.store, run.redactor, run.progress)
        return sorted(load_records(run.store), key=lambda record: record.history[0].at)


@pytest.mark.parametrize("options", [LIVE, {"extractor": "openai"}, LIVE | {"batch": True}])
def test_an_answer_merges_replaces_grades_and_names_and_is_asked_for_once(server, store, home, options):
    server.model = answering(name="Front desk", same=[[2, 1]], replaces=[[1, 3]], grade5=[3], grade2=[1])
    store(*chats(*DESK, *MAIL), **options)
    for _ in range(3):
        store(**options)
    (text,) = server.texts("TOPIC")
    assert [list(numbers) for numbers in topics_in(text).values()] == [[1, 2, 3], [4, 5]]
    assert f"[1] 2026-03-01, decision accepted, user: {DESK[0]}" in text
    old, new, *others = records(home)
    assert (old.statement, old.seen_in, old.superseded_by) == (DESK[1], 2, new.id)
    assert [record.topic for record in (old, new, *others)] == ["Front desk"] * 2 + ["Mail"] * 2
    assert 0.2 <= old.importance < 0.4 < 0.8 <= new.importance <= 1


def test_a_new_chat_redoes_only_its_topic_which_keeps_its_name(server, store, home):
    server.model = answering(name="Front desk", replaces=[[1, 3]])
    store(*chats(*DESK, *MAIL), **LIVE)
    server.model = answering(name="Lobby")
    store(*chats(LATER, start=9), **LIVE)
    _, again = server.texts("TOPIC")
    assert (LATER in again, "replaced by 3" in again, "Mail" in again) == (True, True, False)
    after = records(home)
    assert (after[0].status, after[-1].topic) == ("superseded", "Front desk")


def test_a_reversal_that_is_filed_under_another_topic_is_shown_beside_its_choice(server, store, home):
    store(*chats(*DESK, *MAIL), **LIVE)
    server.model = answering(name="Post room", replaces=[[1, 2]])
    store(*chats("All mail goes out at noon on weekdays only.", start=9), **LIVE)
    again = server.texts("TOPIC")[-1]
    assert [text in again for text in (*MAIL, DESK[0])] == [True, False, False]
    *_, old, _, new = records(home)
    assert (old.superseded_by, old.topic, new.topic) == (new.id, "Mail", "Post room")


def test_a_large_topic_goes_in_overlapping_parts_with_one_name(server, store, home, configure):
    configure(window=2000)
    names = iter(f"Name {n}" for n in range(99))
    server.model = lambda text: answering(name=next(names))(text) if text.startswith("TOPIC") else rule_model(text)
    said = [f"Desk {word} is open." for word in re.findall(r"\w\w", "abcdefghijklmnopqrstuvwxyzbadcfehgjilknm")]
    store(*chats(*said), **LIVE)
    parts = [{text for text in said if text in part} for part in server.texts("TOPIC")]
    assert len(parts) > 1
    assert set.union(*parts) == set(said)
    assert set.intersection(*parts)
    assert max(map(len, server.texts("TOPIC"))) <= 2000
    assert len({record.topic for record in records(home)} - {"Desk"}) == 1
    store(*chats(LATER, start=28), **LIVE)
    assert len(server.texts("TOPIC")) == len(parts) + 1


def test_an_answer_that_is_cut_off_is_asked_for_in_halves(server, store):
    server.fault = lambda call: "truncated" if call.text.startswith("TOPIC") and "\n[3]" in call.text else None
    store(*chats(*DESK, *MAIL), **LIVE)
    answered = [call.text for call in server.calls if call.text.startswith("TOPIC") and not call.fault]
    assert all(any(text in part for part in answered) for text in (*DESK, *MAIL))
    assert "Nothing was left" in store(**LIVE).said


def test_a_topic_that_is_left_out_waits_for_a_retry(server, store, home):
    server.model = lambda text: rule_model(text)[:1]
    store(*chats(*DESK, *MAIL), **LIVE)
    assert "Nothing was left" in store(**LIVE).said
    with open_session(home) as run:
        replies.forgive(run.store)
    store(**LIVE)
    assert ["Desk" in text for text in server.texts("TOPIC")] == [True, False]


@pytest.mark.parametrize(
    "name", ["x" * 41, "[a](http://localhost)", "Ask priya.nair" + "@" + "harbour-mail.in", "other"]
)
def test_numbers_of_another_topic_and_unfit_names_are_refused(server, store, home, name):
    server.model = answering(name=name, same=[[1, 4], [0, 2]], replaces=[[3, 99], [2, 2]], grade5=[-1, 5])
    skipped = store(*chats(*DESK, *MAIL), **LIVE).report.skipped
    assert "candidate with a record that was not shown" in skipped
    assert any("topic name" in reason for reason in skipped)
    assert [(r.status, r.topic) for r in records(home)] == [("accepted", text[:4]) for text in (*DESK, *MAIL)]


def test_a_remark_closes_a_promise_and_is_no_record(server, store, home):
    said = {"promise": "I will chase the landlord.", "resolution": "Spoke to the owner, all sorted."}

    def model(text):
        found = [{"kind": k, "by": "user", "evidence": [1], "statement": s} for k, s in said.items() if s in text]
        return answering(closes=[[1, 2]])(text) if text.startswith("TOPIC") else found

    server.model = model
    store(*(conversation(s, id=k, day=f"2026-03-0{n}") for n, (k, s) in enumerate(said.items(), 1)), **LIVE)
    assert "remark, user: Spoke" in server.texts("TOPIC")[0]
    assert [record.status for record in records(home)] == ["closed"]
    assert "Nothing was left" in store(**LIVE).said


def test_asked_again_a_model_sees_what_another_merged(server, store, home):
    server.model = answering(name="Front desk", same=[[1, 2, 3]])
    store(*chats(*DESK), **LIVE)
    with open_session(home) as run:
        ask_again(run.store, "shop", reading=False)
    assert len(records(home)) == 1
    server.model = answering(name="Lobby")
    store(**LIVE)
    assert [len(topics_in(text)[1]) for text in server.texts("TOPIC")] == [3, 3]
    assert ([record.topic for record in records(home)], len(server.texts())) == (["Lobby"] * 3, 3)


@pytest.mark.parametrize("what", [("--value", "Quillfeather"), ("--conversation", "chat-1")])
def test_forgetting_reaches_names_and_wordings(server, configure, home, tmp_path, what):
    rule = "Desk reports go to Quillfeather daily."
    server.model = answering(name="Quillfeather", amends=[{"earlier": [1], "later": 2, "rule": rule}])
    export = write_export(tmp_path / "in", *chats("Desk reports go to Quillfeather weekly.", "Desk timing is daily."))
    onrecord("run", export, "--extractor", "gemini")
    assert [(r["topic"], r["statement"]) for r in onrecord("export", "records").rows if r["status"] == "accepted"] == [
        ("Quillfeather", rule)
    ]
    assert "all hold" in onrecord("verify").out
    onrecord("forget", *what, "--yes")
    assert not any(b"Quillfeather" in data for data in contents(home.path).values())


def test_a_home_that_was_judged_in_pairs_waits_for_something_new(server, store, home):
    store(*chats(*DESK, *MAIL), **LIVE)
    with open_session(home) as run:
        run.store.execute("DROP TABLE rulings; DROP TABLE judged_in_pairs")
        run.store.execute("DELETE FROM migrations WHERE name = 'm012_rulings'")
        migrate(run.store.connection)
    assert "Nothing was left" in store(**LIVE).said
    store(*chats(LATER, start=9), **LIVE)
    assert ["Mail" in text for text in server.texts("TOPIC")] == [True, False]
    with open_session(home) as run:
        ask_again(run.store, "shop", reading=False)
        assert not rulings.judged_in_pairs(run.store)
    store(**LIVE)
    assert "Mail" in server.texts("TOPIC")[2]


def test_the_answer_to_a_request_for_pairs_is_still_taken_in(server, store, home, tmp_path):
    store(*chats(DESK[0], DESK[2]), **LIVE)
    records(home)
    with open_session(home) as run:
        request = pair_request(PAIRS, [(pair.key, "chat-2", "") for pair in unjudged_pairs(run.store)])
        issue(run.store, [request])
    message = {"content": json.dumps({"items": [{"pair": 1, "relation": "supersedes"}]})}
    file = tmp_path / "replies"
    file.write_text(json.dumps({"custom_id": request.id, "response": {"body": {"choices": [{"message": message}]}}}))
    store(replies=file)
    assert [record.status for record in records(home)] == ["superseded", "accepted"]


def test_the_example_in_the_prompt_has_just_the_fields_of_the_strict_schema():
    example = json.loads(TOPICS.instructions.rpartition("\n")[2])
    entry = TOPICS.schema["properties"]["items"]["items"]
    assert list(example["items"][0]) == entry["required"]
    assert list(example["items"][0]["amends"][0]) == entry["properties"]["amends"]["items"]["required"]
    assert "$ref" not in json.dumps(TOPICS.schema)
    assert TOPICS.answer.model_validate(example).model_dump() == example
