"""Gemini Apps activity from Google Takeout, as JSON or HTML: a flat list of prompts, newest first."""

import html
import json
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from ...knowledge.conversation import Skip
from ...knowledge.hashing import stand_in
from ...text.times import iso
from ..reader import BUILT_IN_VERSION, CHANGED_FORMAT, Found, Origin, Reader
from ..rebuilding import fences, names
from . import local_times
from .draft import Draft
from .values import Json, objects, sequence, string

_PAUSE = timedelta(minutes=30)  # entries with no link to a chat are one conversation until a pause this long
_PRODUCT = re.compile(r"Gemini|\bBard\b")
_CHAT_LINK = re.compile(r"gemini\.google\.com/(?:u/\d+/)?app/(?:c/)?(\w+)")
_CELL = re.compile(r'<div[^<>]*class="content-cell[^<>]*>')
_BREAK = re.compile(r"<br\s*/?>")
# The tags that give a reply its meaning. Of the rest, such as links and emphasis, only the words are kept.
_STRUCTURE = "p div br hr h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code table tr th td script style"
_CANVAS = re.compile(r"Created Gemini Canvas titled\s+(.+)|(?!Prompted).{0,40}\bCanvas\b.*")
_SPOKEN = re.compile(r"(?:Live Prompt|Branched)\s")  # other words than "Prompted" before a person's own
_OTHER_ACTIVITY = "Google activity that is not a Gemini prompt"


@dataclass(frozen=True, slots=True)
class _Entry:
    title: str  # the prompt, after a word such as "Prompted" in the account's language
    reply: str
    at: str | None
    chat: str
    note: str = ""  # what is listed under the title; for a canvas, its content

    @property
    def canvas(self) -> str:
        found = _CANVAS.fullmatch(self.title.strip()) if self.note and not self.reply else None
        return (found[1] or found[0]) if found else ""


def matches(item: Json) -> bool:
    return {"header", "title", "time"} <= item.keys()


def matches_page(head: str) -> bool:
    return head.lstrip().startswith("<") and bool(re.search(r'class="outer-cell|\.mdl-grid', head))


def read(items: Iterable[Json], origin: Origin) -> Found:
    entries, others = [], 0
    for item in items:
        if any(_PRODUCT.search(string(name)) for name in (item.get("header"), *sequence(item.get("products")))):
            reply = "\n\n".join(_markdown(string(part.get("html"))) for part in objects(item.get("safeHtmlItem")))
            links = json.dumps([item.get(key) for key in ("titleUrl", "details", "subtitles")])
            notes = (string(note.get("name")) for note in objects(item.get("subtitles")))
            note = next((text for text in notes if not _is_file_note(text) and not text.startswith("- ")), "")
            entries.append(_Entry(string(item.get("title")).lstrip(), reply, iso(item.get("time")), _chat(links), note))
        else:
            others += 1
    return _conversations(entries, others)


def read_page(page: str, origin: Origin) -> Found:
    cells = re.split(r'<div[^<>]*class="outer-cell[^<>]*>', page)[1:]
    dates = local_times.Dates(_BREAK.sub("\n", page))
    entries = [entry for cell in cells if (entry := _entry(cell, dates))]
    yield from _conversations(entries, len(cells) - len(entries))
    yield from dates.skips()


def _entry(cell: str, dates: local_times.Dates) -> _Entry | None:
    header, *contents = _CELL.split(cell)
    if not contents or not _PRODUCT.search(header):
        return None
    lines = _BREAK.split(contents[0])
    plain = list(map(_plain, lines))
    dated = [n for n, line in enumerate(plain) if n and local_times.is_date_line(line.strip())]
    # A prompt may hold a date too, but the entry's own is the last before the reply's first tag.
    reply_starts = next((n for n, line in enumerate(lines) if re.match(r"\s*<(?:p|h\d|[ou]l|pre|table)\b", line)), None)
    date = max((n for n in dated if reply_starts is None or n < reply_starts), default=len(lines))
    prompt = "\n".join(text for line, text in zip(lines[:date], plain, strict=False) if not _is_file_note(line))
    at = dates.parse(plain[date]) if date < len(lines) else None
    entry = _Entry(prompt, _markdown("<br>".join(lines[date + 1 :])), at, _chat("".join(contents[1:]) + lines[0]))
    canvas = replace(entry, title=plain[0], note="\n".join(plain[1:date]).replace("\xa0", " "))
    return canvas if plain[0].startswith("Created") and canvas.canvas else entry


def _markdown(page: str) -> str:
    from markdownify import MarkdownConverter  # slow to import, and most runs have no HTML

    tags: list[str] = [*_STRUCTURE.split()]
    converter = MarkdownConverter(
        convert=tags, heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False
    )
    try:
        # Without a tag around it, a reply that is only an address makes the parser print a warning.
        return converter.convert(f"<div>{page}</div>").replace("  \n", "\n").strip()
    except RecursionError:  # hundreds of tags that are never closed
        return _plain(page)


