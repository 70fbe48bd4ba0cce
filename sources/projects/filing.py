"""Placing conversations by what is known of them: a move, `--project`, a rule, a repository, a folder, a parent."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from ...knowledge.conversation import JOINED, UNASSIGNED
from ...knowledge.settings import Settings
from .folder_names import names_a_project, without_export_words
from .held_in import Held, Place, place_of, repositories_held_in
from .joining import Join
from .model import Header, Placement, folded
from .rules import Rules, is_named


def file_conversations(
    headers: Sequence[Header], settings: Settings, joins: Mapping[Place, Join] | None = None
) -> dict[str, Placement]:
    """Those that are left out of the result are for inference to place."""
    rules, held_in, joins = Rules(settings.projects), repositories_held_in(headers), joins or {}
    renamed = _asked_repositories(headers, held_in)
    spellings = _spellings(headers, settings, held_in)
    standing = {folded(held.name) for place, held in held_in.items() if place not in joins}
    former = {folded(held_in[place].name): join for place, join in joins.items() if place in held_in}

    def is_mixed(name: str) -> bool:
        return any(is_named(name, rule) for rule in settings.mixed)

    @cache
    def by_place(place: Place, folder: str | None) -> Placement | None:
        held = held_in.get(place)
        if ruled := rules.by_place(place[1], folder, held):
            return ruled
        if held and is_mixed(held.name):
            held = None
        elif (join := joins.get(place)) and (found := by_place(join.place, None)):
            return Placement(found.project, "joined", f"{JOINED}{join.reason}")
        if held:
            project = renamed.get(folded(held.name)) or spellings[folded(held.name)]
            return Placement(project, "repository", f"it belongs to the repository {held.name}")
        if folder and not is_mixed(folder) and (project := _folder_project(folder, spellings)):
            join = None if folded(project) in standing else former.get(folded(project))
            if join and (found := by_place(join.place, None)):
                project = found.project
            return Placement(project, "folder", f"it was in the folder {folder}")
        return None

    placed = {}
    for header in headers:
        if header.moved_to:
            placed[header.id] = Placement(header.moved_to, "moved", "you moved it")
        elif header.asked_project:
            placed[header.id] = Placement(header.asked_project, "asked", "it was read with --project")
        elif found := rules.by_id(header) or rules.by_label(header) or by_place(place_of(header), header.folder):
            placed[header.id] = found
    return follow_parents(headers, placed, settings)


def follow_parents(
    headers: Sequence[Header], placed: Mapping[str, Placement], settings: Settings
) -> dict[str, Placement]:
    """A subagent goes where its parent went, unless it was itself singled out. A fork does so if nothing places it."""
    rules, by_id, result = Rules(settings.projects), {header.id: header for header in headers}, dict(placed)

    def follows(header: Header) -> bool:
        own = placed.get(header.id)
        return own is None or (header.subagent and own.basis != "moved" and not rules.by_id(header))

    for header in headers:
        line = [header]
        while follows(line[-1]) and (parent := by_id.get(line[-1].parent_id or "")) and parent not in line:
            line.append(parent)
        lead = next((placed[above.id] for above in reversed(line[1:]) if above.id in placed), None)
        own = placed.get(header.id)
        if lead and not (own and own.basis == "asked" and lead.basis != "moved"):
            result[header.id] = replace(lead, basis="parent", reason="it follows the conversation that started it")
    return result


def _folder_project(folder: str, spellings: Mapping[str, str]) -> str | None:
    known = spellings.get(folded(without_export_words(folder))) if _ends_like_an_export(folder) else None
    return known or spellings.get(folded(folder))


def _ends_like_an_export(folder: str) -> bool:
    return folded(folder).rstrip("0123456789").endswith(("chats", "export", "exports", "conversations", "transcripts"))


def _asked_repositories(headers: Sequence[Header], held_in: Mapping[Place, Held]) -> dict[str, str]:
    """A repository that was read with `--project` takes its later commits, and the logs held in it, along."""
    counts = Counter(
        (folded(held_in[place_of(header)].name), header.asked_project)
        for header in headers
        if header.from_repository and header.repository and header.asked_project
    )
    return dict(sorted(counts, key=lambda pair: (counts[pair], pair)))


def _spellings(headers: Sequence[Header], settings: Settings, held_in: Mapping[Place, Held]) -> dict[str, str]:
    """Every name that a project can have. Of two spellings, the one that the user typed is kept."""
    folders = {header.folder for header in headers if header.folder}
    names = [
        *settings.projects,
        *sorted({name for header in headers for name in (header.moved_to, header.asked_project) if name}),
        *(held.name for held in held_in.values()),
        *sorted(filter(names_a_project, folders)),
    ]
    return {folded(UNASSIGNED): UNASSIGNED} | {folded(name): name for name in reversed(names)}
