"""`onrecord doctor`: checks the home, the sources, the hooks and the model, and says what to do about each fault."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ...knowledge import registry
from ...knowledge.errors import OnrecordError
from ...knowledge.home import Home
from ..console import print_json_lines, say
from ..doctor import Finding
from ..doctor.home import check_home, check_sources
from ..doctor.hooks import check_hooks
from ..doctor.model import check_model
from ..options import JsonOption, one_of, open_home


def doctor(
    extractor: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            callback=one_of(registry.extractor_choices),
            help="The provider to send one tiny request. Default: the saved choice; offline sends none.",
        ),
    ] = None,
    json: JsonOption = False,
) -> None:
    failed = False
    for finding in _findings(open_home(), extractor):
        failed |= finding.level == "fault"
        if json:
            print_json_lines([finding._asdict()])
        else:
            say(f"{finding.level:<6} {finding.subject:<10} {finding.text}")
        sys.stdout.flush()  # a provider's notice is to be seen before its request goes out
    if failed:
        raise typer.Exit(1)


def _findings(home: Home, extractor: str | None) -> Iterator[Finding]:
    """One check's error does not keep the others from running."""
    checks = {"home": check_home(home), "hooks": check_hooks(home, Path.cwd())}
    try:
        saved = home.settings.extractor
        checks |= {"sources": check_sources(home), "model": check_model(home, extractor or saved)}
    except OnrecordError as error:
        yield Finding("fault", "settings", str(error))
    for subject, check in checks.items():
        try:
            yield from check
        except OnrecordError as error:
            yield Finding("fault", subject, str(error))