def _plain(page: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", "", page))


def _is_file_note(line: str) -> bool:
    return bool(re.match(r"\s*(?:Attached \d+ files?\.|\d+ generated images?\.|-(?:\s|&nbsp;)*<a )", line))


def _chat(text: str) -> str:
    return link[1] if (link := _CHAT_LINK.search(text)) else ""


def _conversations(entries: list[_Entry], others: int) -> Found:
    prefix = _prefix(entries)
    canvases = [e for e in reversed(entries) if e.canvas and not (prefix and e.title.startswith(prefix))]
    prompts = _prompts(entries, prefix)
    if others := others + len(entries) - len(prompts) - len(canvases):
        yield Skip(_OTHER_ACTIVITY, count=others)
    if sum(bool(entry.reply) for entry in entries) > 2 * len(prompts):
        yield Skip(f"the gemini_takeout {CHANGED_FORMAT}", warning=True)
    for group in _with_canvases(list(_groups(sorted(prompts, key=lambda entry: entry.at or ""))), canvases):
        draft = Draft("gemini_takeout")
        for entry in group:
            if entry.canvas:
                _write_canvas(draft, entry)
                continue
            prompt = entry.title
            anchor = stand_in(" ".join(entry.at or ""), prompt)
            draft.say("user", prompt, anchor, entry.at)
            draft.say("assistant", entry.reply, f"{anchor}-reply", entry.at)
        chat, canvas = next((entry.chat for entry in group if entry.chat), ""), group[0].canvas
        yield from draft.finish(
            chat
            or f"takeout-inferred-{next((t.anchor for t in draft.opening()), stand_in(*(group[0].at or ''), canvas))}",
            "" if draft.turns else canvas,
            whole=False,
            global_anchors=all(entry.at for entry in group),
            url=chat and f"https://gemini.google.com/app/{chat}",
        )


def _prompts(entries: list[_Entry], prefix: str) -> list[_Entry]:
    """Oldest first, each with only the person's words as its title. A branch repeats prompts of the chat it left."""
    prompts, said = [], set[tuple[str, str]]()
    for entry in reversed(entries):
        other = _SPOKEN.match(entry.title)
        if other or (entry.title.replace("\xa0", " ").startswith(prefix) and (prefix or entry.reply)):
            words = entry.title[other.end() if other else len(prefix) :].strip()
            if not other or (words, entry.reply) not in said:
                prompts.append(replace(entry, title=words, note=""))
            said.add((words, entry.reply))
    return prompts


def _with_canvases(groups: list[list[_Entry]], canvases: list[_Entry]) -> list[list[_Entry]]:
    """A canvas seldom links to its chat. It joins that of the nearest prompt, and never changes how they group."""
    timed = sorted((entry.at, number) for number, group in enumerate(groups) for entry in group if entry.at)
    linked = {group[0].chat: group for group in groups if group[0].chat}
    for canvas in canvases:
        place = bisect(timed, (canvas.at or "", len(groups)))
        near = [(_gap(at, canvas.at), number) for at, number in timed[max(0, place - 1) : place + 1]]
        gap, number = min(near, default=(timedelta.max, 0))
        if canvas.chat in linked:
            linked[canvas.chat].append(canvas)
        elif gap <= _PAUSE:
            groups[number].append(replace(canvas, chat=""))
        else:
            groups.append([canvas])
    return [sorted(group, key=lambda entry: entry.at or "") for group in groups]


def _write_canvas(draft: Draft, entry: _Entry) -> None:
    note = entry.note.strip()
    whole = next((block for block in fences.blocks(note) if (block.start, block.end) == (0, len(note))), None)
    kind = whole.info if whole else "html" if note.lower().startswith(("<!doctype", "<html")) else "markdown"
    stated = entry.canvas.rpartition("(")[2].removesuffix(")")  # as in "Backend (api/index.py)"
    name, moment = stated if names.is_file_name(stated) else names.titled(entry.canvas, kind), draft.moment(entry.at)
    draft.files.write(f"canvas:{name}", whole.content if whole else entry.note, "canvas", moment, name=name)


def _prefix(entries: list[_Entry]) -> str:
    """The words before each prompt. In another language than English, they are what answered prompts open with."""
    if any(entry.title.startswith(("Prompted ", "Prompted\xa0")) for entry in entries):
        return "Prompted "
    titles = [entry.title for entry in entries if entry.reply]
    marked = Counter(
        found[0] for title in titles if (found := re.match(r"[^\n:：\xa0]{1,40}(?:\xa0?[:：] ?|\xa0)", title))
    )
    words = Counter(title.partition(" ")[0] + " " for title in titles if len(titles) >= 5)
    common = (opening for counts in (marked, words) for opening, n in counts.most_common(1) if n >= 0.8 * len(titles))
    return next(common, "").replace("\xa0", " ")


def _groups(entries: list[_Entry]) -> Iterator[list[_Entry]]:
    linked: dict[str, list[_Entry]] = {}
    run: list[_Entry] = []
    for entry in entries:
        if entry.chat:
            linked.setdefault(entry.chat, []).append(entry)
            continue
        if run and _gap(run[-1].at, entry.at) > _PAUSE:
            yield run
            run = []
        run.append(entry)
    yield from filter(None, [run, *linked.values()])


def _gap(one: str | None, other: str | None) -> timedelta:
    return abs(datetime.fromisoformat(one) - datetime.fromisoformat(other)) if one and other else timedelta.max


READER = Reader("gemini_takeout", BUILT_IN_VERSION, "log", matches, read, signature=r'"safeHtmlItem"\s*:')
PAGE_READER = Reader("gemini_takeout_page", BUILT_IN_VERSION, "text", matches_page, read_page, signature="")
