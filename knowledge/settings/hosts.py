"""`[hosts.NAME]` in onrecord.toml: a machine that `onrecord collect` may reach. No setting holds a credential."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from .section import Location, Section


def _spelt(pattern: str, rule: str) -> AfterValidator:
    """ssh takes a leading hyphen for an option, and may hand a name to a shell."""

    def checked(value: str) -> str:
        if not re.fullmatch(pattern, value, re.ASCII):
            raise ValueError(rule)
        return value

    return AfterValidator(checked)


HostName = Annotated[str, _spelt(r"\w[\w.-]*", "a name has letters, digits, dots and hyphens, but no hyphen first")]
_Address = Annotated[
    str,
    _spelt(
        r"\w[\w.-]*|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*",
        "give only a name or an IP address here, with no hyphen first; `user` and `port` are settings of their own",
    ),
]
_User = Annotated[str, _spelt(r"\w[\w.@-]*", "give only the login name")]


class HostSettings(Section):
    address: _Address | None = None  # none: NAME. Either may be an alias in ssh's own settings
    user: _User | None = None
    port: int | None = Field(default=None, ge=1, le=65535)
    ssh_config: Location | None = None  # in place of ~/.ssh/config
    # Whose LEGACY.md cites it; none: the project that each script came from.
    project: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] | None = None
    timeout: int = Field(default=30, ge=1, le=3600)  # seconds for one script, with the time to connect
    max_bytes: int = Field(default=65_536, ge=1, le=2_000_000)  # that one script may print
