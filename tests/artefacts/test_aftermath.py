"""Files that were deleted on purpose, used up, or written somewhere else are no loss."""

import pytest
from support import conversation, onrecord

from onrecord.knowledge.conversation import Activity, Artefact
from onrecord.renderers.citations import read_back

PLACE = {"source": "claude_code", "cwd": "/home/kit/shop"}


def later(prompt, command=None, day="2026-03-09", outcome="ok"):
    calls = [Activity("c", "command", command, "two-m1", f"{day}T09:02:00Z", outcome=outcome)] if command else []
    return conversation(prompt, "Done.", id="two", day=day, title="Tidying", activities=tuple(calls), **PLACE)


@pytest.fixture
def made(shop, text, once):
    @once
    def _():
        shop.with_repository()
        shop.chat({"/home/kit/shop/tools/coupons/expiry.py": text("expiry")}, **PLACE)

    return shop


@pytest.mark.parametrize(
    ("prompt", "command"),
    [
        ("That did not help. Please delete it.", "rm tools/coupons/expiry.py"),
        ("Get rid of the coupons experiment", "cd tools && rm -rf coupons"),
        ("Can you remove those two scripts?", "git rm /home/kit/shop/tools/coupons/*.py"),
        ("I deleted `tools/coupons/expiry.py`, it was wrong.", None),
    ],
)
def test_a_file_that_the_user_had_deleted_says_so(made, prompt, command, tmp_path):
    made.run(later(prompt, command))
    assert made.states == {}
    assert "Nothing is lost" in made.page
    assert "## Deleted on the user's word" in made.page
    assert [(c.title, c.id, c.turn) for c in read_back(made.page)] == [("Tidying", "two", 0)]
    onrecord("recover", "--to", tmp_path / "back", "--file", "expiry.py")
    assert len(list((tmp_path / "back").rglob("expiry.py"))) == 1


@pytest.mark.parametrize(
    "chat",
    [
        later("Don't delete tools/coupons/expiry.py"),
        later("Should I delete tools/coupons/expiry.py?"),
        later("Remove tools/coupons/expiry.py from the index page"),
        later("Delete expiry.py"),
        later("Remove the unused import", "rm -rf tools"),
        later("Delete it", "git rm --cached tools/coupons/expiry.py"),
        later("Delete it", "rm tools/coupons/expiry.py", outcome="rejected"),
        later("Delete it", "cd ../depot && rm tools/coupons/expiry.py"),
        later("Delete it", "rm tools/coupons/expiry.py", day="2026-02-01"),
    ],
)
def test_anything_less_leaves_it_lost(made, chat):
    made.run(chat)
    assert made.states == {"tools/coupons/expiry.py": "never_saved"}


def test_what_an_agent_removed_unasked_is_not_put_down_to_the_user(made):
    made.run(later("Remove the unused import", "rm tools/coupons/expiry.py"))
    assert (made.states, made.page) == ({}, None)


def test_an_order_in_a_web_chat(shop, text):
    files = tuple(Artefact(name, "code_block", text(name[:3]), "chat-1-m1") for name in ("lib/vat.py", "till.py"))
    shop.run(conversation("Make them.", "Here.", "Scrap vat.py, we have one.", artefacts=files))
    assert shop.states == {"till.py": "unchecked"}
    assert "`lib/vat.py`, 30 lines" in shop.page


def test_messages_and_files_of_other_folders_are_not_lost(shop, text):
    shop.with_repository()
    commands = ["crew start -p .crew/briefs/till.md", "gh pr create --body-file=pull.md", "mdlint --fix docs/till.md"]
    calls = tuple(Activity(command, "command", command, "chat-1-m1") for command in commands)
    names = [".crew/briefs/till.md", ".crew/briefs/vat.md", "pull.md", "$body", "docs/till.md"]
    names += ["/home/kit/depot/racks.py", "/home/kit/shop.worktrees/otter/till.py"]
    shop.chat({name: text(f"part{n}") for n, name in enumerate(names)}, activities=calls, branch="tills", **PLACE)
    assert shop.states == {
        "docs/till.md": "never_saved",
        "till.py": "never_saved",
        "/home/kit/depot/racks.py": "unchecked",
    }
    assert "**2 files made in chat" in shop.page
    assert "made on the branch tills" in shop.page
