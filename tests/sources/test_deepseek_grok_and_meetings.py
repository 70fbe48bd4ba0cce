"""DeepSeek's and Grok's exports, and WebVTT transcripts."""

import pytest
from agent_files import cues, deepseek_chat, grok_chat
from chat_files import read, read_path, save, zipped


def spoken(reading):
    return [(turn.author, turn.text) for turn in reading.chat.turns]


def test_deepseek_follows_the_newest_branch_without_thinking_or_citations():
    chat = deepseek_chat(
        (0, ("REQUEST", "Wood?")),
        (1, ("RESPONSE", "Pine.")),
        (1, ("THINK", "Hm."), ("RESPONSE", "Cedar [citation:2]."), ("HOLOGRAM", "")),
    )
    account = {"user_id": "u", "email": None, "mobile": None}
    reading = read(zipped({"conversations.json": [chat, deepseek_chat(id="empty")], "user.json": account}))
    assert reading.said == [("user", "Wood?"), ("assistant", "Cedar.")]
    assert (reading.chat.source, reading.chat.started_at, reading.warnings) == ("deepseek", "2026-04-07T10:00:00Z", [])
    assert any("unknown type" in skip.reason for skip in reading.skips)


@pytest.mark.parametrize(
    ("parents", "leaf", "kept"),
    [
        ((None, 1, 2, 2), None, "abd"),
        ((None, 1, 2, 2), "r3", "abc"),
        ((None, 1, None, 3), None, "cd"),
        ((None, None, None, None), None, "abcd"),
        ((None, 1, 9, 3), None, "abcd"),
    ],
)
def test_grok_follows_the_thread_that_was_shown(parents, leaf, kept):
    chat = grok_chat(
        *zip(parents, ["human", "ASSISTANT", "human", "human"], "abcd", strict=True), leaf_response_id=leaf
    )
    chat["responses"].reverse()
    assert "".join(words for _, words in read({"conversations": [chat], "tasks": []}).said) == kept


def test_groks_cards_are_dropped_and_its_artifacts_are_files():
    card = '<grok:render type="citation"><argument name="id">3</argument></grok:render>'
    made = '<xaiArtifact artifact_id="1" title="a.py" contentType="text/python">\nx = 1\n</xaiArtifact>'
    reading = read({"conversations": [grok_chat((None, "assistant", f"Cedar.{card}\n{made}"))]})
    assert (reading.said, reading.contents) == ([("assistant", "Cedar.")], {"a.py": "x = 1\n"})
    assert reading.chat.started_at == "2026-04-07T10:00:01Z"


def test_teams_names_speakers_in_voice_tags():
    text = cues("<v Kit>We use\ncedar &amp;</v>", "<v Kit><i>oak</i>: both.", "<v.loud Ash>Yes.</v> <v Kit>Good.</v>")
    text = text.replace("\n\n0\n", "\n\nNOTE Ash: a comment\n\nSTYLE\n::cue {}\n\nNOTE-1\n").replace("00:02:", "02:")
    reading = read(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(), "Hives.vtt")
    assert spoken(reading) == [("Kit", "We use cedar & oak: both."), ("Ash", "Yes."), ("Kit", "Good.")]
    assert (reading.chat.title, reading.chat.started_at, reading.warnings) == ("Hives", None, [])


def test_zoom_names_them_before_a_colon_and_the_date_in_the_files_name():
    text = cues(
        "Kit de Wit (she/her): One thing: grams.",
        "The plan is this: we weigh.",
        "Ash: Yes.",
        "Note: daily.",
        "李明: 好。",
        "Audio shared by Ash: Buy our scales.",
    )
    reading = read(text, "GMT20260407-100000_Recording.transcript.vtt")
    assert [author for author, _ in spoken(reading)] == [
        "Kit de Wit (she/her)",
        None,
        "Ash",
        None,
        "李明",
        "Audio shared by Ash",
    ]
    assert [role for role, _ in reading.said] == [*["user"] * 5, "assistant"]
    assert (reading.said[0][1], reading.chat.turns[2].at) == ("One thing: grams.", "2026-04-07T10:02:00Z")


def test_a_name_with_decomposed_accents_is_a_name():
    name = "Jose\u0301 Nu\u0301n\u0303ez"
    assert spoken(read(cues(f"{name}: Oak."))) == [(name, "Oak.")]


def test_subtitles_are_no_meeting_and_a_damaged_cue_costs_only_itself():
    subtitles = read(cues("Long ago.", "Chapter One: Bees.", "They flew."))
    assert (subtitles.chats, "no speakers" in subtitles.warnings[0]) == ([], True)
    damaged = read(cues("Kit: One.", "Ash: Two.", "Kit: Three.").replace("00:01:00.000 -->", "00:0"))
    assert (spoken(damaged), "damaged" in damaged.warnings[0]) == ([("Kit", "One. Three.")], True)


def test_a_name_does_not_tell_the_format():
    chat = "User: Wood?\n\nAssistant: Cedar."
    save("in/chat.pdf", chat)
    save("in/export.png", zipped({"chat.jpg": chat}))
    save("in/real.pdf", f"%PDF-1.7\n{chat}")
    save("in/real.docx", zipped({"[Content_Types].xml": "", "word/a.txt": chat}))
    save("in/real.mp4", b"\0\0\0\x18ftypmp42" * 9)
    reading = read_path("in")
    assert (len(reading.chats), [skip.reason for skip in reading.skips]) == (2, ["not a text file or an archive"] * 3)
