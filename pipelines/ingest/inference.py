"""Gathers from the store what inference needs. A conversation's terms are worked out once for each version of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ...knowledge.conversation import CORRECTION, UNASSIGNED, Conversation
from ...knowledge.process import Share
from ...knowledge.settings import Settings
from ...knowledge.store import projects
from ...knowledge.store.conversations import load_in_shards
from ...knowledge.store.database import Database
from ...knowledge.store.working import Store
from ...sources.projects import terms
from ...sources.projects.inference import Mention, Profiles, Unfiled, infer
from ...sources.projects.model import Header, Placement, folded
from ...sources.projects.names import Name, known_names
from ..progress import Progress
from ..workers import SHARD_CHARACTERS


def place_unfiled(
    store: Store,
    settings: Settings,
    progress: Progress,
    headers: Sequence[Header],
    placed: Mapping[str, Placement],
    share: Share,
) -> dict[str, Placement]:
    """A placement for each conversation that has none. Call it within a transaction."""
    # Always, since an outdated row may hold a word that has since been redacted or forgotten.
    projects.drop_outdated_terms(store, terms.VERSION)
    unfiled = [header for header in headers if header.id not in placed]
    filed = [h for h in headers if h.id in placed and h.source != CORRECTION and placed[h.id].project != UNASSIGNED]
    can_infer = unfiled and (filed or settings.projects)
    # Where there are chats from the web, a later one will be unfiled, and its small run should not pay for them all.
    if can_infer or any(header.is_chat and not header.cwd for header in filed):
        _learn_terms(store, progress, [header.id for header in (*filed, *unfiled)], share)
    if not can_infer:
        return {h.id: Placement(UNASSIGNED, "none", "no project is known yet") for h in unfiled}

    found = projects.load_terms(store)
    wanted = frozenset(term for header in unfiled for term in found[header.id])
    profiles, aliases = Profiles(only=wanted), {(name, name) for name in settings.projects}
    for header in filed:
        project = placed[header.id].project
        profiles.add(project, list(found[header.id]), chat=header.is_chat)
        named = header.from_repository or placed[header.id].basis == "joined"
        aliases |= {(project, project), (project, (named and header.repository) or project)}
    mentions = _mentions(store, [header.id for header in unfiled], known_names(aliases, settings))
    inferred = infer([Unfiled(h.id, found[h.id], mentions[h.id]) for h in unfiled], profiles)
    return inferred | _by_chatgpt_project(headers, {**placed, **inferred})


def _learn_terms(store: Store, progress: Progress, ids: Sequence[str], share: Share) -> None:
    if missing := sorted(set(ids) - projects.with_terms(store)):
        learnt: dict[str, terms.Terms] = {}
        with progress.task("Learning each project's terms", len(missing)) as advance:
            for found in map(dict, share(_terms_of, load_in_shards(store, missing, 4 * SHARD_CHARACTERS))):
                learnt |= found
                advance(len(found))
        projects.save_terms(store, learnt, terms.VERSION)


def _terms_of(conversations: Sequence[Conversation]) -> Iterable[tuple[str, terms.Terms]]:
    return zip((conversation.id for conversation in conversations), terms.terms_of(conversations), strict=True)


def _mentions(database: Database, ids: Sequence[str], names: Mapping[str, Name]) -> dict[str, list[Mention]]:
    """Only a title, a channel's name and the person's own messages count: an assistant may bring up any name."""
    mentions: dict[str, list[Mention]] = defaultdict(list)
    if not names:
        return mentions
    longest_first = sorted((name.pattern for name in names.values()), key=lambda pattern: (-len(pattern), pattern))
    pattern = rf"(?:^|[^\pL\pN])({'|'.join(longest_first)})(?:$|[^\pL\pN])"
    for id, written, prominent in projects.mentions(database, ids, pattern):
        if name := names.get(folded(written)):
            mentions[id].append(Mention(name, prominent))
    return mentions


def _by_chatgpt_project(headers: Sequence[Header], placed: Mapping[str, Placement]) -> dict[str, Placement]:
    """The user put these chats together, so those left over join the rest, if the rest agree."""
    members: dict[str, list[str]] = defaultdict(list)
    for header in headers:
        if header.collection and header.collection.startswith("g-p-"):
            members[header.collection].append(header.id)
    joined = {}
    for ids in members.values():
        owners = Counter(placed[id].project for id in ids if placed[id].project != UNASSIGNED)
        # One inference among many chats is too little to carry them all.
        sure = any(placed[id].basis not in ("inferred", "none") for id in ids) or 3 * owners.total() >= len(ids)
        if len(owners) == 1 and sure:
            reason = "inferred: the other chats of its ChatGPT project are here"
            placement = Placement(next(iter(owners)), "inferred", reason)
            joined |= {id: placement for id in ids if placed[id].basis == "none"}
    return joined
