"""The filters. Each starts from the page's address and writes to it, so a link, a reload and Back all keep it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from urllib.parse import urlencode

import marimo as mo

from ..knowledge.errors import OnrecordError
from ..knowledge.home import Home
from . import START
from .markup import note, text
from .queries import query

_PROJECTS = "SELECT DISTINCT project FROM report.conversations ORDER BY lower(project), project"
_CARRIED = ("project", "when", "since", "until", "words", "kind", "status")
_ANY_TIME, _BETWEEN = "any time", "between two dates"
# marimo reads the address only as the page loads, and its own link leads to a gallery that knows no filter.
_BACK = f"""<script>
parent.onpopstate = () => parent.location.reload();
parent.document.onclick = (event) => {{
  const link = event.target.closest('a[aria-label="Back to gallery"]'), address = new URL(parent.location);
  address.searchParams.set("file", "{START}.py");
  if (link) link.href = address;
}};
</script>"""

Span = tuple[date | None, date | None]
# The first and last day of each period, given today.
_PERIODS: dict[str, Callable[[date], Span]] = {
    _ANY_TIME: lambda today: (None, None),
    "last 7 days": lambda today: (today - timedelta(6), None),
    "last 30 days": lambda today: (today - timedelta(29), None),
    "this month": lambda today: (today.replace(day=1), None),
    "last month": lambda today: ((last := today.replace(day=1) - timedelta(1)).replace(day=1), last),
    "this year": lambda today: (today.replace(month=1, day=1), None),
}


def project_filter() -> mo.ui.dropdown:
    """Its value is None for all projects. With nothing stored, the notebook stops here and says so."""
    names: list[str] = []
    try:
        names = query(_PROJECTS)["project"].to_list()
    except OnrecordError as error:
        mo.stop(True, note(str(error)))
    mo.stop(not names, note(f"Nothing is stored in {Home.find().path} yet. Start with `onrecord run PATH`."))
    everything = "(all projects)"
    return mo.ui.dropdown(
        {everything: None, **{name: name for name in names}},
        value=name if (name := _given("project")) in names else everything,
        label="Project",
        searchable=len(names) > 15,
        on_change=lambda name: _keep("project", name),
    )


def date_filter() -> tuple[mo.ui.dropdown, mo.ui.date, mo.ui.date]:
    """Returns a choice of periods, and the two days that count if the choice is for them."""
    periods = [*_PERIODS, _BETWEEN]
    when = mo.ui.dropdown(
        periods,
        value=period if (period := _given("when")) in periods else _ANY_TIME,
        label="Dates",
        on_change=lambda period: _keep("when", None if period == _ANY_TIME else period),
    )
    today = _today()
    return when, _day("since", "From", today.replace(month=1, day=1)), _day("until", "To", today)


def shown(when: mo.ui.dropdown, since: mo.ui.date, until: mo.ui.date) -> list[mo.Html]:
    """Returns those of `date_filter`'s controls that apply."""
    if when.value != _BETWEEN:
        return [when]
    return [when, since, until, *([note("From is after To, so nothing fits.")] if since.value > until.value else [])]


def days(when: mo.ui.dropdown, since: mo.ui.date, until: mo.ui.date) -> dict[str, date | None]:
    """Returns `first_day` and `last_day`, as parameters for `report.during`. None is no limit."""
    first, last = (since.value, until.value) if when.value == _BETWEEN else _PERIODS[when.value](_today())
    return {"first_day": first, "last_day": last}


def words_filter() -> mo.ui.text:
    return mo.ui.text(
        _given("words"), placeholder="Words, then Enter", label="Find", on_change=lambda words: _keep("words", words)
    )


def choice_filter(name: str, options: Sequence[str]) -> mo.ui.multiselect:
    chosen = [option for option in options if option in mo.query_params().get_all(name)]
    return mo.ui.multiselect(
        options, chosen, label=name.title(), on_change=lambda values: _keep(name, list(map(str, values)))
    )


def address(notebook: str) -> str:
    """Returns a link to a notebook with today's filters, also those that only another notebook has."""
    carried = {name: mo.query_params().get_all(name) for name in _CARRIED}
    return "?" + urlencode({"file": f"{notebook}.py", **carried}, doseq=True)


def following_back() -> str:
    """Returns a hidden script that has the browser's Back, and marimo's link of that name, keep the filters."""
    if mo.app_meta().mode != "run":  # the editor's session outlives a reload, with its values
        return ""
    # Not `mo.iframe`, whose file is gone if the cell runs again before the browser has fetched it.
    return f'<iframe srcdoc="{text(_BACK)}" style="display:none"></iframe>'


def _day(name: str, label: str, usual: date) -> mo.ui.date:
    with suppress(ValueError):
        usual = date.fromisoformat(_given(name))

    def keep(day: date) -> None:
        if day.year >= 1000:  # each digit of a year that is being typed would be a step for Back
            _keep(name, day.isoformat())

    return mo.ui.date(value=usual, label=label, on_change=keep)


def _given(name: str) -> str:
    return next(iter(mo.query_params().get_all(name)), "")


def _keep(name: str, value: str | list[str] | None) -> None:
    if value:
        mo.query_params().set(name, value)
    else:
        mo.query_params().remove(name)


def _today() -> date:
    return datetime.now(UTC).date()
