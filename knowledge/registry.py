"""The plug-in registry: a name in a group stands for a `module:attribute`, which is imported on first use.

Other packages add to a group through the entry points `onrecord.<group>`. docs/plugins.md has the contracts.
"""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from .errors import OnrecordError, UsageError, describe

Group = Literal["readers", "providers", "extractors", "judges", "trackers"]

# Modules are named from the package's root.
_READERS = {
    "claude_ai": "sources.formats.claude_ai:READER",
    "chatgpt": "sources.formats.chatgpt:READER",
    "ai_studio": "sources.formats.ai_studio:READER",
    "copilot": "sources.formats.copilot:READER",
    "github": "sources.formats.github:READER",
    "claude_code": "sources.formats.claude_code:READER",
    "codex": "sources.formats.codex:READER",
    "gemini_cli": "sources.formats.gemini_cli:READER",
    "copilot_log": "sources.formats.copilot:LOG_READER",
    "gemini_takeout": "sources.formats.takeout:READER",
    "github_comments": "sources.formats.github:COMMENTS_READER",
    "slack": "sources.formats.slack:DAY_READER",
    "gemini_takeout_page": "sources.formats.takeout:PAGE_READER",
    "specstory": "sources.formats.specstory:READER",
    "aider": "sources.formats.aider:READER",
    "cursor": "sources.formats.cursor:READER",
    "cursor_transcript": "sources.formats.cursor_transcripts:READER",
    "cursor_text": "sources.formats.cursor_transcripts:TEXT_READER",
    "copilot_cli": "sources.formats.copilot_cli:READER",
    "opencode": "sources.formats.opencode:DATABASE_READER",
    "opencode_json": "sources.formats.opencode:READER",
    "cline": "sources.formats.cline:READER",
    "cline_history": "sources.formats.cline_history:READER",
    "cline_cli": "sources.formats.cline_cli:READER",
    "deepseek": "sources.formats.deepseek:READER",
    "grok": "sources.formats.grok:READER",
    "meeting": "sources.formats.webvtt:READER",
    "transcript": "sources.formats.transcript:READER",
}

_PROVIDERS = {
    "gemini": "models.providers.gemini:Gemini",
    "openai": "models.providers.openai_compatible:OpenAiCompatible",
    "anthropic": "models.providers.anthropic_api:Anthropic",
    "ollama": "models.providers.ollama:Ollama",
    "claude": "models.providers.programs.claude:ClaudeCode",
    "codex": "models.providers.programs.codex:Codex",
}

_TRACKERS = {"folder": "trackers.folder:Folder", "github": "trackers.github:GitHub", "gitlab": "trackers.gitlab:GitLab"}

_EXTRACTORS = {"offline": "extractors.offline:OfflineExtractor"}

_BUILT_IN: dict[Group, dict[str, str]] = {
    "readers": _READERS,
    "providers": _PROVIDERS,
    "trackers": _TRACKERS,
    "extractors": _EXTRACTORS,
    "judges": {},
}


def names(group: Group) -> list[str]:
    """Returns the built-in names, then those of other packages."""
    return list(dict.fromkeys([*_BUILT_IN[group], *sorted(_installed(group))]))


def plug_ins(group: Group) -> list[str]:
    """Returns the names that other packages add."""
    return sorted(_installed(group).keys() - _BUILT_IN[group].keys())


def extractor_choices() -> list[str]:
    """Returns what `--extractor` takes: an extractor, or the provider of a model."""
    return [*names("extractors"), *names("providers")]


def has(group: Group, name: str) -> bool:
    """Says whether the name is registered. Other packages are looked at only for a name that is not built in."""
    return name in _BUILT_IN[group] or name in _installed(group)


def load(group: Group, name: str) -> Any:
    """Returns what the name stands for. No package can take the place of a built-in."""
    if target := _BUILT_IN[group].get(name):
        return EntryPoint(name, f"onrecord.{target}", group).load()
    if name not in _installed(group):
        raise UsageError(f"{name} is none of the {group}. There are: {', '.join(names(group))}.")
    point = _installed(group)[name]
    try:
        return point.load()
    except Exception as error:
        raise OnrecordError(
            f"The plug-in {name} ({point.value}) cannot be loaded: {describe(error)}. Mend or uninstall its package."
        ) from None


@cache
def _installed(group: Group) -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=f"onrecord.{group}")}
