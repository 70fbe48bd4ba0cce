"""The one folder in which onrecord keeps its state."""

import os
import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from .errors import OnrecordError, describe
from .files import write_atomically
from .settings import Settings, load_settings


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def find(cls, path: str | Path | None = None) -> "Home":
        """`path`, else ONRECORD_HOME, else the user's data directory."""
        chosen = path or os.environ.get("ONRECORD_HOME") or user_data_path("onrecord", appauthor=False)
        return cls(Path(chosen).expanduser().resolve())

    @property
    def store_file(self) -> Path:
        return self.path / "store.duckdb"

    @property
    def snapshots(self) -> Path:
        return self.path / "snapshots"

    @property
    def settings_file(self) -> Path:
        return self.path / "onrecord.toml"

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.settings_file)

    @cached_property
    def key(self) -> bytes:
        """The secret behind redaction tags and content hashes, made on first use."""
        file = self.path / "key"
        if not file.exists():
            self.create()
            with FileLock(self.path / "key.lock"):
                if not file.exists():
                    self._make_key(file)
        try:
            key = bytes.fromhex(file.read_text(encoding="ascii"))
        except ValueError:
            key = b""
        if len(key) != 32:
            raise OnrecordError(f"{file} is damaged. Restore it from a backup: tags and file hashes depend on it.")
        return key

    def create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise OnrecordError(
                f"Cannot create the home folder {self.path}: {describe(error)}. Choose another with --home."
            ) from None

    def _make_key(self, file: Path) -> None:
        if self.store_file.exists():
            raise OnrecordError(f"{file} is missing. Restore it from a backup: tags and file hashes depend on it.")
        write_atomically(file, secrets.token_hex(32).encode(), mode=0o600)
