"""Looks for saved copies of a project's artefacts, reading as few of the repository's files as it can."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...extractors.artefacts.matching import MOVED, Shelf, Sieve, Sought, phrases
from ...knowledge.hashing import content_digest, keyed
from ...knowledge.store.artefacts import Basis
from ...sources.git import contents
from ...sources.git.contents import File


@dataclass(frozen=True, slots=True)
class Copy:
    file: File
    basis: Basis
    likeness: float | None


def file_key(key: bytes, file: File) -> str:
    return keyed(key, "file", file.path, file.version, length=20)


class Search:
    """`digests` are those of the files that earlier runs read, by `file_key`."""

    def __init__(self, key: bytes, files: Sequence[File], digests: Mapping[str, str]) -> None:
        self.key = key
        self.shelf = Shelf(files)
        self.order = {file: n for n, file in enumerate(files)}
        self.files = {file_key(key, file): file for file in files}
        self.digests = {self.files[name]: digest for name, digest in digests.items() if name in self.files}
        self.read_before = frozenset(self.digests)
        self.files_read = 0
        self.copies: dict[Sought, Copy] = {}
        self.searched: set[Sought] = set()

    def resume(self, sought: Sought, copy: Copy | None) -> None:
        """Starts from an earlier run's result, which only a file that is new since then can better."""
        self.searched.add(sought)
        if copy:
            self.copies[sought] = copy

    def find(self, anywhere: Sequence[Sought], by_name: Sequence[Sought]) -> dict[Sought, Copy]:
        """`anywhere` are looked for under any name, `by_name` only under their own."""
        for sought in (*anywhere, *by_name):
            if sought.artefact.content is None:
                for file in self.shelf.namesakes(sought):
                    if sought.names(file.path):
                        self._offer(sought, Copy(file, "name", None))
        anywhere = [sought for sought in anywhere if sought.artefact.content is not None]
        shown = [*anywhere, *(sought for sought in by_name if sought.artefact.content is not None)]
        self._by_content([s for s in shown if not self._committed(s)], self.shelf.exact_namesakes)
        self._by_content([s for s in anywhere if not self._committed(s)], self.shelf.same_size)
        self._by_likeness([s for s in shown if not self._exact(s)], self.shelf.namesakes)
        self._by_likeness([s for s in anywhere if not self._alike(s)], self.shelf.lookalikes)
        return self._without_siblings()

    def _without_siblings(self) -> dict[Sought, Copy]:
        """Of two files that are alike in content or in name, saving one does not save the other."""

        def guessed(sought: Sought, copy: Copy) -> bool:
            if copy.basis == "name":
                return sought.place == "project" and sought.path != copy.file.path
            return copy.basis == "similarity" and copy.likeness != 1 and not sought.same_name(copy.file.path)

        owners = {copy.file.path: sought for sought, copy in self.copies.items() if not guessed(sought, copy)}

        def taken(sought: Sought, copy: Copy) -> bool:
            return guessed(sought, copy) and owners.get(copy.file.path, sought).path != sought.path

        return {sought: copy for sought, copy in self.copies.items() if not taken(sought, copy)}

    def _by_content(self, wanted: Sequence[Sought], narrow: Callable[[Sought], list[File]]) -> None:
        files = {file for sought in wanted for file in narrow(sought)}
        for _ in self._read(files - self.digests.keys()):
            pass
        by_digest: dict[str | None, list[Sought]] = {}
        for sought in wanted:
            by_digest.setdefault(sought.artefact.digest, []).append(sought)
        for file in files:
            for sought in by_digest.get(self.digests.get(file, ""), ()):
                self._offer(sought, Copy(file, "content", 1.0))

    def _by_likeness(self, wanted: Sequence[Sought], narrow: Callable[[Sought], list[File]]) -> None:
        files: set[File] = set()
        for sought in wanted:
            found = set(narrow(sought))
            files |= found - self.read_before if sought in self.searched else found
        if not files:
            return
        sieve = Sieve(wanted)
        for file, text in self._read(files):
            other, digest = phrases(text), self.digests[file]
            for sought in sieve.suspects(file.path, digest, other):
                if verdict := sought.judge(file.path, digest, other):
                    self._offer(sought, Copy(file, *verdict))

    def _read(self, files: Iterable[File]) -> Iterator[tuple[File, str]]:
        for file, text in contents.read(sorted(files, key=self.order.__getitem__)):
            self.files_read += 1
            self.digests[file] = "" if text is None else content_digest(self.key, text)
            if text is not None:
                yield file, text

    def _offer(self, sought: Sought, copy: Copy) -> None:
        def rank(copy: Copy) -> tuple[object, ...]:
            file, exact = copy.file, copy.basis == "content"
            likeness = (copy.likeness or 0) + 0.2 * sought.names(file.path)
            committed = file.commit is not None
            return exact, exact and committed, likeness, copy.basis == "earlier", committed, -self.order[file]

        self.copies[sought] = max(self.copies.get(sought, copy), copy, key=rank)

    def _exact(self, sought: Sought) -> bool:
        return sought in self.copies and self.copies[sought].basis == "content"

    def _committed(self, sought: Sought) -> bool:
        return self._exact(sought) and self.copies[sought].file.commit is not None

    def _alike(self, sought: Sought) -> bool:
        return sought in self.copies and (self.copies[sought].likeness or 0) >= MOVED
