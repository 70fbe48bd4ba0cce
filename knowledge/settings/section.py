"""The base of every table in onrecord.toml, and of those that hold tables of plug-ins, such as `[llm.gemini]`."""

import re
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    create_model,
    model_validator,
)

from .. import registry
from ..errors import OnrecordError


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


def _listed(value: Any) -> Any:
    if isinstance(value, list):
        return [str(one) if type(one) is int else one for one in value]
    return [value] if isinstance(value, str) else value


def _one_or_a_list(value: Any) -> Any:
    if isinstance(value, str) and re.search(r"[,;]|\n.*\n", value):
        raise ValueError('several values are written ["one", "two"], and one that holds a comma ["one, whole"]')
    return _listed(value)


# One value needs no brackets, and a number in a list no quotes. `Several` refuses what may be a list in one string.
Listed = BeforeValidator(_listed)
Several = BeforeValidator(_one_or_a_list)
Names = Annotated[tuple[str, ...], Several]


def _unescaped(value: Any) -> Any:
    if isinstance(value, str) and re.search(r"[\b\t\n\f\r]", value):
        raise ValueError("in double quotes a backslash starts an escape, such as \\t, so put it in 'single quotes'")
    return value


# For paths: TOML reads "C:\temp\new" without complaint, as text with a tab and a line break in it.
Unescaped = BeforeValidator(_unescaped)


def _located(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path()) / path.expanduser()


# A path in which `~` is the user's folder, and which is otherwise relative to the folder of onrecord.toml.
Location = Annotated[Path, Unescaped, AfterValidator(_located)]


class PluginSection(Section):
    """A section that may hold a table for each plug-in of a group, which the plug-in's `Settings` model checks."""

    model_config = ConfigDict(extra="allow")
    group: ClassVar[registry.Group]

    @model_validator(mode="after")
    def _check_tables(self, info: ValidationInfo) -> Self:
        if given := self.model_extra:
            fields: dict[str, Any] = {name: self._model(name) for name in given if registry.has(self.group, name)}
            given.update(create_model("Tables", __base__=Section, **fields).model_validate(given, context=info.context))
        return self

    def table(self, name: str) -> Any:
        """Returns a plug-in's own settings, or their defaults where it has no table."""
        try:
            return (self.model_extra or {}).get(name) or self._model(name)()
        except ValidationError as error:
            missing = ", ".join(f"`{fault['loc'][0]}`" for fault in error.errors() if fault["loc"])
            raise OnrecordError(f"{name} needs a table of its own in onrecord.toml, with {missing}.") from None

    def _model(self, name: str) -> type[Section]:
        return getattr(registry.load(self.group, name), "Settings", Section)


def registered(name: str, *groups: registry.Group) -> str:
    """Returns a name that is in one of the groups, for a field's validator."""
    if not any(registry.has(group, name) for group in groups):
        known = ", ".join(n for group in groups for n in registry.names(group))
        raise ValueError(f"it should be one of {known}" if known else "no package that adds one is installed")
    return name


# What `--extractor` takes.
ExtractorName = Annotated[str, AfterValidator(lambda name: registered(name, "extractors", "providers"))]
