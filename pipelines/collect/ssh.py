"""Runs one script on a host through the system's `ssh`, within a time limit and an output cap."""

import io
import os
import re
import secrets
import shlex
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...knowledge import programs
from ...knowledge.errors import OnrecordError
from ...knowledge.settings.hosts import HostSettings

# On the command line, they outrank ssh's own settings.
_OPTIONS = (
    "BatchMode=yes", "StrictHostKeyChecking=yes", "NoHostAuthenticationForLocalhost=no", "UpdateHostKeys=no",
    "ForwardAgent=no", "ForwardX11=no", "ClearAllForwardings=yes", "Tunnel=no", "GSSAPIDelegateCredentials=no",
    "ControlPath=none", "PermitLocalCommand=no", "RemoteCommand=none", "RequestTTY=no", "LogLevel=ERROR",
)  # fmt: skip
# It goes to `sh` on standard input, so the login shell may be any. sshd ends nothing when a connection closes, so one
# watcher does that, and another when the network hides the close. `-$$` names no group unless sshd made one for us.
# The marks set the script's output apart from what a login prints, and show that the script came to its end.
# Under sshd, a bash that takes itself for the outermost shell would run ~/.bashrc again, hence SHLVL.
_WRAPPER = """{{ exec 3<&0
(trap '' TERM; cat <&3; kill `pgrep -s $$`; kill -9 -$$) >/dev/null 2>&1 &
(sleep {limit}; kill -9 -$$) >/dev/null 2>&1 &
shell=sh; (bash -c :) >/dev/null 2>&1 && shell=bash
echo {mark}; echo {mark} >&2
SHLVL=2 GIT_OPTIONAL_LOCKS=0 $shell -c {script} </dev/null 3<&-
echo {mark} $?; exit 0; }}
"""
_LOGIN_BYTES = 16_384  # room for what a login prints
_GRACE = 5  # seconds
# By what ssh printed. The first that fits counts.
_CAUSES = {
    rb"has changed|REVOKED": (
        "its host key has CHANGED or was revoked. Somebody may be posing as it, so have its administrator confirm the "
        "new key before you mend known_hosts"
    ),
    rb"Host key verification failed": (
        "its host key is not known. Connect once with ssh yourself, and check the fingerprint that it shows"
    ),
    rb"Permission denied|Too many authentication": (
        "it refused the login. No password is asked for, so load a key into ssh-agent or name one in ssh's settings"
    ),
    rb"Could not resolve": "its address could not be found",
    rb"Connection refused|timed out|No route|unreachable": "it cannot be reached at that address and port",
    rb"Unable to negotiate": "it offers only algorithms that your ssh has turned off. Allow one in ssh's settings",
}


class Printed(NamedTuple):
    """All that a script printed, unredacted."""

    status: int
    out: bytes
    errors: bytes


class UnreachableError(OnrecordError):
    """The script never began, and neither would another."""


@dataclass(frozen=True)
class Ssh:
    name: str
    settings: HostSettings = field(repr=False)

    @cached_property
    def target(self) -> str:
        """Where ssh would log in, by its own settings too. Asking it makes no connection."""
        try:
            done = programs.run(self._command("-G"), timeout=self.settings.timeout + _GRACE)
        except subprocess.TimeoutExpired:
            done = None
        if not done or done.returncode:
            file = self.settings.ssh_config or "~/.ssh/config"
            raise OnrecordError(
                f"ssh cannot read its settings in {file}. `ssh -G` shows why. It must be OpenSSH 7.6 or later."
            )
        said = dict[str, str](re.findall(r"(?m)^(\S+) ([^\r\n]*)", done.stdout.decode(errors="replace")))
        proxy = said.get("proxyjump") or said.get("proxycommand")
        return f"{said['user']}@{said['hostname']} port {said['port']}" + (f" through {proxy}" if proxy else "")

    def run(self, script: str) -> Printed:
        """Of a script that does not come to its end nothing is returned, since no rule knows half a secret."""
        mark, limit, cap = secrets.token_hex(16), self.settings.timeout, self.settings.max_bytes
        wrapper = _WRAPPER.format(mark=mark, limit=limit + _GRACE, script=shlex.quote(script))
        out, errors, ended = _exchange([*self._command(), "exec sh"], wrapper.encode(), limit, cap + _LOGIN_BYTES)
        parts = re.split(rb"%b(?: (\d+))?\n" % mark.encode(), out)
        before, began, own_errors = errors.partition(mark.encode() + b"\n")
        whole = len(parts) == 5 and began
        if len(out) + len(errors) > cap + _LOGIN_BYTES or (whole and len(parts[2]) + len(own_errors) > cap):
            raise OnrecordError(f"it printed more than {cap:,} bytes. Narrow the script, or raise `max_bytes`")
        if whole and ended:
            return Printed(int(parts[3]), parts[2], own_errors)
        if len(parts) > 1:
            raise OnrecordError(
                "it was killed, or the connection was lost"
                if ended
                else f"it did not end in {limit} s. Narrow the script, or raise `timeout`"
            )
        causes = (cause for sign, cause in _CAUSES.items() if re.search(sign, before))
        unknown = (
            "ssh could not start `sh` there. Try to log in by hand" if ended else f"it gave no answer in {limit} s"
        )
        raise UnreachableError(f"Cannot run scripts on {self.name}: {next(causes, unknown)}.")

    def _command(self, *first: str) -> list[str | Path]:
        if not (program := programs.find("ssh")):
            raise OnrecordError("ssh is not installed, or not on PATH. Install OpenSSH's client.")
        host = self.settings
        given = {"-F": host.ssh_config, "-l": host.user, "-p": host.port}
        options = [word for flag, value in given.items() if value for word in (flag, str(value))]
        return [program, *first, *(f"-o{option}" for option in _OPTIONS), *options, "--", host.address or self.name]


def _exchange(command: list[str | Path], given: bytes, seconds: int, most: int) -> tuple[bytes, bytes, bool]:
    """Returns what a program printed, and whether it ended by itself. Its input stays open for as long as it runs."""
    out, errors, pipe = bytearray(), bytearray(), subprocess.PIPE
    # With no terminal and no dialog, a jump host's ssh, which is not given our options, cannot ask anything either.
    variables = {**os.environ, "SSH_ASKPASS_REQUIRE": "never"}
    process = programs.start(
        command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, env=variables, start_new_session=True
    )

    def write(stream: io.FileIO) -> None:
        with suppress(OSError, ValueError):
            stream.write(given)

    def read(stream: io.FileIO, into: bytearray) -> None:
        with suppress(OSError, ValueError):
            while len(out) + len(errors) <= most and (chunk := stream.read(65_536)):
                into += chunk

    jobs = ((write, [process.stdin]), (read, [process.stdout, out]), (read, [process.stderr, errors]))
    threads = [threading.Thread(target=job, args=arguments, daemon=True) for job, arguments in jobs]
    deadline = time.monotonic() + seconds
    with process:
        try:
            for thread in threads:
                thread.start()
            while process.poll() is None and len(out) + len(errors) <= most and time.monotonic() < deadline:
                time.sleep(0.02)
        finally:
            if not (ended := process.poll() is not None):
                programs.end(process.pid)
        for thread in threads:
            thread.join(_GRACE)
    return bytes(out), bytes(errors), ended
