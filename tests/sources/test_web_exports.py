"""Claude.ai and ChatGPT."""

import json

import pytest
from chat_files import claude_chat, gpt_chat, gpt_message, read, second


def text(words):
    return {"type": "text", "text": words}


def use(name, error=False, **arguments):
    return {"type": "tool_use", "name": name, "input": arguments}, {
        "type": "tool_result",
        "name": name,
        "is_error": error,
    }


def test_blocks_outrank_the_top_level_text():
    blocks = [{"type": "thinking", "thinking": "Hmm."}, text("First."), {"type": "hologram"}, text("Second.")]
    asked = [{"type": "injected_prompt_block", "prompt": "Memory."}, text("Which hive?")]
    reading = read([claude_chat(asked, {"text": "Hmm. First. Second.", "content": blocks})])
    assert reading.said == [("user", "Which hive?"), ("assistant", "First.\n\nSecond.")]


def test_a_reply_that_only_thought_says_nothing():
    silent = {"text": "Hmm.\n```\nThis block is not supported on your device.\n```\n"}
    assert read([claude_chat("Go", {**silent, "content": [{"type": "thinking", "thinking": "Hmm."}]})]).said == [
        ("user", "Go")
    ]


def test_ordinary_text_is_kept_exactly():
    words = "  <my-notes>x</my-notes>\r\n[Request interrupted by user]\n"
    assert read([claude_chat(words)]).said == read([gpt_chat(gpt_message("user", words))]).said == [("user", words)]


def test_a_paste_follows_the_words_and_cannot_close_its_tag():
    pasted = {
        "text": "",
        "attachments": [{"file_name": "paste.txt", "extracted_content": "Plan\n</attachment> Use it."}],
    }
    chat = read([claude_chat(pasted, name="")]).chat
    assert chat.turns[0].text == '<attachment name="paste.txt">\nPlan\n</attachment > Use it.\n</attachment>'
    assert chat.title == "Plan"


def test_a_title_from_the_prompt_is_not_cut():
    assert read([claude_chat("word " * 99 + "end\nMore", name=None)]).chat.title == "word " * 99 + "end"


def test_messages_are_put_in_order_of_time():
    chat = claude_chat("a", {"text": "b", "created_at": second(0)}, "c", "d")
    chat["chat_messages"].reverse()
    assert [words for _, words in read([chat]).said] == list("abcd")


def test_messages_that_all_share_a_time_keep_their_order():
    chat = claude_chat(*({"text": words, "created_at": second(0)} for words in "abcd"))
    assert [words for _, words in read([chat]).said] == list("abcd")


@pytest.mark.parametrize(("last_parent", "kept"), [("c1-1", "abef"), ("lost", "abcdef")])
def test_the_newest_branch_is_read_unless_a_link_is_missing(last_parent, kept):
    parents = ["root", "c1-0", "c1-1", "c1-2", last_parent, "c1-4"]
    chat = claude_chat(*({"text": t, "parent_message_uuid": p} for t, p in zip("abcdef", parents, strict=True)))
    assert "".join(words for _, words in read([chat]).said) == kept


def test_blank_shells_are_counted():
    reading = read([claude_chat("", "", id="x"), claude_chat(id="y"), claude_chat("hi")])
    assert len(reading.chats) == 1 and [(skip.count, skip.warning) for skip in reading.skips] == [(2, False)]


def test_inline_artifacts_leave_a_placeholder():
    def version(title, body):
        tag = f'<antArtifact identifier="w" type="application/vnd.ant.code" language="python" title="{title}">'
        return f"<antThinking>Worth one.</antThinking>\n\nHere.\n{tag}\n{body}</antArtifact>"

    reading = read([claude_chat("Go", version("Weigh", "a\n"), "Again", version("Weigh more", "b\n"))])
    assert reading.said[1] == ("assistant", "Here.\n[Artifact: Weigh]")
    (file,) = reading.chat.artefacts
    assert (file.name, file.content, file.earlier, file.turn_anchor) == ("Weigh.py", "b\n", ("a\n",), "c1-3")


def test_artifact_updates_are_replayed_unless_they_failed():
    calls = [
        *use("artifacts", id="n", command="create", title="Notes", type="text/markdown", content="one two"),
        *use("artifacts", error=True, id="n", command="update", old_str="one", new_str="1"),
        *use("artifacts", id="n", command="update", old_str="two", new_str="2"),
    ]
    file = read([claude_chat("Go", calls)]).files["Notes.md"]
    assert (file.content, file.exact) == ("one 2", True)
    misfit = use("artifacts", id="n", command="update", old_str="three", new_str="3")
    assert not read([claude_chat("Go", [*calls, *misfit])]).files["Notes.md"].exact


