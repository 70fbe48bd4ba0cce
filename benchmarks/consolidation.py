"""CPU time to consolidate every candidate in some homes as if they were one project, and the links that it makes.

python benchmarks/consolidation.py HOME [HOME...]
"""

import sys
import time
from collections import Counter
from dataclasses import replace

from onrecord.extractors.consolidation.project import Material, consolidate_project
from onrecord.knowledge.conversation import Conversation
from onrecord.knowledge.home import Home
from onrecord.knowledge.records import Candidate
from onrecord.knowledge.store.conversations import load_conversations
from onrecord.knowledge.store.extractions import load_candidates
from onrecord.knowledge.store.snapshot import read_snapshot


def main(homes: list[str]) -> None:
    candidates: list[Candidate] = []
    conversations: dict[str, Conversation] = {}
    for home in homes:
        with read_snapshot(Home.find(home)) as snapshot:
            ids = snapshot.column("SELECT id FROM conversations")
            candidates += load_candidates(snapshot, ids)
            conversations |= {c.id: replace(c, project="all") for c in load_conversations(snapshot, ids)}
    started = time.process_time()
    result = consolidate_project(Material("all", candidates, conversations))
    seconds = time.process_time() - started
    print(f"{len(candidates):,} candidates from {len(conversations):,} conversations: {seconds:.1f} s of CPU")
    print(f"{len(result.records):,} records, {len(result.pending):,} pending, {len(result.merged):,} merged")
    print(dict(Counter(link.type for record in result.records for link in record.links)))


if __name__ == "__main__":
    main(sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
