"""The base of every table in onrecord.toml."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


def _located(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path()) / path.expanduser()


# A path in which `~` is the user's folder, and which is otherwise relative to the folder of onrecord.toml.
Location = Annotated[Path, AfterValidator(_located)]
