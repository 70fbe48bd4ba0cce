"""Chats without ids: different ones stay apart, and an edited or grown one stays the same."""

from pathlib import Path

import pytest
from chat_files import read, save, zipped
from support import onrecord

from onrecord.knowledge.store.conversations import load_conversations, stored_ids
from onrecord.pipelines.forget import keep_out, outlines
from onrecord.pipelines.ingest.inputs import Ingest
from onrecord.pipelines.ingest.likeness import Kinship, Outline, kinship
from onrecord.pipelines.session import open_session

HELLO = "Hello! How can I help you today?"
SHED = ["Plan the garden shed with me", HELLO, "Decision: build the walls from cedar.", "Cedar will last for decades."]
LONG = ["Compare the two", "Oak is dense. " * 30, "And the price?", "Pine is cheap. " * 30]


def text(*turns):
    return "".join(f"{'Assistant' if n % 2 else 'User'}: {turn}\n" for n, turn in enumerate(turns))


def edited(turns, old, new):
    return [turn.replace(old, new) for turn in turns]


EVERYWHERE, IF_NOT_BESIDE, IN_PLACE, NEVER = ("here", "unseen", "beside"), ("here", "unseen"), ("here",), ()


@pytest.mark.parametrize(
    ("before", "after", "places"),
    [
        (SHED, [*SHED, "And the roof?", "Slate."], EVERYWHERE),
        (SHED, SHED[:2], EVERYWHERE),
        (SHED, edited(SHED, " the ", "  the\n"), EVERYWHERE),
        (LONG, edited(LONG, "two", "woods"), EVERYWHERE),
        ([*LONG, "Take oak", "Good."], [*LONG, "Is larch any use?", "Outdoors."], EVERYWHERE),
        (["Hi", HELLO, *LONG], [*LONG, "Thanks"], EVERYWHERE),
        (SHED, edited(SHED, "garden", "tool"), IF_NOT_BESIDE),
        (SHED, [*edited(SHED, "garden", "tool"), "And the roof?"], IF_NOT_BESIDE),
        (SHED, ["Help me", *SHED[1:]], IN_PLACE),
        (SHED, [*SHED[:3], "No."], IN_PLACE),
        (["Plan ticket 101", HELLO], ["Plan ticket 102", HELLO], IN_PLACE),
        (["Use Redis", "Noted."], ["Take Redis!", "Noted."], IN_PLACE),
        (["请设计订单表", "好的"], ["请设计用单表", "好的"], IN_PLACE),
        (["Plan ticket 101", *SHED[1:]], ["Plan ticket 102", *SHED[1:]], IN_PLACE),
        (["Plan ticket 101", *SHED[1:]], ["Plan ticket 102", *edited(SHED[1:], "from cedar", "from brick")], NEVER),
        (
            ["Plan ticket 101", HELLO, "Use tabs", "Noted."],
            ["Plan ticket 102", HELLO, "Drop the logo", "Noted."],
            NEVER,
        ),
        (["Hi", HELLO, "Use tabs"], ["Hi", HELLO, "Drop the logo"], NEVER),
        (["Rename the branch", "Done."], ["Empty the bucket", "Done."], NEVER),
        (["用蓝色", "好的"], ["用缓存", "好的"], NEVER),
    ],
)
def test_where_two_transcripts_are_one_chat(before, after, places):
    known, new = (Outline.of(b"k", read(text(*turns)).chat) for turns in (before, after))
    for pair in ((known, new), (known.blurred(b"k"), new.blurred(b"k"))):
        assert tuple(place for place in EVERYWHERE if kinship(*pair, place)[0] > Kinship.NONE) == places


@pytest.fixture
def stored(home):
    """Reads `in`, and returns each stored chat's anchors and texts by its id."""
    with open_session(home) as session:

        def run():
            Ingest(session.store, session.redactor, session.progress, session.workers).read([Path("in")])
            chats = load_conversations(session.store, stored_ids(session.store))
            return {chat.id: {turn.anchor: turn.text for turn in chat.turns} for chat in chats}

        run.session = session
        yield run


def texts(chats):
    return sorted(list(turns.values()) for turns in chats.values())


def studio(prompt):
    return {"chunkedPrompt": {"chunks": [{"role": "user", "text": prompt}, {"role": "model", "text": HELLO}]}}


