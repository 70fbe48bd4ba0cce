import re
import tomllib
from pathlib import Path

from onrecord.interfaces.app import load
from onrecord.interfaces.commands import SUMMARIES

ROOT = Path(__file__).parents[1]
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
SOURCE = [folder for folder in ROOT.iterdir() if (folder / "__init__.py").exists() and folder.name != "tests"]


def package_of(path):
    folder = next(parent for parent in path.parents if (parent / "__init__.py").exists())
    return folder, ".".join(("onrecord", *folder.relative_to(ROOT).parts))


def shipped_files():
    files = (path for folder in SOURCE for path in folder.rglob("*") if path.is_file())
    return [path for path in files if "__pycache__" not in path.parts and path.name != "README.md"]


def test_every_module_is_in_a_listed_package():
    folders = {path.parent.relative_to(ROOT) for path in shipped_files() if path.suffix == ".py"}
    assert {".".join(("onrecord", *folder.parts)) for folder in folders} | {"onrecord"} == set(SETUP["packages"])


def test_every_other_file_is_listed_as_package_data():
    missing = []
    for path in shipped_files():
        folder, package = package_of(path)
        patterns = SETUP["package-data"].get(package, [])
        if path.suffix != ".py" and not any(path in folder.glob(pattern) for pattern in patterns):
            missing.append(path)
    assert missing == []


def commands(group, prefix="onrecord"):
    for name, command in group.items():
        yield f"{prefix} {name}", command
        if hasattr(command, "commands"):
            yield from commands(command.commands, f"{prefix} {name}")


def test_every_command_and_flag_is_in_the_reference():
    rows = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8").splitlines()
    missing = []
    for name, command in commands({name: load(name) for name in SUMMARIES}):
        own = " ".join(row for row in rows if re.search(rf"`{name}[ `]", row))
        flags = {flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")} - {"--home"}
        missing += [f"{name} {flag}" for flag in sorted(flags) if flag not in own] if own else [name]
    assert missing == []


def test_links_between_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    prose = {page: re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8")) for page in pages}
    links = [(page, target) for page in pages for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose[page])]
    assert links
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []
