"""What is indexed: for each corpus, the SQL that gives its texts, and how a text divides into prose and the rest."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from operator import itemgetter
from typing import Literal

from ...knowledge.store.database import Database, among
from ...text import echo, passages
from ...text.passages import Passage

Corpus = Literal["turns", "records"]
CORPORA: tuple[Corpus, ...] = ("turns", "records")
Text = tuple[str, str, str]  # digest, text and support

PROSE = ("prose", "heading", "table", "quoted")

_CHUNK = 600
_BATCH_CHARACTERS = 4_000_000

_CLAIM = "concat_ws(' ', statement, rationale)"
_PARTS = """{"options": ["TEXT"], "evidence": [{"quote": "TEXT", "title": "TEXT"}], "entities": [{"name": "TEXT"}],
    "paths": ["TEXT"], "sha": "TEXT"}"""
# The list of one gives the parsed body a name, so that it is parsed once.
_SUPPORT = f"""list_transform([from_json(body, '{_PARTS}')], lambda b: coalesce(array_to_string(flatten([
    b.options, [e.quote FOR e IN b.evidence], [e.name FOR e IN b.entities], b.paths, [b.evidence[1].title, b.sha]
]), chr(10)), ''))[1]"""
_DIGEST = "md5({} || chr(10) || {})"
RECORD_DIGEST = _DIGEST.format(_CLAIM, _SUPPORT)
TITLE_DIGEST = "md5(title)"

# Each gives `digest`, `text`, `support` and `place`. A title is a text of its own, found as its chat's first turn.
TEXTS: dict[Corpus, str] = {
    "turns": f"""SELECT digest, text, '' AS support, rowid AS place FROM turns
                 UNION ALL SELECT {TITLE_DIGEST}, title, '', -1 FROM conversations""",
    "records": f"""WITH own AS MATERIALIZED (SELECT {_CLAIM} AS text, {_SUPPORT} AS support FROM records)
                   SELECT {_DIGEST.format("text", "support")} AS digest, text, support, 0 AS place FROM own""",
}


@dataclass(frozen=True, slots=True)
class Document:
    digest: str
    chunks: tuple[str, ...]  # the prose, in stretches that are each embedded
    other: str  # found by its words only


def searchable(text: str) -> Iterator[Passage]:
    """A turn's passages without onrecord's own output, which may also lie inside tool output or an attachment."""
    for passage in passages.split(text):
        if passage.kind != "echo":
            own = passage.text.partition(echo.ANSWER)[0].partition(echo.PAGE_START)[0]
            yield passage if own == passage.text else replace(passage, text=own, end=passage.start + len(own))


def read(database: Database, corpus: Corpus, digests: list[str]) -> Iterator[list[Document]]:
    return ([divided(corpus, text) for text in batch] for batch in texts(database, corpus, digests))


def divided(corpus: Corpus, text: Text) -> Document:
    digest, own, support = text
    return _turn(digest, own) if corpus == "turns" else Document(digest, (own,), support)


def texts(
    database: Database, corpus: Corpus, digests: list[str], characters: int = _BATCH_CHARACTERS
) -> Iterator[list[Text]]:
    """Those with these digests, in batches that fit in memory."""
    if not digests:
        return
    condition, parameters = among("digest", digests)
    sizes = database.tuples(
        f"""SELECT digest, min(place), max(strlen(text)) FROM ({TEXTS[corpus]})
            WHERE {condition} GROUP BY 1 ORDER BY 2, 1""",
        parameters,
    )
    numbers = (total // characters for total in accumulate(size + 200 for *_, size in sizes))
    for _, numbered in groupby(zip(numbers, sizes, strict=True), itemgetter(0)):
        batch = [row for _, row in numbered]
        condition, parameters = among("digest", [digest for digest, *_ in batch])
        sql = f"SELECT digest, any_value(text), any_value(support) FROM ({TEXTS[corpus]}) WHERE {condition}"
        # Batches follow the table's own order, so that each reads only its own stretch of it.
        stretch = f"place BETWEEN {batch[0][1]} AND {batch[-1][1]}"
        rows = database.tuples(f"{sql} AND {stretch} GROUP BY 1 ORDER BY 1", parameters)
        if len(rows) < len(batch):  # a checkpoint has closed up deleted rows since, and so moved the others
            rows = database.tuples(f"{sql} GROUP BY 1 ORDER BY 1", parameters)
        yield rows


def _turn(digest: str, text: str) -> Document:
    chunks, other = [""], []
    for passage in searchable(text):
        if passage.kind not in PROSE:
            other.append(passage.text)
        elif len(chunks[-1]) < _CHUNK:
            chunks[-1] += f" {passage.text}"
        else:
            chunks.append(passage.text)
    return Document(digest, tuple(chunk.strip() for chunk in chunks if chunk), "\n".join(other))