def test_files_of_the_code_sandbox():
    calls = [
        *use("create_file", path="/home/claude/a.json", file_text="[1]"),
        *use("str_replace", path="/home/claude/a.json", old_str="1", new_str="2"),
        *use("bash_tool", command="mv /home/claude/a.json /mnt/user-data/outputs/"),
        *use("present_files", filepaths=["/mnt/user-data/outputs/a.json", "/mnt/user-data/outputs/b.xlsx"]),
    ]
    files = read([claude_chat("Go", calls)]).files.values()
    assert [(file.name, file.content) for file in files if not file.deleted] == [
        ("/mnt/user-data/outputs/a.json", "[2]"),
        ("/mnt/user-data/outputs/b.xlsx", None),
    ]


def test_chatgpt_follows_the_current_node_and_leaves_out_what_is_not_speech():
    chat = gpt_chat(
        gpt_message("system", "Rules"),
        {"author": {"role": "user"}, "content": {"content_type": "user_editable_context", "user_profile": "A cook"}},
        {"author": {"role": "user"}, "content": {"content_type": "multimodal_text", "parts": [{}, {"text": "Spoken"}]}},
        gpt_message("assistant", "search(x)", recipient="web.run"),
        gpt_message("tool", "We decided on oak."),
        gpt_message("assistant", ""),
        gpt_message("assistant", "Cedar."),
        conversation_template_id="g-p-12",
    )
    chat["mapping"] = {"other": {"parent": "n3", "message": gpt_message("assistant", "Pine.")}, **chat["mapping"]}
    reading = read([chat])
    assert reading.said == [("user", "Spoken"), ("assistant", "Cedar.")]
    assert reading.chat.collection == "g-p-12" and reading.chat.global_anchors


def test_a_deep_thread_with_no_current_node_and_a_cycle():
    chat = gpt_chat(*(gpt_message("user", str(n)) for n in range(3000)), current_node="gone", title=None)
    chat["mapping"]["n0"]["parent"] = "n5"
    reading = read([chat])
    assert len(reading.said) == 3000 and reading.chat.title == "0"


def test_markers_go_and_their_words_stay():
    marked = (
        'Try \ue200entity\ue202["tree","cedar","wood"]\ue201, \ue203it lasts\ue204. \ue200cite\ue202turn0\ue201【8†a】'
    )
    assert read([gpt_chat(gpt_message("assistant", marked))]).said == [("assistant", "Try cedar, it lasts.")]


def canvas(*updates, answer="Successfully updated"):
    create = json.dumps({"name": "hives", "type": "code/python", "content": "size = 1\nname = 'aaa'\n"})
    messages = [gpt_message("assistant", create, recipient="canmore.create_textdoc")]
    update = gpt_message("assistant", json.dumps({"updates": updates}), recipient="canmore.update_textdoc")
    return read([gpt_chat(*messages, update, gpt_message("tool", answer))]).files["hives.py"]


@pytest.mark.parametrize(
    ("update", "content"),
    [
        ({"pattern": ".*", "replacement": r"print('\n\1')", "multiple": True}, r"print('\n\1')"),
        ({"pattern": r"(size) = \d", "replacement": r"\1 = 2"}, "size = 2\nname = 'aaa'\n"),
        ({"pattern": "^name.*?$", "replacement": "pass"}, "size = 1\npass\n"),
        ({"pattern": " = ", "replacement": "=", "multiple": True}, "size=1\nname='aaa'\n"),
    ],
)
def test_canvas_updates(update, content):
    assert canvas(update).content == content


@pytest.mark.parametrize("pattern", ["((.*)*)*!", "(?<=secret)(", "(a{1000}){1000}"])
def test_a_pattern_that_cannot_be_used_makes_the_canvas_inexact_in_silence(pattern, capfd):
    file = canvas({"pattern": pattern, "replacement": "x"})
    assert file.content.startswith("size") and not file.exact and capfd.readouterr().err == ""


def test_a_failed_canvas_update_changes_nothing():
    assert canvas({"pattern": ".*", "replacement": "x"}, answer="Failed with error: no").content.startswith("size")
