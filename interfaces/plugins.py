"""All that a plug-in needs to import. docs/plugins.md has the contracts; where each name is defined is internal."""

# ruff: noqa: F401
from ..extractors.citing import cite
from ..extractors.consolidation.judges import Judge
from ..extractors.consolidation.pairs import Pair, Relation
from ..extractors.interface import Extraction, Extractor
from ..knowledge.conversation import Activity, Artefact, Conversation, Skip, Turn
from ..knowledge.errors import OnrecordError
from ..knowledge.records import Candidate, Citation
from ..knowledge.settings.issues import Destination
from ..knowledge.settings.section import Section
from ..models.provider import (
    Batching,
    Embedding,
    Offer,
    Price,
    Provider,
    RefusedError,
    Reply,
    Request,
    Usage,
    UsageLimitError,
)
from ..models.retries import TransientError
from ..sources.reader import Origin, Reader
from ..text.passages import Passage, split
from ..text.times import iso
from ..trackers import Comment, Issue, NoAnswerError, NoTokenError, Tracker, TrackerError
from ..trackers import RefusedError as IssueRefusedError
