"""What the agent programs share. Each signs in by itself: onrecord never reads, copies or moves its credentials."""

import os
from abc import abstractmethod
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

from ....knowledge.errors import OnrecordError, describe
from ....knowledge.settings.section import Location, Section
from ...provider import Offer, Price, Provider, Reply, Request, UsageLimitError
from . import process
from .process import Output

# With no text it counts as malformed, so a chat that keeps provoking it is set aside and holds up no other.
TOOL_CALL = Reply("complete", cause="answers that tried to use a tool")
# These would bill an API key, log the prompt, or tie the program to the session of an agent that runs onrecord.
_WITHHELD = ("ANTHROPIC_", "CLAUDE", "OPENAI_", "CODEX_", "OTEL_", "RUST_LOG", "DEBUG")
_folder = partial(TemporaryDirectory, prefix="onrecord-", ignore_cleanup_errors=True)


class ProgramSettings(Section):
    program: Location | None = None  # none: it is looked for on PATH


class Program(Provider):
    name: ClassVar[str]  # of the program and of the provider
    title: ClassVar[str]
    vendor: ClassVar[str]
    package: ClassVar[str]  # on npm
    sign_in: ClassVar[str]  # the command that does it
    caveat: ClassVar[str]  # ends the notice
    passed_on: ClassVar[tuple[str, ...]]  # variables that it needs to sign in or connect, of those that are withheld
    default_limits: ClassVar = {"max_requests": 100, "concurrency": 2, "timeout": 600, "attempts": 3}

    @abstractmethod
    def arguments(self, request: Request, files: Path) -> list[str]:
        """Returns the arguments for a request, none of which holds its text. It may write into the folder `files`."""

    def variables(self) -> dict[str, str]:
        return {
            key: value for key, value in os.environ.items() if key in self.passed_on or not key.startswith(_WITHHELD)
        }

    def price(self) -> Price:
        return Price(self.settings.model)

    def offer(self) -> Offer:
        missing = (
            f"The {self.name} extractor needs {self.title}. Install it and sign in, or set `program` under "
            f"[llm.{self.name}] in onrecord.toml to its full path."
        )
        notice = (
            f"onrecord starts your own {self.title} for each request, which sends redacted text to {self.vendor}. That "
            f"spends the plan or account that it is signed in to, and {self.vendor}'s terms and your account's "
            f"settings for training apply. {self.caveat}"
        )
        return Offer("" if self._find() else missing, "plan", notice)

    def connect(self) -> None:
        super().connect()
        self.program = str(self._find())

    def run(self, request: Request, text: str, *more: str, **variables: str) -> Output:
        """Runs the program on a request, with `text` on stdin."""
        with _folder() as files:
            return self.start([*self.arguments(request, Path(files)), *more], text, **variables)

    def start(self, arguments: list[str], text: str = "", **variables: str) -> Output:
        """Runs the program in an empty folder of its own."""
        command, variables = [self.program, *arguments], self.variables() | variables
        with _folder() as empty:
            try:
                output = process.run(command, text, Path(empty), variables, self.limits.timeout)
            except OSError as error:
                raise OnrecordError(f"Cannot start {self.program}: {describe(error)}.") from None
        if not output.events and any(word in output.errors for word in ("unknown option", "unexpected argument")):
            raise OnrecordError(f"This {self.title} lacks an option that keeps it safe to use. Update it.")
        return output

    def limit_reached(self, until: str = "") -> UsageLimitError:
        return UsageLimitError(f"{self.title} has reached your plan's usage limit{until}. A later run goes on.")

    def signed_out(self) -> OnrecordError:
        return OnrecordError(f"{self.title} is not signed in. Run `{self.sign_in}`; API key variables are not used.")

    def no_model(self) -> OnrecordError:
        model = self.settings.model
        return OnrecordError(f"{self.title} has no model {model} for you. Set `model` under [llm.{self.name}].")

    def unsafe(self) -> OnrecordError:
        return OnrecordError(
            f"This {self.title} offers its model tools that onrecord cannot switch off, so it is not used on chat "
            "text. Update both programs, or choose another extractor."
        )

    def _find(self) -> Path | None:
        return process.find(self.name, self.package, self.settings.program)
