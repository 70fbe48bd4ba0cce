"""Answers to queries, laid out for a terminal."""

import re
import sys
from collections.abc import Iterator, Mapping

from rich.text import Text

from ..knowledge.attribution import labelled_days, named
from ..knowledge.store.database import Row
from ..renderers.citations import day, short_id
from ..search.questions.answers import Answer
from ..text.controls import printable
from ..text.terms import index_terms, words
from .screen import Screen

_COLOURS = {"accepted": "green", "open": "yellow", "proposed": "yellow", "rejected": "red", "superseded": "red"}
_RELATIONS = {"settled_by": "Settled by", "conflicts_with": "Conflicts with"}
_WIDEST = 110

Line = tuple[str, Text]  # what to put before each screen line, and the text


def tell(answer: Answer) -> None:
    """Whatever is not a result goes to stderr."""
    for warning in answer.get("warnings", ()):
        print(f"warning: {printable(warning)}", file=sys.stderr)
    if hint := answer.get("date_hint"):
        days = f"{hint['start'] or 'the beginning'} to {hint['end'] or 'now'}"
        meant = f"what held at the end of {hint['end']}" if hint["as_of"] else days
        print(f'Read "{hint["phrase"]}" as {meant}.', file=sys.stderr)
    if reason := answer.get("reason"):
        print(printable(reason), file=sys.stderr)


def show(answer: Answer, titles: Mapping[str, str], query: str = "") -> None:
    """Prints each of the answer's lists that `titles` names, with the words of `query` marked."""
    tell(answer)
    if "reason" in answer and not answer.get("passages"):
        return
    console = Screen(sys.stdout)
    wanted = {word.term for word in words(query)}
    console.print(answer["notice"], style="dim", soft_wrap=True)
    for margin, text in _lines(answer, titles):
        if console.is_terminal:
            for word in re.finditer(r"\w+", text.plain):
                if wanted and not wanted.isdisjoint(index_terms(word[0])):
                    text.stylize("underline", *word.span())
            lines = text.wrap(console, max(min(console.width, _WIDEST) - len(margin), 20))
        else:
            lines = text.split(allow_blank=True)
        for line in lines:
            console.print(Text.assemble((margin, "dim"), line), soft_wrap=True)
    if dropped := answer.get("dropped_for_budget"):
        print(f"{dropped} more did not fit; raise --max-tokens to see them.", file=sys.stderr)


def _lines(answer: Answer, titles: Mapping[str, str]) -> Iterator[Line]:
    if chat := answer.get("conversation"):
        yield "", Text()
        yield _line("", chat["title"], "bold")
        yield _facts(chat["project"], chat["source"], day(chat["started_at"]), f"{chat['turns']} turns", chat["url"])
    if files := answer.get("files"):
        yield _line("  ", f"Files: {', '.join(files)}")
    for name, title in titles.items():
        rows = answer.get(name, ())
        if rows and title:
            total = answer.get("totals", {}).get(name, 0)
            yield "", Text()
            yield "", Text(f"{title} ({len(rows)} of {total})" if total > len(rows) else title, "bold underline")
        for row in rows:
            yield "", Text()
            yield from _item(row, inside=bool(chat))


def _item(row: Row, *, inside: bool) -> Iterator[Line]:
    if "statement" in row:
        yield from _record(row)
    elif "problem" in row:
        yield from _problem(row)
    elif "text" in row:
        yield from _turn(row, inside=inside)
    else:
        yield _line("", row["title"], "bold")
        yield _facts(day(row["at"]), short_id(row["conversation_id"]), ", ".join(row.get("paths", ())), row["url"])


