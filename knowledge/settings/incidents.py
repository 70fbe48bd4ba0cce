"""`[incidents]` in onrecord.toml. Without the table, nothing is filed, run or listened for."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints

from .projects import Rules
from .section import Section

# What runs with the repository's secrets, holds some, or tells reviewers, agents and the guard what to do.
ALWAYS_BLOCKED = (
    *(".github/", ".gitlab/", "*.gitlab-ci.yml", ".circleci/", ".buildkite/", ".travis.yml", "Jenkinsfile"),
    *("azure-pipelines.yml", "bitbucket-pipelines.yml", ".husky/", ".githooks/", ".pre-commit-config.yaml"),
    *(".env*", "*.env", "*.pem", "*.key", ".npmrc", ".gitattributes", ".gitmodules", "CODEOWNERS"),
    *(".claude/", ".codex/", ".cursor/", ".gemini/", ".agents/", ".mcp.json", "AGENTS.md", "CLAUDE.md"),
    *("onrecord.toml", "GUARD.md", "GUARD.onrecord*.md"),
)


def _words(value: Any) -> Any:
    if isinstance(value, str):
        raise ValueError('no shell reads it, so write the program and each argument apart: ["agent", "--print"]')
    return value


def _variable(value: Any) -> Any:
    if isinstance(value, str) and not (value.isidentifier() and value.isupper()):
        raise ValueError("it should be the NAME of an environment variable, in capitals, and not its value")
    return value


Variable = Annotated[str, BeforeValidator(_variable)]
Ref = Annotated[str, StringConstraints(pattern=r"^\w[\w./+-]*$")]


class IncidentSettings(Section):
    project: str | None = None  # of an error whose service names none
    services: dict[str, str] = Field(default_factory=dict)  # the project of each
    issues_per_hour: int = Field(default=10, ge=1)  # new ones, on one tracker; further errors wait
    reopen: bool = True
    notify_variable: Variable | None = None  # holds the address of a Slack-style webhook

    secret_variable: Variable = "ONRECORD_WEBHOOK_SECRET"
    requests_per_minute: int = Field(default=120, ge=1)  # signed ones

    fix: Annotated[tuple[str, ...], BeforeValidator(_words)] = ()
    fix_seconds: float = Field(default=900, gt=0)
    fixes_per_hour: int = Field(default=2, ge=0)
    blocked: Rules = ()  # besides ALWAYS_BLOCKED
    remote: Ref = "origin"
    base: Ref | None = None  # none: the remote's default branch
