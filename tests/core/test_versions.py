from dataclasses import replace

from support import conversation

from onrecord.knowledge.conversation import Artefact, Turn
from onrecord.knowledge.versions import merge

SHORT = conversation("one", "two")
LONG = conversation("one", "two", "three", "four")
EDITED = replace(LONG, turns=(*SHORT.turns, Turn("edit", "user", "drei")), updated_at="2026-04-01T00:00:00Z")


def said(chat):
    return [(turn.text, turn.abandoned) for turn in chat.turns]


def test_the_longer_version_wins_in_either_order():
    assert merge(SHORT, LONG) == merge(LONG, SHORT) == LONG


def test_without_times_a_part_never_replaces_the_whole():
    short, long = replace(SHORT, updated_at=None), replace(LONG, updated_at=None)
    assert merge(long, short) == merge(short, long) == long


def test_turns_that_a_later_export_abandons_stay_in_place():
    expected = [("one", False), ("two", False), ("three", True), ("four", True), ("drei", False)]
    assert said(merge(LONG, EDITED)) == said(merge(EDITED, LONG)) == expected
    assert said(merge(merge(LONG, EDITED), LONG)) == expected


def test_a_slice_of_a_log_abandons_nothing():
    tail = replace(LONG, turns=LONG.turns[2:], whole=False)
    assert merge(SHORT, tail).turns == LONG.turns


def test_a_files_content_outlives_a_later_mere_mention():
    made = replace(SHORT, artefacts=(Artefact("a.csv", "tool", "1,2"),))
    mentioned = replace(LONG, artefacts=(Artefact("a.csv", "mention", None),))
    assert merge(made, mentioned).artefacts == made.artefacts


def test_an_agents_own_log_replaces_specstorys_copy_of_it():
    copy = replace(SHORT, source="specstory", turns=(Turn("0", "user", "one"), Turn("1", "assistant", "two")))
    assert merge(copy, LONG) == merge(LONG, copy) == LONG
