"""A repository is read as git itself would read it."""

import pytest
from support import git

from onrecord.sources.git.log import list_commits
from onrecord.sources.git.program import GitError
from onrecord.sources.git.remotes import configured_remote
from onrecord.sources.git.repositories import open_repository


def repository_with(tmp_path, config):
    git(tmp_path, "init", "-q", "orchard")
    with (tmp_path / "orchard/.git/config").open("a", encoding="utf-8") as file:
        file.write(config)
    return open_repository(tmp_path / "orchard")


@pytest.mark.parametrize(
    ("address", "rules", "url"),
    [
        ("gh:farm/orchard", {"gh:": "https://github.com/"}, "https://github.com/farm/orchard"),
        ("w:a/b", {"w:": "git@one.example:", "w:a/": "https://two.example:8443/x/"}, "https://two.example:8443/x/b"),
        ("https://old.example/a/b", {"https://old.example/": "git@new.example:c/"}, "https://new.example/c/a/b"),
        ("https://github.com/a/b", {"https://github.com/": "/mirrors/"}, "https://github.com/a/b"),
        ("git@github.com:a/b", {"git@github.com:": "git@work:"}, "https://github.com/a/b"),
        ("https://x.example:81/gl/a/b", {"https://x.example:81/gl/": "git@x.example:"}, "https://x.example:81/gl/a/b"),
    ],
)
def test_instead_of(address, rules, url):
    settings = [(f"url.{base}.insteadof", start) for start, base in rules.items()]
    others = [("remote.fork.url", "https://fork.example/a/b"), ("url.https://push.example/.pushinsteadof", address)]
    assert configured_remote([*others, ("remote.origin.url", address), *settings]).url == url


def test_the_users_settings_and_included_ones_count(tmp_path, monkeypatch):
    (tmp_path / "user").write_text('[includeIf "gitdir:orchard/"]\npath = work\n', encoding="utf-8")
    (tmp_path / "work").write_text('[url "https://gitlab.example.org:8443/"]\ninsteadOf = work:\n', encoding="utf-8")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "user"))
    repository = repository_with(tmp_path, "[remote.origin] URL = work:farm/orchard.git ; moved in May\n")
    assert repository.remote.url == "https://gitlab.example.org:8443/farm/orchard"


def test_without_git_the_repositorys_own_settings_count(tmp_path, monkeypatch):
    config = '[url "https://github.com/"]\ninsteadOf = "gh:"\n[remote "origin"]\nurl = gh:farm/orchard;old\n'
    repository = repository_with(tmp_path, config)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert repository.remote.url == "https://github.com/farm/orchard"


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[core]\nrepositoryformatversion = 1\n[extensions]\nyetToCome = true\n", "update git"),
        ("[core]\nrepositoryformatversion = 1\n[extensions]\nobjectFormat = sha999\n", "update git"),
        ("[core]\nrepositoryformatversion = 9\n", "update git"),
        ("[core\n", "its settings"),
    ],
)
def test_what_is_no_corruption_is_not_called_so(tmp_path, config, cause):
    repository = repository_with(tmp_path, f'[remote "origin"]\nurl = git@github.com:farm/orchard\n{config}')
    with pytest.raises(GitError, match=cause):
        list_commits(repository)
    assert repository.remote.name == "orchard"
