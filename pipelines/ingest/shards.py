"""Reading and redacting in shards. On a cluster, several workers parse a large input, and each redacts its share."""

import heapq
import zlib
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from operator import itemgetter

from ...knowledge.conversation import Conversation, Skip
from ...knowledge.hashing import keyed
from ...sources import intake
from ..workers import WorkerPool
from .read import Reader, Reading, Result
from .remote import as_read_here

SHARD_BYTES = 8_000_000
# Every part parses the whole input, so more parts than workers, or than this, gain nothing.
_MOST_PARTS = 8
# A local worker hands back a whole input at once, so a larger one is parsed by the run, and redacted by all.
_LARGEST_FOR_A_WORKER = 30_000_000
# With so much to read, a worker does not hold the 200 MB of the data checks until they are due.
_WORTH_A_NEW_WORKER = 30_000_000


@dataclass(frozen=True)
class _Share:
    reading: Reading
    part: int
    parts: int

    def owns(self, item: Conversation | Skip | intake.Part) -> bool:
        if isinstance(item, Skip):  # a fault that may pass can strike one worker alone
            return item.retry or self.part == 0
        name = item.name if isinstance(item, intake.Part) else item.id
        return zlib.crc32(name.encode(errors="replace")) % self.parts == self.part


@dataclass(frozen=True)
class _Work:
    reader: Reader
    commits: Container[str]

    def __call__(self, share: _Share) -> Iterator[tuple[int, Result | None]]:
        """Each result with its position in the input. None, first of all, if this machine sees other content."""
        reading = share.reading
        try:
            same = keyed(self.reader.key, intake.content_hash(reading.source)) == reading.digest
        except Exception:
            same = False
        if same:
            yield from self.reader.numbered(reading, self.commits, share.owns)
        else:
            yield -1, None


def read_all(
    workers: WorkerPool, reader: Reader, readings: Sequence[Reading], commits: Container[str]
) -> Iterator[Iterator[Result]]:
    """Yields what each input holds, in the order in which one process would read it."""
    sizes = [_size(reading.source) for reading in readings]
    if sum(sizes) > _WORTH_A_NEW_WORKER:
        workers.close()
    if workers.cluster:
        most = min(workers.cluster.size(partial(workers.progress.warn, once=True)) or 1, _MOST_PARTS)
        counts = [min(size // SHARD_BYTES + 1, most) for size in sizes]
    else:
        # With one large input among small ones, a worker would gain nothing.
        worth = workers.size and sum(sizes) - max(sizes) >= 2 * SHARD_BYTES
        counts = [1 if worth and size <= _LARGEST_FOR_A_WORKER else 0 for size in sizes]
    shares = (_Share(r, part, parts) for r, parts in zip(readings, counts, strict=True) for part in range(parts))
    results = workers.map_shards(_Work(reader, commits), shares, remote=True, least=2, each=1)
    unseen = 0
    for reading, parts in zip(readings, counts, strict=True):
        merged = heapq.merge(*islice(results, parts), key=itemgetter(0))
        first = list(islice(merged, 1))
        if not parts or (first and first[0][1] is None):
            unseen += 1
            yield reader.read(reading, commits, workers.map_shards)
        elif workers.cluster:
            yield as_read_here(chain(first, merged), partial(reader.read, reading, commits), workers.progress)
        else:
            yield (found for _, found in chain(first, merged) if found is not None)
    next(results, None)  # lets it tidy up
    if unseen and workers.cluster:
        workers.progress.warn(f"The cluster sees {unseen} of the inputs changed or not at all, so they were read here.")


def _size(source: intake.Input) -> int:
    try:
        return source.path.stat().st_size if source.kind == "file" else 0
    except OSError:
        return 0
