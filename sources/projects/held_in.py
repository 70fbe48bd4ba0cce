"""One name for each repository, although its logs come from other machines, clones, worktrees and subfolders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..git.remotes import Remote
from ..git.repositories import enclosing_repository, own_parts
from .model import Header, folded, path_key

Place = tuple[str | None, str | None, str | None]  # what a reader said: the repository, the folder, the remote


@dataclass(frozen=True, slots=True)
class Held:
    name: str
    remote: str | None  # a `Remote.key`
    here: bool = False  # the repository is on this machine, so its name is no guess


def place_of(header: Header) -> Place:
    return header.repository, header.cwd, header.remote


def repositories_held_in(headers: Sequence[Header]) -> dict[Place, Held]:
    counts = Counter(place_of(header) for header in headers if header.repository)
    read = {place_of(header) for header in headers if header.from_repository}
    # Claude Code writes HEAD as the branch of a folder that is no repository.
    on_a_branch = {place_of(header) for header in headers if header.branch not in (None, "", "HEAD")}
    places = sorted(counts, key=lambda place: (place not in read, -counts[place], str(place)))
    held = {place: _as_told(place) for place in places}

    tops: dict[str, Held] = {}
    for place in sorted(places, key=lambda place: held[place].remote is None):
        if place[1] and (place in read or place in on_a_branch or held[place].remote):
            tops.setdefault(path_key(place[1]), held[place])
    by_name = {folded(held[place].name): held[place] for place in reversed(places) if place in read}
    for place in places:
        if place[1] and place not in read and not (held[place].here or held[place].remote):
            held[place] = _by_name(place[1], _above(place[1], tops) or held[place], by_name)

    names: dict[str, str] = {}
    for place in places:
        found = held[place]
        if found.remote:
            held[place] = Held(names.setdefault(found.remote, found.name), found.remote, found.here)
    return held


def _as_told(place: Place) -> Held:
    name, cwd, address = place
    repository = enclosing_repository(cwd) if cwd else None
    remote = (Remote.parse(address) if address else None) or (repository.remote if repository else None)
    return Held(name or "", remote.key if remote else None, repository is not None)


def _above(cwd: str, tops: dict[str, Held]) -> Held | None:
    """The nearest folder at or above `cwd` whose remote is known, else the highest that is known to be under git."""
    key = path_key(cwd)
    above = [tops[key[: n + 1]] for n, sign in enumerate(key) if sign == "/" and key[: n + 1] in tops]
    return next((top for top in reversed(above) if top.remote), next(iter(above), None))


def _by_name(cwd: str, found: Held, read: dict[str, Held]) -> Held:
    """A path from another machine may pass through a folder named like a repository that was read here."""
    if found.remote:
        return found
    names = (folded(part) for part in (found.name, *reversed(own_parts(cwd))))
    return next((Held(read[name].name, read[name].remote) for name in names if name in read), found)
