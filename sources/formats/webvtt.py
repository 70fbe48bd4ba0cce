"""Meeting transcripts in WebVTT, from Teams and Zoom. Every speaker is a user with an author, as in Slack.

webvtt-py is not used: it knows nothing of Zoom's speakers, and passes over a damaged cue without saying so.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import PurePosixPath

from ...knowledge.conversation import Skip
from ...knowledge.hashing import stand_in
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from .draft import Draft

_TIMING = re.compile(r"\s*(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,](\d{1,3}))?\s*-->")
_ASIDE = re.compile(r"\W*WEBVTT|(?:NOTE|STYLE|REGION)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?(?:\s+([^<>]*))?>")
_TAG = re.compile(r"</?(?:[vcibu]|ruby|rt|lang)(?:[.\s][^<>]*)?>|<[\d:.]+>")
_LABEL = re.compile(r"([^:：\n]{1,80})(?::\s+|：\s*)(?=\S)")
_NOT_OF_THE_NAME = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\b(?:van|von|de[lnr]?|d[aiou]s?|l[ae]|bin|al|el|iPhone|iPad)\b")
# Words that people put before a colon when they speak.
_HEADING = re.compile(
    r"note|decision|question|answer|action|agenda|example|reminder|update|summary|first|second|third|next|one|two|three"
    r"|option|step|item|problem|warning|okay|ok|so|yes|no|also|again|remember|important|result|plan"
    r"|i|i'm|we|it's|and|but|well|yeah",
    re.IGNORECASE,
)
_PLAYED = "Audio shared by "  # Zoom's name for the sound of a shared screen
_IN_THE_NAME = re.compile(r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_T ](\d\d)[-_.]?(\d\d)[-_.]?(\d\d))?(?!\d)")


@dataclass(frozen=True, slots=True)
class _Cue:
    start: int  # milliseconds into the recording
    text: str
    speaker: str = ""


def matches(head: str) -> bool:
    return bool(re.match(r"[\s\ufeff]*WEBVTT(?!\S)", head))


def read(text: str, origin: Origin) -> Found:
    blocks = list(_cues(text))
    cues = [cue for cue in blocks if cue]
    voiced = any(_VOICE.search(cue.text) for cue in cues)
    cues = [part for cue in cues for part in _voices(cue)] if voiced else _labelled(cues)
    if len(blocks) > (whole := len(blocks) - blocks.count(None)):
        yield Skip("a cue with a damaged or missing time was passed over", count=len(blocks) - whole, warning=True)
    if not any(cue.speaker for cue in cues):
        yield Skip("subtitles that name no speakers, so not read as a meeting", warning=origin.named)
        return
    draft, started = Draft("meeting"), _started(origin.name)
    for turn in _turns(cues):
        at = started and started + timedelta(milliseconds=turn.start)
        if turn.speaker.startswith(_PLAYED):
            draft.say("assistant", turn.text, str(turn.start), at, act="automated", author=turn.speaker)
        else:
            draft.say("user", turn.text, str(turn.start), at, author=turn.speaker)
    # Many meetings open with the same words, but not at the same moments.
    opening = (f"{' '.join(str(cue.start))} {cue.text}" for cue in cues[:5])
    yield from draft.finish(
        f"meeting-{stand_in(*opening)}",
        PurePosixPath(origin.name).stem.removesuffix(".transcript"),
        started=started,
        whole=False,
    )


def _cues(text: str) -> Iterator[_Cue | None]:
    """None stands for a block that is neither a cue nor a comment. A cue's id may begin like a comment."""
    for block in re.split(r"\n\s*\n", text.strip()):
        lines = block.split("\n")
        timings = [(n, found) for n, line in enumerate(lines) if (found := _TIMING.match(line))]
        if not timings and not _ASIDE.match(block):
            yield None
        for (n, timing), end in zip(timings, [*(n for n, _ in timings[1:]), len(lines)], strict=False):
            body = lines[n + 1 : end]
            if end < len(lines) and body and re.fullmatch(r"[\da-f/-]+", body[-1].strip()):
                body.pop()  # the next cue's id, where the blank line before it is missing
            hours, minutes, seconds, fraction = timing.groups("0")
            start = ((int(hours) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(fraction.ljust(3, "0"))
            yield _Cue(start, " ".join(body))


def _plain(text: str) -> str:
    return " ".join(html.unescape(_TAG.sub("", text)).split())


def _voices(cue: _Cue) -> Iterator[_Cue]:
    """Teams writes `<v Name>words</v>`. A voice lasts until the next one, closed or not."""
    before, *parts = _VOICE.split(cue.text)
    for speaker, text in [("", before), *zip(parts[::2], parts[1::2], strict=True)]:
        if words := _plain(text):
            yield _Cue(cue.start, words, _plain(speaker or ""))


def _labelled(cues: list[_Cue]) -> list[_Cue]:
    """Zoom writes `Name: words` in most cues. Where few have a label, a colon is only speech."""
    cues = [replace(cue, text=words) for cue in cues if (words := _plain(cue.text))]
    labels = [_LABEL.match(cue.text) for cue in cues]
    counts = Counter(label[1].strip() for label in labels if label)
    everywhere = counts.total() == len(cues)
    speakers = {name for name, count in counts.items() if _is_a_name(name, sure=count > 1 or everywhere)}
    share = sum(counts[name] for name in speakers) / max(len(cues), 1)
    if share <= (1 / 4 if len(speakers) > 1 else 1 / 2):
        return cues
    return [
        _Cue(cue.start, cue.text[label.end() :], label[1].strip()) if label and label[1].strip() in speakers else cue
        for cue, label in zip(cues, labels, strict=True)
    ]


def _is_a_name(label: str, *, sure: bool) -> bool:
    """`sure` says that it is used as labels are, so that it may be in lower case or a telephone number."""
    words = re.findall(r"[^\W\d_][^\s,]*", _NOT_OF_THE_NAME.sub("", label.removeprefix(_PLAYED)))
    if words and all(map(_HEADING.fullmatch, words)):
        return False
    capitalised = bool(words) and not any(word[0].islower() for word in words)
    is_sentence = not capitalised and label[:1].isupper() and len(words) > 2
    return len(words) <= 8 and (capitalised or (sure and not is_sentence))


def _turns(cues: list[_Cue]) -> Iterator[_Cue]:
    """Joins one speaker's consecutive cues. A cue with no speaker is nobody's, unless it ends an open sentence."""
    group: list[_Cue] = []
    for cue in cues:
        goes_on = group and not cue.speaker and not re.search(r"[.!?…。！？]\W*$", group[-1].text)
        if group and cue.speaker != group[0].speaker and not goes_on:
            yield replace(group[0], text=" ".join(one.text for one in group))
            group = []
        group.append(cue)
    yield replace(group[0], text=" ".join(one.text for one in group))


def _started(name: str) -> datetime | None:
    """Cues have only offsets, so a meeting's date is in the file's name or nowhere."""
    found = _IN_THE_NAME.search(name)
    try:
        return datetime.fromisoformat("{}-{}-{}T{}:{}:{}".format(*found.groups("00"))) if found else None
    except ValueError:
        return None


READER = Reader("meeting", BUILT_IN_VERSION, "text", matches, read, priority=10, signature="")
