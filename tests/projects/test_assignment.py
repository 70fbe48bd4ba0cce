import pytest
from stored import perform
from support import commit, conversation

from onrecord.knowledge.store.conversations import Provenance, save_conversations
from onrecord.pipelines import stages
from onrecord.pipelines.ingest.assign import repositories_of
from onrecord.pipelines.session import open_session
from onrecord.sources.projects import terms

FILED = {
    "orchard": [
        "The harvest crates of apples and pears go on the weighbridge, and crate_weights.py logs each picker.",
        "Pickers scan crates at the weighbridge. Bruised apples and pears go to cider. Use Postgres in Docker.",
    ],
    "tide-table": [
        "The harbour gauge reports tides in metres; moorings flood at spring tides, says the almanac.",
        "Sailors want the almanac for each harbour, with tides, moorings and the gauge.",
    ],
}


def add(run, id, *texts, folder=None, **fields):
    save_conversations(run.store, [conversation(*texts, id=id, **fields)], {id: Provenance(folder=folder)})


def assigned(run):
    perform(run, stages.PROJECTS)
    return {id: (project, reason) for id, project, reason in run.store.tuples("SELECT * FROM assignments")}


@pytest.fixture
def run(home):
    home.create()
    home.settings_file.write_text("[projects.atlas]\n[projects.stall]\nterms = ['market day']", encoding="utf-8")
    with open_session(home) as run:
        for project, texts in FILED.items():
            for n, text in enumerate(texts):
                add(run, f"{project}-{n}", text, folder=project)
        yield run


def test_unfiled_chats_are_placed_with_a_reason_or_left_alone(run):
    cases = {
        "Should pickers rinse the apples and pears before the crates reach the weighbridge?": (
            "orchard",
            "weighbridge",
        ),
        "crate_weights.py is slow": ("orchard", "crate_weights.py"),
        "Give the Tide Table a dark theme.": ("tide-table", 'mentions "tide-table"'),
        "What should we bring on market day?": ("stall", "`terms` in onrecord.toml"),
        "The atlas project needs a logo.": ("atlas", "atlas project"),
        "Plan a walk in the Atlas mountains.": ("unassigned", "nothing in it"),
        "How do I run Postgres in Docker?": ("unassigned", "nothing in it"),
        "A recipe for apples, please.": ("unassigned", "nothing in it"),
        "Crates of apples and pears leave the weighbridge for the harbour moorings; check tides, gauge and almanac.": (
            "unassigned",
            "could belong to",
        ),
    }
    for text in cases:
        add(run, text, text, folder="account1")
    found = assigned(run)
    assert {text: found[text][0] for text in cases} == {text: project for text, (project, _) in cases.items()}
    assert [text for text, (_, reason) in cases.items() if reason not in found[text][1]] == []


def test_many_unfiled_chats_of_one_project_do_not_drown_each_other_out(run):
    for n in range(30):
        add(run, str(n), "The pickers take crates of apples and pears to the weighbridge.")
    assert {assigned(run)[str(n)][0] for n in range(30)} == {"orchard"}


def test_a_name_that_only_the_assistant_brings_up_places_nothing(run):
    add(run, "a", "Name some seaside websites.", "You could try a tide table.")
    assert assigned(run)["a"][0] == "unassigned"


def test_a_chatgpt_project_and_a_subagent_go_along(run):
    add(run, "a", "Give the tide table a dark theme.", collection="g-p-1")
    add(run, "b", "Make it darker.", collection="g-p-1")
    add(run, "c", ("assistant", "Done."), parent_id="a")
    found = assigned(run)
    assert [found[id][0] for id in "abc"] == ["tide-table"] * 3


def test_a_rerun_does_nothing_and_one_more_chat_is_the_only_one_read(run, monkeypatch):
    add(run, "a", "Hello")
    perform(run, stages.PROJECTS)
    revision = run.store.revision
    perform(run, stages.PROJECTS)
    assert run.store.revision == revision

    read, terms_of = [], terms.terms_of
    monkeypatch.setattr(terms, "terms_of", lambda chats: read.extend(c.id for c in chats) or terms_of(chats))
    add(run, "b", "Hello again")
    perform(run, stages.PROJECTS)
    assert read == ["b"]


def test_a_word_that_left_a_chat_leaves_the_terms_and_the_reasons(run):
    add(run, "a", "crate_weights.py is slow")
    assert "crate_weights" in assigned(run)["a"][1]
    add(run, "a", "It is slow", folder="orchard")
    add(run, "orchard-0", "Gone", folder="orchard")
    assert "crate_weights" not in str([assigned(run), run.store.tuples("SELECT * FROM conversation_terms")])


def test_a_projects_repositories_are_those_that_exist_here(run, tmp_path):
    commit(tmp_path / "orchard", "Start")
    add(run, "here", "Hello", repository="orchard", cwd=str(tmp_path / "orchard" / "src"))
    add(run, "gone", "Hello", repository="tide-table", cwd=r"C:\code\tide-table")
    perform(run, stages.PROJECTS)
    assert repositories_of(run.store, run.home.settings) == {"orchard": [(tmp_path / "orchard").resolve()]}
