"""onrecord's entries in an agent's settings: the MCP server and the hooks. Each function returns the new text."""

from collections.abc import Iterator
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from ...knowledge.errors import OnrecordError
from ...sources.formats.values import dig, sequence, string
from ..setup.files import TextFile
from ..setup.json_text import JsonText, Keys
from .commands import Commands, is_hook
from .table import AGENTS, Agent, Moment

SERVER = "onrecord"
_SECONDS, _SECONDS_AT_THE_END = 10, 3  # the latter is the most that Codex allows


def server_in(file: TextFile) -> object:
    servers = _toml(file).unwrap().get("mcp_servers", {}) if _is_toml(file) else JsonText(file).get(["mcpServers"], {})
    return servers.get(SERVER)


def with_server(file: TextFile, server: dict[str, object]) -> str:
    """An entry that is there is the user's, who may have changed it."""
    if server_in(file) is not None:
        return file.text
    if not _is_toml(file):
        return JsonText(file).put(["mcpServers", SERVER], server).text
    document = _toml(file)
    document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))[SERVER] = server
    return file.lines(document.as_string())


def without_server(file: TextFile) -> str:
    if server_in(file) is None:
        return file.text
    if not _is_toml(file):
        return _unless_empty(JsonText(file).remove(["mcpServers", SERVER]))
    document: Any = _toml(file)
    del document["mcp_servers"][SERVER]
    text = document.as_string()
    # The blank line that stood before the entry.
    return file.lines(text[:-1] if text.endswith("\n\n") and not file.text.endswith(file.lines("\n\n")) else text)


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


def _toml(file: TextFile) -> tomlkit.TOMLDocument:
    try:
        document = tomlkit.parse(file.text.replace("\r\n", "\n"))
        if isinstance(document.get("mcp_servers", {}), dict):
            return document
    except (TOMLKitError, RecursionError):
        pass
    raise OnrecordError(f"{file.path} is not TOML with a table of `mcp_servers`, so it was left alone. Mend it first.")
