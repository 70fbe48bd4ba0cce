"""onrecord's entries in an agent's settings: the MCP server and the hooks. Each function returns the new text."""

from collections.abc import Iterator
from typing import Any

from ...sources.formats.values import dig, sequence, string
from ..setup.files import TextFile
from ..setup.json_text import JsonText, Keys
from ..setup.toml_text import tables, with_table, without_table
from .commands import Commands, is_hook
from .table import AGENTS, Agent, Moment

SERVER = "onrecord"
_ABSENT = object()
_SECONDS, _SECONDS_AT_THE_END = 10, 3  # the latter is the most that Codex allows


def server_in(file: TextFile) -> object:
    servers = tables(file, "mcp_servers") if _is_toml(file) else JsonText(file).get(["mcpServers"], {})
    return servers.get(SERVER, _ABSENT)


def with_server(file: TextFile, server: dict[str, object]) -> str:
    """An entry that is there is the user's, who may have changed it."""
    if server_in(file) is not _ABSENT:
        return file.text
    if _is_toml(file):
        return with_table(file, "mcp_servers", SERVER, server)
    return JsonText(file).put(["mcpServers", SERVER], server).text


def without_server(file: TextFile) -> str:
    if server_in(file) is _ABSENT:
        return file.text
    if _is_toml(file):
        return without_table(file, "mcp_servers", SERVER)
    return _unless_empty(JsonText(file).remove(["mcpServers", SERVER]))


def with_hooks(file: TextFile, name: str, commands: Commands, block: bool) -> str:
    """Hooks with the right commands stay as they are, with whatever the user has changed in them."""
    agent, document = AGENTS[name], JsonText(file)
    wanted: dict[Moment, dict[str, str]] = {
        moment: {key: commands.hook(name, moment, shell) for key, shell in agent.commands.items()}
        for moment in agent.events
        if block or moment != "check"
    }
    for keys, hook in reversed(list(_own_hooks(document, agent))):
        for moment, lines in wanted.items():
            if agent.events[moment] == keys[1] and lines.items() <= hook.items():
                del wanted[moment]
                break
        else:
            document = document.remove(keys)
    if not agent.grouped and "version" not in document.value:
        document = document.put(["version"], 1)
    for moment, lines in wanted.items():
        place = ["hooks", agent.events[moment]]
        document = document.put([*place, len(document.get(place, []))], _entry(agent, moment, lines))
    return document.text


def without_hooks(file: TextFile, agent: Agent) -> str:
    document = JsonText(file)
    own = list(_own_hooks(document, agent))
    for keys, _ in reversed(own):
        document = document.remove(keys)
    return _unless_empty(document) if own else file.text


def hook_commands(file: TextFile, agent: Agent) -> Iterator[str]:
    """Yields the command line of each of onrecord's hooks."""
    for _, hook in _own_hooks(JsonText(file), agent):
        yield next(filter(is_hook, (string(hook.get(key)) for key in agent.commands)))


def _entry(agent: Agent, moment: Moment, lines: dict[str, str]) -> dict[str, object]:
    key, units = agent.timeout
    hook = {"type": "command", **lines, key: units * (_SECONDS_AT_THE_END if moment == "end" else _SECONDS)}
    matcher = {"matcher": agent.edit_tools} if moment in ("edit", "check") else {}
    return {**matcher, "hooks": [hook]} if agent.grouped else {**matcher, **hook}


def _own_hooks(document: JsonText, agent: Agent) -> Iterator[tuple[Keys, dict[str, Any]]]:
    """Each with the keys of what goes when it does: its group, unless the user has put a hook of their own there."""
    for event, entries in document.get(["hooks"], {}).items():
        for n, entry in enumerate(sequence(entries)):
            hooks = sequence(dig(entry, "hooks")) if agent.grouped else [entry]
            for m, hook in enumerate(hooks):
                if any(is_hook(string(dig(hook, key))) for key in agent.commands):
                    yield ["hooks", event, n, *(["hooks", m] if len(hooks) > 1 else [])], hook


def _unless_empty(document: JsonText) -> str:
    return "" if document.value in ({}, {"version": 1}) and not document.has_comments else document.text


def _is_toml(file: TextFile) -> bool:
    return file.path.suffix == ".toml"
