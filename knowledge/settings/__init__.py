"""onrecord.toml. The file is optional, and so is every key in it."""

import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationError

from ...text.decoding import decode, with_lf
from ..errors import OnrecordError, describe
from .faults import refuse_misnamed, syntax_hint, value_faults
from .hosts import HostName, HostSettings
from .incidents import IncidentSettings
from .issues import IssueSettings
from .llm import LlmSettings
from .nightly import NightlySettings
from .projects import ProjectSettings
from .redaction import RedactionSettings
from .search import SearchSettings
from .section import ExtractorName, Location, Names, Section, Several, registered


class Settings(Section):
    extractor: ExtractorName = "offline"  # of `onrecord run`, and of nothing that starts by itself
    sources: Annotated[tuple[Location, ...], Several] = ()  # what `onrecord run` reads when it is given no PATH
    mixed: Names = ()  # names of folders that hold chats of several projects
    processes: int | None = Field(default=None, ge=1)  # that a large run may use; none: one for each core, up to 4
    judge: Annotated[str, AfterValidator(lambda name: registered(name, "judges"))] | None = None  # of unsure pairs
    projects: dict[str, ProjectSettings] = Field(default_factory=dict)
    hosts: dict[HostName, HostSettings] = Field(default_factory=dict)
    redaction: RedactionSettings = RedactionSettings()
    llm: LlmSettings = LlmSettings()
    search: SearchSettings = SearchSettings()
    issues: IssueSettings = IssueSettings()
    incidents: IncidentSettings = IncidentSettings()  # off unless the file has the table
    nightly: NightlySettings = NightlySettings()

    def project(self, name: str) -> ProjectSettings:
        return self.projects.get(name, ProjectSettings())


def load_settings(file: Path) -> Settings:
    try:
        refuse_misnamed(file)
        text = with_lf(decode(file.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except OSError as error:
        raise OnrecordError(f"Cannot read {file}: {describe(error)}.") from None
    try:
        return Settings.model_validate(tomllib.loads(text), context={"folder": file.parent})
    except tomllib.TOMLDecodeError as error:
        raise OnrecordError(f"{file} is not valid TOML: {error}.{syntax_hint(error, text)}") from None
    except ValidationError as error:
        raise OnrecordError(f"{file}: {'; '.join(value_faults(error, Settings))}.") from None
