"""onrecord.toml. The file is optional, and so is every key in it."""

import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationError

from ...text.decoding import decode
from ..errors import OnrecordError, describe
from .issues import IssueSettings
from .llm import LlmSettings
from .nightly import NightlySettings
from .projects import ProjectSettings
from .redaction import RedactionSettings
from .search import SearchSettings
from .section import ExtractorName, Location, Section, registered


class Settings(Section):
    extractor: ExtractorName = "offline"  # of `onrecord run`, and of nothing that starts by itself
    sources: tuple[Location, ...] = ()  # what `onrecord run` reads when it is given no PATH
    mixed: tuple[str, ...] = ()  # names of folders that hold chats of several projects
    processes: int | None = Field(default=None, ge=1)  # that a large run may use; none: one for each core, up to 4
    judge: Annotated[str, AfterValidator(lambda name: registered(name, "judges"))] | None = None  # of unsure pairs
    projects: dict[str, ProjectSettings] = Field(default_factory=dict)
    redaction: RedactionSettings = RedactionSettings()
    llm: LlmSettings = LlmSettings()
    search: SearchSettings = SearchSettings()
    issues: IssueSettings = IssueSettings()
    nightly: NightlySettings = NightlySettings()

    def project(self, name: str) -> ProjectSettings:
        return self.projects.get(name, ProjectSettings())


def load_settings(file: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(decode(file.read_bytes())), context={"folder": file.parent})
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except OSError as error:
        raise OnrecordError(f"Cannot read {file}: {describe(error)}.") from None
    except tomllib.TOMLDecodeError as error:
        hint = " Put Windows paths in 'single quotes'." if "\\" in str(error) or "hex" in str(error) else ""
        raise OnrecordError(f"{file} is not valid TOML: {error}.{hint}") from None
    except ValidationError as error:
        faults = (
            ".".join(map(str, fault["loc"]))
            + (" is not a setting" if fault["type"] == "extra_forbidden" else f": {fault['msg']}")
            for fault in error.errors()
        )
        raise OnrecordError(f"{file}: {'; '.join(faults)}.") from None
