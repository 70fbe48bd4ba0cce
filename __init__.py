"""Cited decisions, open questions and lost files from your AI chats and git history."""

import os

__version__ = "0.1.0"

# Several dependencies call home unless told otherwise, and read these switches when they are imported.
os.environ.update(
    DAGSTER_DISABLE_TELEMETRY="1",
    GX_ANALYTICS_ENABLED="false",
    HF_HUB_DISABLE_TELEMETRY="1",
    MARIMO_SERVER_SKIP_UPDATE_CHECK="1",
    ORT_DISABLE_TELEMETRY="1",
    TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS="",
)
