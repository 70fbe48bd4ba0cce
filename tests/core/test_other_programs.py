"""No program is taken from the working folder, which may be anybody's clone."""

import ast
import os
import re
from pathlib import Path

import pytest
from support import commit

from onrecord.knowledge import programs
from onrecord.knowledge.process import distrust_working_folder
from onrecord.sources.git.log import list_commits
from onrecord.sources.git.repositories import open_repository

ROOT = Path(__file__).parents[2]
_STARTS = re.compile(
    r"shutil\.which|subprocess\.(Popen|run|call|check_\w+|get\w*output)|asyncio\.create_subprocess_\w+|psutil\.Popen"
    r"|os\.(system|popen|startfile|exec[lv]\w*|\w*spawn\w*)|pty\.spawn|anyio\.(run|open)_process"
    r"|(typer|click)\.(launch|edit|echo_via_pager)"
)


def starts(code):
    """The names in it, under any alias, that find or start a program."""
    nodes = list(ast.walk(ast.parse(code)))
    modules = {a.asname or a.name: a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
    names = set()
    for node in nodes:
        match node:
            case ast.Attribute(ast.Name(module), name):
                names.add(f"{modules.get(module)}.{name}")
            case ast.ImportFrom(module, aliases):
                names.update(f"{module}.{alias.name}" for alias in aliases)
    return set(filter(_STARTS.fullmatch, names))


def test_programs_are_found_and_started_in_one_place():
    files = [file for package in ROOT.glob("*/__init__.py") for file in package.parent.rglob("*.py")]
    # Parsing every file would take seconds.
    word = re.compile(rb"\b(?:os|shutil|subprocess|asyncio|psutil|pty|anyio|typer|click)\b")
    found = {f.relative_to(ROOT).as_posix(): starts(code) for f in files if word.search(code := f.read_bytes())}
    assert {name: used for name, used in found.items() if used} == {
        "knowledge/programs.py": {"subprocess.Popen", "subprocess.run"},
        "interfaces/cli.py": {"os.execve"},  # of Python itself, by its full path
    }


@pytest.mark.parametrize("code", ["from shutil import which", "import subprocess as s; s.run", "import os; os.system"])
def test_a_start_is_noticed(code):
    assert starts(code)


def put(folder, *names):
    """Empty files that count as programs."""
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / name).touch(0o755)


def test_a_clone_is_read_by_the_installed_git_whatever_it_holds(tmp_path, monkeypatch):
    first = commit(tmp_path / "clone", "Start")
    for folder in ("clone", "clone/bin"):
        put(tmp_path / folder, "git", "git.bat", "git.cmd", "git.com", "git.exe")
    monkeypatch.chdir("clone")
    monkeypatch.setenv("PATH", os.pathsep.join(["", ".", "bin", os.environ["PATH"]]))
    assert not programs.find("git").is_relative_to(tmp_path)
    assert list_commits(open_repository(Path())) == [first]


def test_on_windows_a_batch_file_counts_as_installed_but_is_never_started(tmp_path, monkeypatch):
    put(tmp_path, "here.exe")
    put(tmp_path / "first", "tool", "tool.cmd", "shim.bat")
    put(tmp_path / "second", "tool.exe", "tool-2.1.exe")
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path / "first"), f'"{tmp_path / "second"}"']))
    monkeypatch.setattr(programs, "WINDOWS", True)
    assert programs.find("tool") == programs.find("tool.exe") == tmp_path / "second/tool.exe"
    assert programs.find("tool-2.1") == tmp_path / "second/tool-2.1.exe"
    assert programs.is_installed("shim") and not programs.find("shim") and not programs.is_installed("here")
    for program in ("tool", tmp_path / "first/shim.bat"):
        with pytest.raises(ValueError, match="`find`"):
            programs.start([program])


def test_libraries_are_kept_out_of_the_working_folder_too(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"PATH": os.pathsep.join([".", str(tmp_path), "", "node_modules/.bin"])})
    distrust_working_folder()
    windows = {"NODEFAULTCURRENTDIRECTORYINEXEPATH": "1"} if os.name == "nt" else {}
    assert os.environ == {"PATH": str(tmp_path), "PYTHONSAFEPATH": "1", **windows}
