"""A change taken as a whole, since what leaves one place may arrive in another, or under another name."""

import re
from collections.abc import Sequence
from functools import cache, cached_property

from ...sources.git.pending import holding
from ...sources.git.repositories import Repository
from ...text.file_kinds import is_aside, is_code
from .change import FileChange, Piece
from .lines import Lines, spelling, words_in

_DECLARES = re.compile(
    r"\b(?:def|func|function|fn|class|const|let|var|val|type|struct|interface)\s+(?:\([^)]*\)\s*)?(\w+)"
    r"|^\s*(?:self\.|this\.)?(\w+)\s*(?::[^=\n]*)?=(?!=)",
    re.MULTILINE,
)


def is_product(path: str) -> bool:
    return is_code(path) and not is_aside(path)


class Whole:
    """Only the product's files count: a test or a doc may go on naming what the product has dropped."""

    def __init__(self, repository: Repository, base: str, files: Sequence[FileChange], complete: bool) -> None:
        self.complete = complete
        self._pieces = [piece for file in files if is_product(file.path) for piece in file.pieces]
        self.was_used = cache(lambda word: any(map(is_product, holding(repository, base, word))))

    @cached_property
    def went(self) -> Lines:
        return Lines(tuple(row for piece in self._pieces for row in piece.went.acting))

    @cached_property
    def came(self) -> Lines:
        return Lines(tuple(row for piece in self._pieces for row in piece.came.acting))

    @cached_property
    def renamed(self) -> dict[str, str]:
        """The new spelling of each name whose declaration changes in nothing else."""
        found: dict[str, str] = {}
        for piece in self._pieces:
            for old, new in zip(piece.went.acting, piece.came.acting, strict=False):
                declared = [[spelling(a or b) for a, b in _DECLARES.findall(row)][:1] for row in (old, new)]
                if all(declared) and declared[0] != declared[1]:
                    trial = found | {declared[0][0]: declared[1][0]}
                    found = trial if _spelt(old, trial) == _spelt(new, {}) else found
        return found

    def is_neutral(self, piece: Piece) -> bool:
        """Whether only comments, calls of a log, layout or names change."""
        return self._same(*("\n".join(side.acting) for side in piece.sides))

    def rewords(self, piece: Piece) -> bool:
        """Whether no more than those and messages change."""
        return self._same(*(side.code for side in piece.sides))

    def _same(self, old: str, new: str) -> bool:
        signs = [re.sub(r"[\w\s,;'\"`]", "", text) for text in (old, new)]
        return signs[0] == signs[1] and _spelt(new, {}) in (_spelt(old, {}), _spelt(old, self.renamed))


def _spelt(text: str, renamed: dict[str, str]) -> list[str]:
    return [renamed.get(word, word) for word in map(spelling, words_in(text))]
