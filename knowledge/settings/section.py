"""The base of every table in onrecord.toml, and of those that hold tables of plug-ins, such as `[llm.gemini]`."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    AfterValidator,
    BaseModel,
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


def _located(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path()) / path.expanduser()


# A path in which `~` is the user's folder, and which is otherwise relative to the folder of onrecord.toml.
Location = Annotated[Path, AfterValidator(_located)]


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
