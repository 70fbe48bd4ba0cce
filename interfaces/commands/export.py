"""`onrecord export`: what is stored, as JSON Lines."""

from typing import Annotated, Literal

import typer

from ...knowledge.store import artefacts, exports
from ...knowledge.store.snapshot import read_snapshot
from ..console import print_json_lines
from ..options import ProjectOption, open_home


def export(
    what: Annotated[Literal["turns", "records", "artefacts"], typer.Argument(metavar="turns|records|artefacts")],
    project: ProjectOption = None,
) -> None:
    rows = {"turns": exports.turns, "records": exports.records, "artefacts": artefacts.export}[what]
    with read_snapshot(open_home()) as snapshot:
        print_json_lines(rows(snapshot, project))
