"""Invented text for the stages to work on. None of it passes through another stage first."""

import json
from pathlib import Path

from support import conversation

from onrecord import data
from onrecord.text.echo import PAGE_END, PAGE_START

_DATA = Path(data.__file__).parent
DEMO = sorted(_DATA.glob("demo/*/conversations.json"), key=Path.as_posix)


def demo_chats():
    """Each with its folder as its project."""
    for path in DEMO:
        for n, chat in enumerate(json.loads(path.read_bytes())):
            if "mapping" in chat:
                messages = [node["message"] for node in chat["mapping"].values()]
                said = [(m["author"]["role"], m["content"]["parts"][0]) for m in messages]
            else:
                roles = {"human": "user", "assistant": "assistant"}
                said = [(roles[m["sender"]], m["content"][0].get("text", "")) for m in chat["chat_messages"]]
            project, title = path.parent.name, chat.get("title") or chat["name"]
            yield conversation(*said, id=f"{project}-{n}", title=title, project=project)


def sentences(step):
    """Every so many of the sentences that the intent model was trained on."""
    rows = (_DATA.parent / "training" / "sentences.tsv").read_text(encoding="utf-8").splitlines()
    return [row.partition("\t")[2] for row in [row for row in rows if "{" not in row][::step]]


TURNS = {
    "prose": "Dr. Okafor weighs 3.5 kg, e.g. on Mondays. Is v2.1 out? Yes! See weigh.py... then stop.\nno capital here",
    "lists": "# Plan\n\n1. Oil the frames. Then dry them.\n   - Use **linseed**.\n2) Paint\n\n* [ ] Roof\n\nEnd\n---",
    "fences": "Run it:\n```sh\nmake hives\n```\nThen this.\n~~~\nraw\n~~~\n\n    indented()\n\n````md\n```\nnever shut",
    "table": "| Wood | Years |\n|---|---|\n| Cedar | 20 |\n| Pine | 8 |\n\n> She said: use oak. It lasts.\n\nI differ.",
    "log": 'It broke:\nTraceback (most recent call last):\n  File "a.py", line 3, in <module>\nKeyError: 7\n'
    "2026-04-07 10:00:01 ERROR scale lost\n$ make serve\nWhat now?",
    "bare code": 'Look.\nimport os\ndef f(x):\n    return {"a": x};\n}\n{"hive": 1, "kg": [2, 3]}\nThat is all of it.',
    "wrapped": 'Read it.\n<attachment name="a.txt">\nUse pine. Always.\n</attachment>\n'
    f"<system-reminder>Be brief.</system-reminder>\n{PAGE_START} -->\nUse cedar.\n{PAGE_END}\nMine again.",
    "scripts": "蜂箱用雪松做。为什么？因为耐用！ छत्ते देवदार के हैं। ठीक है। Größe: naïve café.\r\nÜber alles.",
    "names": "getHiveWeight and hive_weight call C++ or C# in #41, Node.js 20.11.1, [EMAIL_0a1b2c], e-mail, running.",
    "long": "the frames are oiled, the roof is painted; " * 40 + "and " + "x" * 700 + " ends it. " + "Go on. " * 120,
}

NEARLY_PRIVATE = [
    "ping 8.8.8.8, 127.0.0.1 or 172.17.0.1, then 172.17.0.9 and ec2-203-0-113-7",
    "logo@2x.png, git@example.org, kit at example dot org, react@18.2.0",
]

_PROPOSAL = "I recommend SQLite for the hive log, because one keeper writes at a time. Shall I set it up?"
_OPTIONS = "There are three ways:\n\n1. **Cron** on the Pi\n2. **A queue** with Redis\n3. **By hand**\n\nWhich one?"
_PLAN = "# Plan\n\n## Decisions\n- Store weights in grams, since floats drift.\n- Use FastAPI.\n\n## Steps\n1. Add it"
DIALOGUES = {
    "accepted": ("How do I store the log?", _PROPOSAL, "Yes, go ahead."),
    "refused": ("How do I store the log?", _PROPOSAL, "No, use Postgres instead. Two of us write at once."),
    "ignored": ("How do I store the log?", _PROPOSAL, "What is the weather like for bees?"),
    "chosen": ("How do I run the weighing?", _OPTIONS, "Option 2, please."),
    "unchosen": ("How do I run the weighing?", _OPTIONS, "Not sure yet, I need to ask the club."),
    "asked": (("assistant", "Which unit?\n- Grams: exact\n- Pounds", "question"), ("user", "Grams", "answer")),
    "planned": ("Plan the scale service.", ("assistant", _PLAN, "approved_plan")),
    "plan refused": (("assistant", _PLAN, "rejected_plan"), ("user", "Do not use FastAPI, keep Flask.", "rejection")),
    "alone": (
        "Fix the upload.",
        "The root cause was a stale token in the cache. I switched to httpx rather than requests because it has "
        "timeouts. I'll add a retry tomorrow. All 14 tests pass now.",
    ),
    "pasted": ("My neighbour wrote:\n\n> We decided to use MongoDB.\n\nFrom now on, never log addresses.", "Noted."),
}

