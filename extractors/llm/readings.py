"""A model's items to readings: numbers become anchors, and its words are redacted."""

from collections.abc import Callable, Sequence

from ...redaction import RedactionError
from .answers import Item
from .cache import Finding
from .exchange import Request, Sheet


def findings_by_sheet(
    request: Request, items: Sequence[Item], misfits: int, redact: Callable[[str], str]
) -> list[tuple[Finding, ...]]:
    """Each sheet's findings. An item goes to the conversation that it cites first."""
    found: list[list[Finding]] = [[] for _ in request.sheets]
    found[0] += [Finding(None, fault="fields that do not fit the schema")] * misfits
    for item in items:
        owners = [_owner(request.sheets, number) for number in item.evidence]
        if not owners or owners[0] is None or None in owners:
            found[0].append(Finding(None, fault="a passage that was not shown" if owners else "no quote"))
            continue
        sheet = request.sheets[owners[0]]
        numbers = dict.fromkeys(n for n, owner in zip(item.evidence, owners, strict=True) if owner == owners[0])
        try:
            finding = Finding(item.rewritten(redact), tuple(sheet.places[n - sheet.first] for n in numbers))
        except RedactionError:
            finding = Finding(None, fault="words that could not be redacted")
        found[owners[0]].append(finding)
    return [tuple(findings) for findings in found]


def _owner(sheets: Sequence[Sheet], number: int) -> int | None:
    return next((at for at, sheet in enumerate(sheets) if 0 <= number - sheet.first < len(sheet.places)), None)