def test_chats_of_one_shape_stay_apart_in_files_and_zips_and_keep_their_ids(stored):
    prompts = [f"Plan ticket {n}" for n in range(101, 107)]
    save("in/b.txt", text(prompts[0], HELLO))
    (first,) = stored()
    assert first == read(text(prompts[0], HELLO)).chat.id  # which is what earlier releases stored
    save("in/a.txt", text(prompts[1], HELLO))
    save("in/c.json", studio(prompts[2]))
    save("in/d.json", studio(prompts[3]))
    save("in/e.zip", zipped({"1.txt": text(prompts[4], HELLO)}))
    stored()
    save("in/e.zip", zipped({"0.txt": text(prompts[5], HELLO), "1.txt": text(prompts[4], HELLO)}))
    chats = stored()
    assert texts(chats) == [[prompt, HELLO] for prompt in prompts] and prompts[0] in chats[first].values()
    Path("in").rename("old")
    Path("in").mkdir()
    Path("old").rename("in/moved")
    assert stored() == chats


def test_an_edit_keeps_the_anchors_and_another_turn_of_the_same_shape_gets_its_own(stored):
    save("in/a.txt", text(*SHED, "Go on"))
    save("in/b.txt", text(*SHED, "Go on"))
    ((id, before),) = stored().items()
    save("in/a.txt", text(*edited(SHED, "garden", "tool"), "Go on"))
    assert stored() == {id: dict(zip(before, [*edited(SHED, "garden", "tool"), "Go on"], strict=True))}
    save("in/a.txt", text(*edited(SHED, "garden", "tool"), "Gz oh"))
    assert list(stored()[id].values())[-2:] == ["Go on", "Gz oh"]


def test_a_bare_greeting_does_not_join_the_chats_that_open_with_it(stored):
    for name, rest in {"a": [], "b": ["Use tabs"], "c": [], "d": ["Drop the logo"]}.items():
        save(f"in/{name}.txt", text("Hi", HELLO, *rest))
    assert texts(stored()) == [["Hi", HELLO, "Drop the logo"], ["Hi", HELLO, "Use tabs"]]


def test_the_same_words_in_another_run_of_aider_are_another_chat(stored):
    runs = [f"# aider chat started at 2026-04-07 {hour}:00:00\n\n#### fix the lint  \n\nDone.\n\n" for hour in (10, 11)]
    save("in/history.md", runs[0])
    stored()
    save("in/history.md", "".join(runs))
    assert len(stored()) == 2


def test_ids_tell_nothing_of_a_secret(stored):
    for n, secret in enumerate(("Tq7!vexl02", "Tm4#quib19")):
        save(f"in/{n}.txt", text(f"password: {secret}", HELLO))
    ids = set(stored())
    for n, secret in enumerate(("Ta1$zzyx77", "Tb2%wwvu88")):
        save(f"in/{n}.txt", text(f"password: {secret}", HELLO))
    assert len(ids) == 2 and read(text("password: Txxxxxxxxx", HELLO)).chat.id in ids and set(stored()) == ids


@pytest.mark.parametrize("outlined", [True, False], ids=["today", "by an earlier release"])
def test_an_erased_chat_stays_out_when_edited_or_grown(home, stored, monkeypatch, outlined):
    save("in/a.txt", text("Plan ticket 101", HELLO))
    (id,) = stored()
    if not outlined:
        monkeypatch.setattr(keep_out, "remember", lambda *_: [])
    store, forgotten = stored.session.store, stored.session.redactor.forgotten
    forgotten.with_thing(home.key, "conversation", id, keep_out.traces(home, store, [id])).save(home)
    keep_out.erase(store, [id])
    save("in/a.txt", text("Plan issue 101", HELLO))
    save("in/b.txt", text("Plan ticket 101", HELLO, "Go on"))
    assert stored() == {}
    save("in/c.txt", text("Plan ticket 102", HELLO))
    chats = stored()
    if outlined:
        assert texts(chats) == [["Plan ticket 102", HELLO]] and id not in chats
        assert stored.session.progress.skipped[outlines.KEPT_OUT.reason] == 2
        assert b"ticket" not in (home.path / "forgotten-chats.json").read_bytes()
    else:
        assert chats == {} and any("opens like" in warning for warning in stored.session.progress.warnings)


@pytest.mark.slow
def test_a_rejected_record_stays_rejected_when_its_turn_is_edited():
    save("in/a.txt", text("Decision: store the shop's orders in Postgres.", "Noted."))
    onrecord("run", "in", "--out", "out")
    (record,) = onrecord("export", "records").rows
    onrecord("review", "reject", record["id"])
    save("in/a.txt", text("Decision: store the shop's open orders in Postgres.", "Noted."))
    onrecord("run", "in", "--out", "out")
    assert onrecord("export", "records").rows == []
    assert [t["text"] for t in onrecord("export", "turns").rows if t["source"] == "transcript"] == [
        "Decision: store the shop's open orders in Postgres.",
        "Noted.",
    ]