def _record(row: Row) -> Iterator[Line]:
    yield _line("", row["statement"], "bold")
    margin, facts = _facts(
        row["kind"].removeprefix("open_").replace("_", " "),
        f"by {named(row['by'], row.get('author'), 'the ')}",
        *labelled_days(row["status"], day(row.get("stated_at", row["as_of"])), day(row["as_of"])),
        f"in {row['seen_in']} conversations" if row.get("seen_in", 1) > 1 else None,
        "confirmed" if row.get("reviewed") else None,
        row["project"],
        row["id"],
    )
    gone = row.get("in_code") == "gone"
    status = "gone" if gone and row["status"] == "accepted" else row["status"]
    yield margin, Text.assemble((status, "red" if gone else _COLOURS.get(status, "dim")), " ", facts)
    if gone:
        how = f"its code was taken out in {row['removed_in'][:8]}" if row["removed_in"] else "it was never committed"
        subject = f": {row['removed_by']}" if row.get("removed_by") else "."
        yield _line("  ", f"Does not hold: {how}{subject}", "red")
    elif row["status"] == "rejected" and row.get("in_code") == "present":
        yield _line("  ", "It is in the code all the same.", "yellow")
    if row["rationale"]:
        yield _line("  ", f"Why: {row['rationale']}")
    if successor := row.get("successor"):
        when = f" on {day(successor['as_of'])}" if successor.get("as_of") else ""
        yield _line("  ", f"Replaced{when} by: {successor['statement']} ({successor['id']})", "red")
    for name, label in _RELATIONS.items():
        for other in row.get(name, ()):
            yield _line("  ", f"{label}: {other['statement']} ({other['id']})", "yellow")
    # The most telling quote, and the other side's word on it.
    first = row["evidence"][:1]
    for citation in first + [other for other in row["evidence"] if other["role"] != first[0]["role"]][:1]:
        yield from _citation(citation, known=row["statement"])
    if row.get("ref_url"):
        yield _facts(row["ref_url"])


def _citation(citation: Row, known: str = "") -> Iterator[Line]:
    if citation["quote"].rstrip(".") != known.rstrip("."):
        yield _line("  > ", citation["quote"])
    who = named(citation["role"], citation.get("author"))
    source = filter(None, (who, citation.get("title"), citation.get("at") and day(citation["at"])))
    yield _line("  ", f"— {', '.join(source)}, {_place(citation)}", "dim")


def _turn(row: Row, *, inside: bool) -> Iterator[Line]:
    who = row["author"] or row["role"]
    if inside:
        yield _line("", f"turn {row['turn']} · {who} · {day(row['at'])}", "bold")
    else:
        yield _line("", row["title"], "bold")
        yield _facts(who, day(row["at"]), row["project"], _place(row))
    if row.get("abandoned"):
        yield _facts("on a branch that the conversation later left")
    if row.get("outdated"):
        yield _line("  ", f"In part, this holds no longer: see {', '.join(row['outdated'])}.", "red")
    cut = row.get("cut")
    before, after = "…" * bool(cut and cut["start"]), "…" * bool(cut and cut["end"] < cut["length"])
    text = row["text"] if inside else re.sub(r"\n\s*\n", "\n", row["text"])
    yield "  > ", Text(before + printable(text.strip()) + after)
    if inside and cut:
        yield _facts(f"characters {cut['start']} to {cut['end']} of {cut['length']}")


def _problem(row: Row) -> Iterator[Line]:
    yield _line("", row["problem"], "bold")
    chats = f"in {row['seen_in']} conversation{'s' * (row['seen_in'] > 1)}"
    yield _facts(chats, f"last on {day(row['last_seen'])}", short_id(row["conversation_id"]))
    for solution in row["solved_by"]:
        if "passed" in solution:
            steps = [f"editing {', '.join(solution['after_editing'])}"] * bool(solution["after_editing"])
            steps += [f"running `{command}`" for command in solution["after_running"]]
            how = f"after {', '.join(steps)}" if steps else "when it was run again"
            yield _line("  ", f"`{solution['passed']}` passed {how} ({_place(solution)}).")
        elif "statement" in solution:
            yield _line("  ", f"Learnt: {solution['statement']} ({solution['id']})")
        else:
            yield from _citation(solution)
    if not row["solved_by"]:
        yield _facts("no fix is on record")


def _place(row: Row) -> str:
    return short_id(row["conversation_id"]) + ("" if row["turn"] is None else f" turn {row['turn']}")


def _facts(*facts: str | None) -> Line:
    return _line("  ", " · ".join(filter(None, facts)), "dim")


def _line(margin: str, text: str, style: str = "") -> Line:
    return margin, Text(" ".join(printable(text).split()), style)
