"""The onrecord.toml that `onrecord init` writes."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from ...knowledge.errors import OnrecordError, describe
from ...knowledge.home import Home
from ...knowledge.settings import Settings
from ...sources.machine import Find, survey
from ...sources.projects.model import folded

_FILE = """\
# onrecord's settings. Every key is optional. Put Windows paths in 'single quotes'.

# What a plain `onrecord run` extracts with. `onrecord doctor` lists the models on offer. Hooks stay offline.
# extractor = "offline"

# What `onrecord run` reads when it is given no PATH, as well as each project's `repo`.
# A folder is searched whole, so a folder for your exports saves adding a line each month.
{sources}

# Folders that hold the chats of several projects, so that their names are not taken for a project's.
# mixed = ['odds and ends']

# Each project has a table. These keys say which conversations are its own:
#
# [projects.crm]
# repo = '~/code/crm'               # its commits and documents are read, and logs held in it are filed here
# out = 'docs/knowledge'            # where its pages go, inside `repo`
# titles = ['CRM', 'Leads: *']      # words in a chat's title, or patterns
# folders = ['sales', 'D:\\old\\crm']  # folders of chats, repositories' names, or paths that an agent worked in
# remotes = ['acme/crm-*']          # repositories, by their address
# collections = ['#crm']            # Slack channels and ChatGPT project ids
# conversations = ['7be2f1aa']      # single conversations, by id
# terms = ['lead scoring']          # words that mark a chat which nothing else places
{projects}"""


def find_unconfigured(home: Home, folders: Sequence[Path]) -> list[Find]:
    """What is on this machine and not yet in onrecord.toml."""
    settings = home.settings
    sources = [path.resolve() for path in settings.sources]
    repos = {project.repo.resolve() for project in settings.projects.values() if project.repo}
    return [
        find
        for find in survey([folder.expanduser().resolve() for folder in folders])
        if str(find.path).isprintable()
        and find.path.resolve() not in repos
        and not any(map(find.path.resolve().is_relative_to, sources))
    ]


def write_settings(home: Home, finds: Sequence[Find], *, pages_in_repositories: bool) -> None:
    lines = source_lines(finds)
    text = _FILE.format(
        sources=f"sources = [\n{lines}]" if lines else "# sources = ['~/chat-exports']",
        projects=project_tables(finds, Settings(), pages_in_repositories=pages_in_repositories),
    )
    home.create()
    try:
        with home.settings_file.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise OnrecordError(f"Cannot write {home.settings_file}: {describe(error)}.") from None


def source_lines(finds: Sequence[Find]) -> str:
    return "".join(
        f"    {_string(str(find.path))},  # {find.label.partition(',')[0]}\n"
        for find in finds
        if find.kind != "repository"
    )


def project_tables(finds: Sequence[Find], settings: Settings, *, pages_in_repositories: bool = False) -> str:
    taken, tables = {folded(name) for name in settings.projects}, []
    for find in finds:
        if find.kind == "repository":
            longer = f"{find.path.parent.name}-{find.label}"
            names = (find.label, longer, *(f"{longer}-{n}" for n in range(2, len(taken) + 2)))
            name = next(name for name in names if folded(name) not in taken)
            taken.add(folded(name))
            key = name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _string(name)
            out = f"{'' if pages_in_repositories else '# '}out = 'docs/knowledge'"
            tables.append(f"\n[projects.{key}]\nrepo = {_string(str(find.path))}\n{out}\n")
    return "".join(tables)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if "'" in text else f"'{text}'"
