"""A real sshd on loopback, with keys and settings of its own on both sides."""

import getpass
import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from onrecord.knowledge import programs


@dataclass
class Server:
    folder: Path  # the home of whoever logs in, too
    port: int

    def config(self, name="ssh_config", known="known_hosts", key="user_key", more=""):
        """Writes a client's settings, which name the server `db1`, and returns their path."""
        (self.folder / name).write_text(
            f"{more}\nHostName 127.0.0.1\nPort {self.port}\nIdentityFile {self.folder / key}\nIdentitiesOnly yes\n"
            f"IdentityAgent none\nUserKnownHostsFile {self.folder / known}\nGlobalKnownHostsFile {os.devnull}\n"
            "KexAlgorithms curve25519-sha256\n"
        )
        return self.folder / name

    def trust(self, key, known):
        (self.folder / known).write_text(f"[127.0.0.1]:{self.port} {(self.folder / f'{key}.pub').read_text()}")


@contextmanager
def serving(folder):
    sshd = programs.find("sshd", [*os.get_exec_path(), "/usr/sbin"])
    if programs.WINDOWS or not (sshd and programs.find("ssh")):
        pytest.skip("OpenSSH's server is not installed")
    for key in ("host_key", "user_key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", folder / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        server = Server(folder, free.getsockname()[1])
    server.trust("host_key", "known_hosts")
    (folder / ".bashrc").write_text("echo Welcome $RANDOM; echo Behave >&2\n")
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{server.port}\nHostKey {folder}/host_key\nAuthorizedKeysFile {folder}/user_key.pub\n"
        f"AllowUsers {getpass.getuser()}\nPidFile none\nStrictModes no\nPermitUserRC no\nPasswordAuthentication no\n"
        f"SetEnv HOME={folder} PATH=/usr/bin:/bin\n"
    )
    command = [sshd, "-f", folder / "sshd_config"]
    if (tried := subprocess.run([*command, "-t"], capture_output=True, text=True)).returncode:
        pytest.skip(f"sshd cannot start: {tried.stderr}")
    with subprocess.Popen([*command, "-D", "-E", folder / "log"]) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", server.port)):
                    break
                time.sleep(0.02)
            yield server
        finally:
            process.terminate()
