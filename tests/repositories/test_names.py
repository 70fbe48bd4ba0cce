import pytest
from support import commit, git

from onrecord.sources.git.remotes import Remote
from onrecord.sources.git.repositories import repository_name


@pytest.mark.parametrize(
    ("cwd", "name"),
    [
        ("/home/nobody-here/src/orchard", "orchard"),
        ("/home/nobody-here/src/orchard/packages/web", "orchard"),
        (r"C:\Users\Asha\source\repos\orchard\src\labels", "orchard"),
        ("\\\\?\\D:\\orchard\\", "orchard"),
        ("/mnt/c/Users/Asha/orchard", "orchard"),
        ("/Users/asha/code/orchard/.claude/worktrees/fix", "orchard"),
        ("/Users/asha/code/orchard.worktrees/fix", "orchard"),
        ("/Users/asha/.codex/worktrees/1a2b/orchard", "orchard"),
        ("/Users/asha", None),
        (r"C:\Users\Asha\Downloads", None),
        (r"C:\Users\Asha\OneDrive - Farm\Desktop", None),
        (r"C:\Users\Asha\AppData\Local\Temp\tmpk3j2h1g0", None),
        (r"C:\Windows\System32", None),
        ("/private/var/folders/ab/cd/T", None),
        ("/", None),
        ("", None),
        (None, None),
    ],
)
def test_a_path_from_another_machine(cwd, name):
    assert repository_name(cwd, None) == name


def test_a_remote_says_more_than_a_path_that_is_not_here():
    assert repository_name("/home/nobody-here/checkout/billing", "git@github.com:farm/orchard.git") == "orchard"


def test_logs_held_in_a_repository_on_this_machine_get_its_name(tmp_path):
    repo = tmp_path / "orchard"
    commit(repo, "Start", {"billing/a.py": "1"})
    git(repo, "worktree", "add", tmp_path / "fix")
    places = (repo, repo / "billing", repo / "deleted" / "since", tmp_path / "fix" / "billing")
    assert {repository_name(str(place), "git@github.com:farm/other-name.git") for place in places} == {"orchard"}


@pytest.mark.parametrize(
    ("address", "page"),
    [
        ("git@github.com:farm/orchard.git", "https://github.com/farm/orchard/commit/abc"),
        ("git@github.com-work:farm/orchard", "https://github.com/farm/orchard/commit/abc"),
        ("ssh://git@gitlab.example.org:2222/a/b/orchard.git", "https://gitlab.example.org/a/b/orchard/-/commit/abc"),
        ("https://asha@bitbucket.org/farm/orchard/", "https://bitbucket.org/farm/orchard/commits/abc"),
        ("git@ssh.dev.azure.com:v3/farm/fruit/orchard", "https://dev.azure.com/farm/fruit/_git/orchard/commit/abc"),
        ("https://code.example.org/farm/orchard", None),
        ("https://asha:pw@gitlab.example.org:8443/a/b.git", "https://gitlab.example.org:8443/a/b/-/commit/abc"),
        ("https://github.com:443/farm/orchard.git/", "https://github.com/farm/orchard/commit/abc"),
        ("http://gitea:3000/farm/orchard.git", "http://gitea:3000/farm/orchard/commit/abc"),
        ("https://www.example.org/gitlab/a/b.git", "https://www.example.org/gitlab/a/b/-/commit/abc"),
        ("https://[2001:db8::1]:8443/gitlab/a/b", "https://[2001:db8::1]:8443/gitlab/a/b/-/commit/abc"),
        ("[git@gitlab.example.org:2222]:a/b.git", "https://gitlab.example.org/a/b/-/commit/abc"),
        ("git@bitbucket.org-work:farm/orchard", "https://bitbucket.org/farm/orchard/commits/abc"),
        ("git+https://github.com/farm/orchard", "https://github.com/farm/orchard/commit/abc"),
        ("hg::https://asha:pw@github.com/farm/orchard", "https://github.com/farm/orchard/commit/abc"),
    ],
)
def test_a_commits_page(address, page):
    assert Remote.parse(address).commit_url("abc") == page


@pytest.mark.parametrize(
    "address", ["/srv/git/orchard.git", "../orchard", r"C:\git\orchard", "C:/git/x", "file:///x/y", "hg::/srv/orchard"]
)
def test_a_folder_is_no_remote(address):
    assert Remote.parse(address) is None
