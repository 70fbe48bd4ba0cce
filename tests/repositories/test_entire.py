"""Agents' logs that Entire keeps in a repository."""

import json
import shutil
from dataclasses import replace

import pytest
from chat_files import lines, read_path, reply, session, user
from support import commit, git

from onrecord.extractors.consolidation.work import Work
from onrecord.knowledge.checkpoints import CHECKPOINT
from onrecord.knowledge.conversation import COMMIT, Activity, Conversation, Turn
from onrecord.knowledge.store.conversations import Provenance, changed_files, load_conversations, save_conversations
from onrecord.knowledge.store.migrations import m015_checkpoint_commits
from onrecord.knowledge.store.working import open_store
from onrecord.sources.git.commits import stamp

BRANCH, ID = "entire/checkpoints/v1", "a3b2c4d5e6f7"
LOG = session(user("Weigh the hives."), reply("Done."), user("In grams."))


def checkpoint(repo, ref, folder, id, *chunks):
    """Makes a commit with no parent, and fetches it into the repository under `ref`."""
    about = json.dumps({"checkpoint_id": id, "session_id": "s1"})
    files = {f"{folder}/full.jsonl{f'.{n:03}' if n else ''}": lines(*chunk) for n, chunk in enumerate(chunks)}
    commit(other := repo.with_name(id), f"Checkpoint: {id}", files | {f"{folder}/metadata.json": about})
    git(repo, "fetch", "-q", str(other), f"+main:{ref}")


@pytest.fixture
def repo(tmp_path):
    commit(tmp_path / "orchard", f"Weigh\n\nEntire-Checkpoint: {ID}", {"a.py": "1"})
    return tmp_path / "orchard"


@pytest.mark.parametrize(
    ("ref", "folder"),
    [
        (f"refs/heads/{BRANCH}", "a3/b2c4d5e6f7/0"),
        (f"refs/remotes/origin/{BRANCH}", "a3/b2c4d5e6f7"),
        (f"refs/entire/checkpoints/f7/{ID}", "0"),
    ],
)
def test_logs_are_read_and_entires_commits_are_not(repo, ref, folder):
    before = stamp(repo)
    checkpoint(repo, ref, folder, ID, LOG[:2], LOG[2:])
    loose = stamp(repo)
    git(repo, "pack-refs", "--all")
    assert before != loose == stamp(repo)
    reading = read_path(repo)
    own, chat = reading.chats
    assert (own.title, chat.repository, reading.warnings) == ("Weigh", "orchard", [])
    assert [turn.text for turn in chat.turns] == ["Weigh the hives.", "Done.", "In grams."]


def test_a_session_is_read_once_with_all_its_checkpoints_and_a_missing_copy_is_named(repo):
    checkpoint(repo, f"refs/heads/{BRANCH}", "a3/b2c4d5e6f7/0", ID, LOG[:2])
    checkpoint(repo, "refs/entire/checkpoints/2Y/b2Y", "0", "b2Y", LOG)
    git(repo, "branch", "entire/f13db25-e3b0c4", git(repo, "commit-tree", "-m", "A prompt", "HEAD^{tree}"))
    git(repo, "branch", "entire/rewrite", git(repo, "commit-tree", "-m", "A person's", "HEAD^{tree}"))
    *commits, chat = read_path(repo).chats
    assert sorted(one.title for one in commits) == ["A person's", "Weigh"]
    assert (len(chat.turns), {activity.target for activity in chat.activities}) == (3, {ID, "b2Y"})
    blob = git(repo, "rev-parse", "refs/entire/checkpoints/2Y/b2Y:0/full.jsonl")
    shutil.move(repo / ".git" / "objects" / blob[:2] / blob[2:], repo.with_name("gone"))
    reading = read_path(repo)
    assert len(reading.chats[-1].turns) == 2
    assert [skip.subject.rpartition(":")[2] for skip in reading.skips if skip.warning] == ["0/full.jsonl"]


def made(id, day, message, path="a.py"):
    at = f"2026-03-{day:02}T12:00:00Z"
    return Conversation(id, COMMIT, id, (Turn("message", "user", message),), (Activity("f", "edit", path),), (), at)


TURN = Turn("t", "user", "Weigh the hives.", "2026-03-01T09:00:00Z")
MARK = Activity("mark", "other", ID, tool=CHECKPOINT)
CHAT = Conversation("s1", "claude_code", "", (TURN,), (Activity("e", "edit", "a.py", "t", TURN.at), MARK))
OWN = made("own", 28, f"Squashed\n\n    Entire-Checkpoint: {ID}")


@pytest.mark.parametrize(
    ("between", "landed"),
    [([], "own"), ([made("other", 2, "Entire-Checkpoint: 0123456789ab")], "own"), ([made("plain", 2, "Fix")], "plain")],
)
def test_an_edit_lands_in_the_commit_that_names_its_chats_checkpoint(between, landed):
    assert Work([CHAT, OWN, *between]).at("s1", 0).commits == (landed,)


def test_the_link_is_stored_and_stands_in_for_edits_that_the_log_lacks(home):
    with open_store(home) as store:
        save_conversations(store, [replace(CHAT, activities=(MARK,))], {"s1": Provenance()})
        chat = replace(CHAT, activities=tuple(changed_files(store, ["s1"])["s1"]))
    done = Work([chat, OWN]).at("s1", 0)
    assert (done.paths, done.commits) == (("a.py",), ("own",))


def test_checkpoint_commits_in_an_older_home_are_no_longer_a_persons(home):
    messages = [f"Checkpoint: {ID}\n\nEntire-Session: s1", "Go\n\nEntire-Metadata: .entire/s1", "Checkpoint: it works"]
    commits = [made(str(n), 1, message) for n, message in enumerate(messages)]
    with open_store(home) as store:
        save_conversations(store, commits, {one.id: Provenance() for one in commits})
        m015_checkpoint_commits.apply(store.connection)
        roles = [one.turns[0].role for one in load_conversations(store, ["0", "1", "2"])]
    assert roles == ["assistant", "assistant", "user"]