MESSAGES = [
    "feat(log): use SQLite instead of CSV (#41)\n\nTwo writers corrupted the file. Also tidies imports.\n\nCloses #7",
    "Replace cron with a systemd timer\n\nCron hid failures, so nobody saw the scale was down.\n\nSigned-off-by: Kit",
    f'Revert "Cache the weights"\n\nThis reverts commit {"ab12" * 10}.\n\nIt served stale numbers after a swarm.',
    "fix: crash on empty hive\n\nThe cause was a division by zero when no frame had been weighed.",
    "feat!: drop Python 3.9\n\nBREAKING CHANGE: the scale driver needs match statements.",
    "Rework exports\n\n- Switch to Parquet because CSV loses types\n- Rename a helper\n- TODO: document the columns",
    "Keep polling\n\nWe considered websockets but rejected them, since the Pi sleeps.\n\nDecision: poll every minute",
    "Remove the old dashboard\n\nNobody has opened it since March.",
    "Weights must never be negative",
    "Bump httpx from 0.27 to 0.28",
    "Merge pull request #9 from kit/grams\n\nStore weights in grams",
    "Fix typo",
]

DOCUMENTS = {
    "decisions": "# Decisions\nLast updated: 2026-06-01\n\n## D-11 Weigh in grams\n**Date:** 3 March 2026\n"
    "**Status:** accepted\n\n### Why\nFloats lost a gram.\n\n```sh\n# not a heading\n```\n\n"
    "## D-12 Print labels on rolls\nSheets jam. Supersedes D-4.\n\n## Rejected\n- Kafka, because it is too heavy\n\n"
    "## Smaller ones\n| Date | Decision | Reason |\n|---|---|---|\n| 2026-04-02 | Use Typst | It is fast |\n\n"
    "- ~~Host on Heroku~~ → a box in the shed\n\n## D-13 Sell at the market\n\n**Decision**\n\nWe take a stall.\n\n"
    "**Alternatives**\n\n- A web shop\n- The farm gate\n\n**Open questions**\n\n- Who has Saturdays free?\n",
    "questions": "# Open questions\n\n- [ ] Do we sell wax?\n- [x] Which jar size? Resolved: 340 g\n\n"
    "## Q3 Who insures the hives?\nOptions:\n- The club\n- Each keeper\n\nRecommendation: the club\n\n"
    "## Blocked\n- Waiting on the council's permit\n",
    "log": "# Log\n\n## 2026-04-01\n- Fixed a test\n- Decided to drop the CSV importer because nobody uses it\n\n"
    "## April 9, 2026\nLearned that the scale drifts below 5 °C.\n\n### Next\n- Calibrate the second scale\n",
    "current": "# Now\n\n## Decided\n- The API is read-only\n\n## Next steps\n1. Ship the export\n\n"
    "## Blockers\n- The Pi has no power in the far field\n\n## Done\n- Moved the log to SQLite\n",
    "requirements": "# Requirements\n\n- R1: The page must load without JavaScript.\n- Prefer metric units.\n\n"
    "## Out of scope\n- Selling online\n",
}
ADRS = [
    "# 1. Use grams\n\nDate: 2025-01-09\n\n## Status\n\nSuperseded by [2. Ounces](0002-record.md)\n\n"
    "## Context\n\nThe scales report grams.\n\n## Decision\n\nWe will store whole grams, because floats drift.\n",
    "---\nstatus: accepted\ndate: 2025-06-02\n---\n# Pick a queue\n\n## Considered Options\n\n* Redis\n* RabbitMQ\n\n"
    '## Decision Outcome\n\nChosen option: "Redis", because it is already running.\n',
    "Sell online\n===========\n\nStatus: Proposed\n\nDecision\n--------\n\nIn March 2025 we chose to open a shop.\n",
    "# Inspections\n\n## Decision\n\nWe will check:\n\n- brood\n- stores\n- mites\n- queen\n- roof",
    "# Smoke\n\n**Status**\n\nRejected\n\n**Decision**\n\nIn May 2023, we turned down liquid smoke.\n",
]
