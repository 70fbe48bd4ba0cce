"""The front page: the projects, or what holds in one."""

import heapq
from collections import Counter

from starlette.responses import Response

from ....knowledge.attribution import changed_at
from ....knowledge.conversation import UNASSIGNED
from ....knowledge.records import OTHER, Record
from ....knowledge.store.artefacts import distinct
from ....pipelines.publish.files import project_folders
from ....renderers import selection
from ....search.browsing import chats, files
from ....search.browsing.records import page_of
from ..visit import Visit

_TOPICS, _OF_A_TOPIC, _ASIDE = 24, 3, 6


def overview(visit: Visit) -> Response:
    return _project(visit, visit.project) if visit.project else _projects(visit)


def current(visit: Visit) -> Response:
    if not visit.project:
        return _projects(visit)
    return visit.page("current.html", "home", text=page_of(visit.catalog, visit.project).text)


def _projects(visit: Visit) -> Response:
    spoken = Counter(row["project"] for row in chats.chats(visit.catalog))
    latest = {row["project"]: row["at"] for row in reversed(chats.headers(visit.catalog).values()) if row["at"]}
    lost = Counter(file.project for file in distinct(file for file in files.all_files(visit.catalog) if file.lost))
    rows = []
    for name in sorted(visit.catalog.projects, key=lambda n: (n != UNASSIGNED, latest.get(n, "")), reverse=True):
        standing = visit.desk.standing(visit.catalog, name)
        figures = {
            "holds": sum(record.holds and record.kind != "script" for record in standing.records),
            "open": sum(record.status == "open" for record in standing.records),
            "first": selection.ranked(r for r in standing.records if r.holds and r.kind != "script")[:2],
        }
        rows.append({"name": name, "chats": spoken[name], "lost": lost[name], "latest": latest.get(name)} | figures)
    return visit.page("projects.html", "home", rows=rows, unassigned=spoken[UNASSIGNED])


def _project(visit: Visit, name: str) -> Response:
    records, shown = [r for r in visit.standing.records if r.kind != "script"], visit.desk.shown(visit.catalog, name)
    holds = sorted(selection.ranked(record for record in records if record.holds), key=lambda r: r.id not in shown)

    def first(own: list[Record]) -> list[Record]:
        return [record for n, record in enumerate(own) if n < _OF_A_TOPIC or record.id in shown]

    topics = [(topic or OTHER, first(own), len(own)) for topic, own in selection.by_topic(holds).items()]
    waiting = selection.ranked(record for record in records if record.status == "open")
    return visit.page(
        "home.html",
        "home",
        topics=[topic for n, topic in enumerate(topics) if n < _TOPICS or topic[1][0].id in shown],
        more_topics=[topic for topic in topics[_TOPICS:] if topic[1][0].id not in shown],
        holds=len(holds),
        shown=shown,
        confirmed=sum(record.reviewed for record in shown.values()),
        lately=heapq.nlargest(_ASIDE, (r for r in records if r.status not in ("proposed", "open")), key=changed_at),
        waiting=waiting[:_ASIDE],
        open=len(waiting),
        ruled_out=[record for record in shown.values() if not record.current],
        folder=project_folders(visit.desk.home).get(name),
    )
