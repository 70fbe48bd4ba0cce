"""Joins to one repository the logs that were held under its old name, or in a worktree that is named for a task."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from .evidence import SHORT, Evidence, History, Traces, weigh
from .held_in import Held, Place, place_of
from .model import Header, folded

_SHARED_COMMITS = 2  # that two folders must both show, of those that no repository which was read has


@dataclass(frozen=True, slots=True)
class Join:
    place: Place  # where the repository, or the logs that stand for it, are held
    reason: str


def strays(headers: Sequence[Header], held_in: Mapping[Place, Held], is_kept: Callable[[str], bool]) -> list[Place]:
    """Returns the folders of logs that no repository which was read accounts for, and that the user has not named."""
    read = {folded(held_in[place_of(h)].name) for h in headers if h.from_repository and h.repository}
    found = []
    for place in sorted({place_of(header) for header in headers if header.is_chat and header.cwd}, key=str):
        held = held_in.get(place)
        # A repository on this disk with an address of its own is known to be another one, even if it is a fork.
        if not (held and (folded(held.name) in read or is_kept(held.name) or (held.here and held.remote))):
            found.append(place)
    return found


def join_repositories(
    places: Sequence[Place],
    held_in: Mapping[Place, Held],
    traces: Mapping[Place, Traces],
    histories: Mapping[Place, History],
) -> dict[Place, Join]:
    """A folder joins the one repository for which the evidence suffices. If it does for two, it joins neither."""
    joins: dict[Place, Join] = {}
    undecided: dict[Place, dict[Place, Evidence]] = {}
    for place in places:
        held = held_in.get(place)
        weighed = {repo: weigh(traces[place], place[1] or "", history) for repo, history in histories.items()}
        # Files alone do not outweigh a repository on this disk.
        enough = [repo for repo, evidence in weighed.items() if evidence.suffices(bool(held and held.here))]
        best = [repo for repo in enough if weighed[repo].commits] or enough
        if len(best) == 1:
            where = f"its folder is a checkout of {held_in[best[0]].name}"
            joins[place] = Join(best[0], f"{where}, which has {weighed[best[0]]}")
        elif not best and held and not held.here:
            undecided[place] = weighed
    return joins | dict(_namesakes(undecided, joins, held_in))


def _namesakes(
    undecided: Mapping[Place, Mapping[Place, Evidence]], joins: Mapping[Place, Join], held_in: Mapping[Place, Held]
) -> Iterator[tuple[Place, Join]]:
    """Logs that show too little go with the others of their name, unless their files speak against it."""
    joined: dict[tuple[str, str | None], set[Place]] = defaultdict(set)
    for place, join in joins.items():
        if held := held_in.get(place):
            joined[folded(held.name), held.remote].add(join.place)
    for place, weighed in undecided.items():
        held = held_in[place]
        repositories = joined[folded(held.name), held.remote]
        for repo in repositories if len(repositories) == 1 else ():
            if weighed[repo].unknown <= weighed[repo].known:
                yield place, Join(repo, f"other logs show {held.name} to be a checkout of {held_in[repo].name}")


def join_logs(
    places: Sequence[Place],
    headers: Sequence[Header],
    held_in: Mapping[Place, Held],
    traces: Mapping[Place, Traces],
    joins: Mapping[Place, Join],
    histories: Mapping[Place, History],
) -> dict[Place, Join]:
    """Joins folders by the commits that git printed in both, which were never merged or whose repository was not read.

    The name that stands is one that is not free to join, else one with an address, else the one with the most logs.
    """
    read = {folded(held_in[place_of(h)].name): place_of(h) for h in headers if h.from_repository and h.repository}
    standing: dict[Place, set[str]] = {place: set() for place in read.values()}
    free, logs = set(places), Counter(place_of(header) for header in headers)
    groups: dict[str, list[Place]] = defaultdict(list)
    for place in sorted(traces, key=lambda place: (-logs[place], str(place))):
        own = joins[place].place if place in joins else place
        if (name := folded(held_in[own].name) if own in held_in else str(own)) in read:
            standing[read[name]].update(id[:SHORT] for id in traces[place].hashes)
        else:
            groups[name].append(place)

    def rank(group: list[Place]) -> tuple[bool, bool, bool, bool, int]:
        held = held_in.get(group[0])
        sure = (bool(held and held.here), bool(held and held.remote))
        return not free.issuperset(group), held is not None, *sure, sum(logs[place] for place in group)

    found: dict[Place, Join] = {}
    for group in sorted(groups.values(), key=rank, reverse=True):
        seen = {id[:SHORT] for place in group for id in traces[place].hashes}
        held = held_in.get(group[0])
        may_join = free.issuperset(group) and not (held and (held.remote or held.here))
        same = [place for place, own in standing.items() if may_join and len(seen & own) >= _SHARED_COMMITS]
        same = [place for place in same if place in read.values()] or same
        foreign = (
            weigh(traces[place], place[1] or "", history).against
            for repo, history in histories.items()
            for place in group
            if held_in[repo].name == held_in[same[0]].name
        )
        if len(same) == 1 and not any(foreign):
            shared = sorted(seen & standing[same[0]])
            commits = f"the commit {shared[0]} and {len(shared) - 1:,} more"
            found |= dict.fromkeys(
                group, Join(same[0], f"git printed {commits} both there and in {held_in[same[0]].name}")
            )
        elif held:
            standing[group[0]] = seen
    return found
