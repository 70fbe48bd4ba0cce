"""What a killed or failed job left undone, which the next one sees to before its own work."""

from ..knowledge.files import remove_partials
from ..knowledge.store import snapshot
from .forget import unfinished
from .publish.files import load_register
from .review.files import all_files
from .session import Session
from .stages import reports


def clear_up(session: Session) -> None:
    home = session.home
    pages = [written.folder for written in load_register(home)]
    others = [path.parent for path in (*(file.path for file in all_files(home)), *reports(session).paths())]
    for folder in {*pages, *others} - {home.path}:
        remove_partials(folder)
    if snapshot.mend(session.store, home):
        session.progress.warn("The snapshot was damaged. The store is sound, so a new one is made from it.")
    if unfinished.exists(home):
        from .forget.request import finish_cut_off

        finish_cut_off(session)
