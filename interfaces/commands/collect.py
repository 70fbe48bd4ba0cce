"""`onrecord collect`."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from ...extractors.offline.hosts import gist
from ...knowledge.errors import OnrecordError, UsageError
from ...knowledge.home import Home
from ...knowledge.store.projects import load_assignments
from ...knowledge.store.snapshot import read_snapshot
from ...pipelines import stages
from ...pipelines.collect import approvals, library, outputs
from ...pipelines.collect.approvals import Standing
from ...pipelines.collect.library import Entry
from ...pipelines.collect.ssh import Ssh, UnreachableError
from ...pipelines.publish.files import load_register
from ...pipelines.session import Session, open_session
from ...renderers.page import count
from ...text.controls import printable
from ..console import Terminal, say
from ..options import command_for, open_home


def collect(
    host: Annotated[str, typer.Argument(metavar="HOST", help="The NAME of a [hosts.NAME] in onrecord.toml.")],
    apply: Annotated[bool, typer.Option("--apply", help="Connect, run the scripts and store their output.")] = False,
    script: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this approved script.")] = None,
    approve: Annotated[
        str | None, typer.Option(metavar="ID", help="Show a script, and ask at the terminal whether it may run there.")
    ] = None,
    withdraw: Annotated[str | None, typer.Option(metavar="ID", help="Take an approval back.")] = None,
) -> None:
    if sum(map(bool, (apply or script, approve, withdraw))) > 1:
        raise typer.BadParameter("approve, withdraw and run in separate commands")
    home = open_home()
    if withdraw:  # even for a host that is no longer set up
        home.require_store()
        approvals.withdraw(home, host, withdraw)
        say(f"{withdraw} may no longer run on {host}. What it printed stays on record.")
        return
    if host not in home.settings.hosts:
        known = f" It has {', '.join(home.settings.hosts)}." if home.settings.hosts else ""
        raise UsageError(f"That host is not set up. Give it a table [hosts.NAME] in {home.settings_file}.{known}")
    home.require_store()
    ssh = Ssh(host, home.settings.hosts[host])
    if approve:
        _approve(home, ssh, approve)
    elif apply:
        _apply(home, ssh, script or ())
    else:
        _dry_run(home, ssh, script or ())


def _shown(text: str) -> list[str]:
    """Returns a script's lines, with an escape for each character that could pass for another or for none."""
    lines = text.split("\n")
    return ["    | " + "".join(c if " " <= c <= "~" else f"<U+{ord(c):04X}>" for c in line) for line in lines]


def _approve(home: Home, ssh: Ssh, id: str) -> None:
    with read_snapshot(home) as snapshot:
        entry = library.runnable(snapshot, id)
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        raise UsageError("A person must approve a script, so give this command yourself, at a terminal.")
    lines = [f"To run on {ssh.name} ({printable(ssh.target)}):", "", *_shown(entry.text), ""]
    if others := [host for host in entry.script.hosts if host != ssh.name]:
        lines.append(f"The chat had it for {printable(', '.join(others))}.")
    lines.append("Its output will be stored and put on a page. Redaction can miss a secret that nothing labels.")
    print("\n".join(lines), file=sys.stderr)
    if typer.prompt(f"Type {ssh.name} to approve it", "", show_default=False, err=True).strip() != ssh.name:
        raise OnrecordError(f"{id} was not approved.")
    approvals.approve(home, ssh, entry)
    say(f"{id} may now run on {ssh.name}. `{command_for(home)} collect {ssh.name} --apply` runs it.")


def _chosen(home: Home, ssh: Ssh, entries: Sequence[Entry], ids: Sequence[str]) -> list[Standing]:
    standings = approvals.standings(home, ssh, entries)
    if missing := sorted({*ids} - {standing.approval.script for standing in standings}):
        raise UsageError(f"{missing[0]} is not approved for {ssh.name}. Start with --approve {missing[0]}.")
    return [standing for standing in standings if not ids or standing.approval.script in ids]


def _dry_run(home: Home, ssh: Ssh, ids: Sequence[str]) -> None:
    with read_snapshot(home) as snapshot:
        entries = library.entries(snapshot)
    standings = _chosen(home, ssh, entries, ids)
    say(f"{ssh.name} -> {ssh.target}")
    for approval, entry, lapse in standings:
        say(f"  {'lapsed' if lapse else 'would run'}  {approval.script}  approved on {approval.day}")
        say(*(_shown(entry.text) if entry else []), *([f"    It will not run: {lapse}."] if lapse else []))
    taken = {standing.entry.text for standing in standings if standing.entry}
    others = [entry for entry in entries if entry.id and entry.text not in taken and not ids]
    for entry in (entry for entry in others if not entry.refusal):
        hosts = "".join(f", for {host}" for host in entry.script.hosts)
        say(f"  not approved  {entry.id}  from {entry.project}{hosts}", *_shown(entry.text))
    for refusal, number in Counter(entry.refusal for entry in others if entry.refusal).items():
        say(f"  {count(number, 'script')} of the library cannot be approved: {refusal}")
    if not (standings or others):
        say("  The library has no script yet. It is made of the commands in your chats and agents' logs.")
    say("", "This was a dry run, and no connection was made. --approve ID approves a script, and --apply runs them.")


def _apply(home: Home, ssh: Ssh, ids: Sequence[str]) -> None:
    with open_session(home, Terminal()) as session:
        progress, stored = session.progress, set[str]()
        session.redactor.check()
        if not (standings := _chosen(home, ssh, library.entries(session.store), ids)):
            raise OnrecordError(f"No script is approved for {ssh.name}. Without --apply, this lists those that can be.")
        for approval, entry, lapse in standings:
            if lapse or not entry:
                progress.fail(f"{approval.script} was not run: {lapse}.")
                continue
            id = outputs.id_of(session.redactor, ssh, entry)
            if session.redactor.forgotten.has_id(home.key, id):
                progress.warn(
                    f"{approval.script} was not run, since you had its output forgotten. Withdraw it, or let it back "
                    f"in with `{command_for(home)} forget --undo` and what you gave to `forget`."
                )
                continue
            try:
                with progress.task(f"Running {approval.script} on {ssh.name}"):
                    result = outputs.collect(session.store, session.redactor, ssh, entry)
            except UnreachableError as error:
                progress.fail(str(error))
                break
            except OnrecordError as error:
                progress.fail(f"{approval.script} gave no fact, so any earlier one stands: {str(error).rstrip('.')}.")
            else:
                say(f"{approval.script}  {gist(entry.text)}", f"    {result}")
                stored.add(id)
        if stored:
            stages.refresh(session)
            say(*(f"See {page}" for page in _pages(session, stored)))
    if progress.failed:
        raise typer.Exit(1)


def _pages(session: Session, ids: set[str]) -> list[Path]:
    """Returns the pages that cite these conversations, where they were written last."""
    projects = {project for id, (project, _) in load_assignments(session.store).items() if id in ids}
    last = {written.project: written for written in load_register(session.home) if written.project in projects}
    return [one.folder / name for one in last.values() for name in one.files if name.startswith("LEGACY.")]
