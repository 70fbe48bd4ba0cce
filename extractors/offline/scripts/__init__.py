"""The script library: commands that were run or proposed in a chat and are worth having again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ....knowledge.conversation import COMMIT, DOCUMENT, Conversation, Skip
from ....knowledge.hashing import digest
from ....knowledge.records import Candidate
from ....knowledge.store.scripts import Script
from ....text.errors import without_particulars
from ....text.passages import Passage
from ...citing import cite
from ...interface import Extraction
from .. import SCRIPTS, SCRIPTS_VERSION
from .commands import Command
from .finding import find_commands
from .places import Places
from .runbooks import Runbook, find_runbooks

_RUNBOOK_WORTH = 5
_STATEMENT_LENGTH = 600


def find_scripts(conversation: Conversation) -> tuple[list[Script], int]:
    """Every occurrence worth a thought, and the number of commands that are not. A repository has its own already."""
    if conversation.source in (COMMIT, DOCUMENT):
        return [], 0
    commands = find_commands(conversation)
    runbooks = find_runbooks(conversation, commands)
    scripts = [_runbook(conversation, runbook) for runbook in runbooks]
    others = [command for command in commands if not any(command in runbook.steps for runbook in runbooks)]
    singles = [_script(conversation, command) for command in others if command.topic]
    places = Places(conversation.cwd)
    return [_portable(script, places) for script in scripts + singles], len(others) - len(singles)


def _portable(script: Script, places: Places) -> Script:
    steps = tuple(
        replace(
            step,
            command=places.command(step.command, step.cwd, step.language),
            cwd=places.folder(step.cwd),
            purpose=step.purpose and places.prose(step.purpose),
            output=step.output and places.prose(step.output),
        )
        for step in script.steps
    )
    return replace(script, steps=steps, problem=script.problem and places.prose(script.problem))


def _title(conversation: Conversation, command: Command) -> str:
    gist = Places(conversation.cwd).prose(command.gist).replace("`", "").replace("git -C . ", "git ")
    return gist if len(gist) <= 70 else gist[:70].rsplit(" ", 1)[0] + " …"


def _script(conversation: Conversation, command: Command) -> Script:
    purpose = Places(conversation.cwd).prose(command.purpose or "") or f"Run `{_title(conversation, command)}`"
    return Script(
        conversation_id=conversation.id,
        anchor=conversation.turns[command.turn].anchor,
        passage=command.passage.index,
        span=(command.passage.start, command.passage.end),
        at=command.at,
        fold=command.fold,
        program=command.gist.partition(" ")[0].lower(),
        topic=command.topic.name if command.topic else "",
        purpose=" ".join(purpose.split()),
        # Many lines around a small core are an agent's scaffolding for one occasion.
        worth=(command.topic.worth if command.topic else 0) - min(1.5, max(0, len(command.calls) - 6) / 4),
        steps=(command.step,),
    )


def _runbook(conversation: Conversation, runbook: Runbook) -> Script:
    first = _script(conversation, runbook.steps[0])
    failed, title = runbook.steps[0].outcome == "error", _title(conversation, runbook.steps[0])
    cure = next((step for step in runbook.steps[failed:] if step.step.effect == "writes"), runbook.steps[-1])
    folds = (step.fold for step in runbook.steps)
    return replace(
        first,
        fold=digest(without_particulars(runbook.problem), cure.attempt) if runbook.problem else digest(*folds),
        program="runbook",
        topic="runbook",
        purpose=f"When `{title}` fails" if failed else _script(conversation, cure).purpose,
        worth=_RUNBOOK_WORTH,
        steps=tuple(step.step for step in runbook.steps),
        problem=runbook.problem,
    )


@dataclass(frozen=True)
class ScriptExtractor:
    """Makes candidates of the scripts already chosen for a library, since choosing needs the whole project."""

    scripts: Mapping[str, Sequence[Script]]  # by conversation
    name: str = SCRIPTS
    version: str = SCRIPTS_VERSION

    def extract(self, conversations: Sequence[Conversation]) -> Iterator[Extraction]:
        for conversation in conversations:
            scripts = self.scripts.get(conversation.id, ())
            candidates = tuple(self._candidate(conversation, script) for script in scripts if script.chosen)
            left = len(scripts) - len(candidates)
            skips = [Skip("command that repeats another or ranks too low for the library", conversation.id, left)]
            yield Extraction(conversation.id, candidates, skips=tuple(skips) if left else ())

    def _candidate(self, conversation: Conversation, script: Script) -> Candidate:
        turn = next(n for n, turn in enumerate(conversation.turns) if turn.anchor == script.anchor)
        citation = cite(conversation, turn, Passage(script.passage, *script.span, "prose", "", 0))
        commands = "; ".join(" ".join(step.command.split()) for step in script.steps)
        if len(commands) > _STATEMENT_LENGTH:
            commands = commands[:_STATEMENT_LENGTH].rsplit(" ", 1)[0] + " …"
        given = citation.role == "user" and any(step.command in conversation.turns[turn].text for step in script.steps)
        return Candidate(
            kind="script",
            status="accepted",
            by="user" if given or (citation.role == "user" and script.outcome == "proposed") else "assistant",
            statement=script.purpose if script.purpose.endswith(f"`{commands}`") else f"{script.purpose}: `{commands}`",
            extractor=self.name,
            confidence=0.9,
            evidence=(citation,),
        )
