"""Where onrecord keeps things on this machine. Hooks import it, so it imports little."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def home_path(given: str | Path | None = None) -> Path:
    """Returns `given`, else ONRECORD_HOME, else the user's data folder."""
    chosen = given or os.environ.get("ONRECORD_HOME") or user_data_path("onrecord", appauthor=False)
    return Path(chosen).expanduser().resolve()


def models_path() -> Path:
    """Returns the folder of downloaded models, which all homes share."""
    return Path(os.environ.get("ONRECORD_MODELS") or user_cache_path("onrecord", appauthor=False)).expanduser()
