"""llm_requests.py PATH...: how much a model would be sent for some exports, and whether a person's prose is lost."""

import json
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from onrecord.extractors.llm.tasks import NumberedRequest
from onrecord.knowledge.conversation import DOCUMENT
from onrecord.knowledge.home import Home
from onrecord.models.provider import provider_named
from onrecord.pipelines import stages
from onrecord.pipelines.extract.model.job import ModelChoice, ModelJob
from onrecord.pipelines.extract.model.plan import make_plan
from onrecord.pipelines.session import open_session
from onrecord.text.passages import split


def main(paths: list[str]) -> None:
    sent: dict[str, str] = defaultdict(str)

    def keep(request: NumberedRequest) -> None:
        for sheet in request.sheets:
            sent[sheet.conversation_id] += request.text

    with tempfile.TemporaryDirectory() as folder, open_session(Home(Path(folder))) as run:
        stages.run_directly(run, stages.Options(tuple(map(Path, paths))), stages.PREPARE)
        job = ModelJob(run.home, run.store, run.redactor, run.progress, ModelChoice())
        file = Path(folder) / "requests.jsonl"
        started = time.process_time()
        plan = make_plan(job, provider_named("gemini", run.home.settings.llm), file, keep)
        seconds = time.process_time() - started
        turns = run.store.tuples(
            """SELECT id, role, text FROM turns JOIN conversations ON id = conversation_id
               WHERE source <> ? AND NOT abandoned""",
            [DOCUMENT],
        )
        prose = [(id, p.text) for id, role, text in turns if role == "user" for p in split(text) if p.kind == "prose"]
        figures = {
            "characters stored": sum(len(text) for _, _, text in turns),
            "requests": plan.total.requests,
            "characters in the file of requests": len(file.read_text(encoding="utf-8")),
            "requests redacted again": job.counts["requests redacted again"],
            "dollars, estimated": round(plan.price.cost(plan.total.usage), 2),
            "passages of a person's prose": len(prose),
            "of those, in no request": sum(" ".join(text.split()) not in sent[id] for id, text in prose),
            "CPU seconds to make and check the requests": round(seconds, 1),
        }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
