"""The cached stages: for each, its version constant, its cases and the pure functions that it is made of."""

import gzip
import re
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import planting
from chat_files import as_bytes, read_path, save, zipped
from consolidation import test_code as orchards
from consolidation import test_scenarios as scenarios
from golden import files, texts
from golden.recording import Stage
from redaction_samples import HARMLESS, PRIVATE, password, plant, rng
from scripts.test_effects import READS, UNKNOWN, WRITES
from support import commit, conversation

from onrecord.extractors.artefacts.appraisal import Made, appraise
from onrecord.extractors.artefacts.matching import Shelf, Sought, phrases
from onrecord.extractors.consolidation.grades import with_grades
from onrecord.extractors.consolidation.importance import with_importance
from onrecord.extractors.consolidation.project import consolidate_project
from onrecord.extractors.consolidation.topics import with_topics
from onrecord.extractors.llm.replay import ModelExtractor
from onrecord.extractors.llm.transcript import pieces
from onrecord.extractors.offline import commits, documents, hosts
from onrecord.extractors.offline.chat.extraction import from_chat
from onrecord.extractors.offline.scripts import ScriptExtractor, find_scripts
from onrecord.extractors.offline.scripts.library import choose
from onrecord.knowledge.conversation import COMMIT, DOCUMENT, HOST, Activity, Artefact, Conversation, Turn
from onrecord.knowledge.hashing import content_digest
from onrecord.knowledge.readings import Finding, Item, Reading
from onrecord.knowledge.records import Record
from onrecord.knowledge.rulings import Ruling
from onrecord.knowledge.settings import Settings
from onrecord.knowledge.settings.redaction import RedactionSettings
from onrecord.knowledge.spans import Place, Span
from onrecord.pipelines.collect.outputs import as_text
from onrecord.pipelines.collect.ssh import Printed
from onrecord.pipelines.consolidate.code import heads_of
from onrecord.pipelines.consolidate.code.cache import Cache
from onrecord.pipelines.consolidate.code.checking import Check
from onrecord.redaction import Redactor
from onrecord.search.index.postings import count_terms
from onrecord.sources.projects.evidence import History, Traces, weigh
from onrecord.sources.projects.filing import file_conversations, follow_parents
from onrecord.sources.projects.inference import Mention, Profiles, Unfiled, infer
from onrecord.sources.projects.model import Header
from onrecord.sources.projects.names import known_names
from onrecord.sources.projects.terms import terms_of
from onrecord.text.passages import split

KEY = bytes(range(32))


def batches(name, items, size):
    return {f"{name} from {first}": items[first : first + size] for first in range(0, len(items), size)}


def demo_cases():
    return {f"demo {one.id}": one for one in texts.demo_chats()}


def read_files(contents):
    folder = Path(f"in-{len(list(Path().glob('in-*')))}")
    for name, content in contents.items():
        pack = {".zip": zipped, ".gz": lambda text: gzip.compress(as_bytes(text))}.get(Path(name).suffix, as_bytes)
        save(folder / name, pack(content))
    reading = read_path(folder)
    assert reading.chats
    return reading.chats, [replace(skip, subject="") for skip in reading.skips]


def read_repository(history):
    folder = Path(f"in-{len(list(Path().glob('in-*')))}", "apiary")
    for day, (message, contents) in enumerate(history, 1):
        for name, text in contents.items():
            save(folder / name, text)
        commit(folder, message, day=f"2026-05-{day:02}")
    return [replace(one, cwd=one.cwd and Path(one.cwd).name) for one in read_path(folder).chats]


def redaction_cases():
    rng.seed(11)
    cases = batches("private", [plant(template, make()) for template, make in PRIVATE], 40)
    secret = password()
    whole = conversation(
        "Blue Heron wants folio 4471, from help@example.org or Kit@example.com; NI number JG 10 37 59 A.",
        "What is the database password?",
        secret,
        title=f"About {secret}",
        activities=(Activity("a", "command", f"login {secret}", output="a line of output\n" * 200),),
        artefacts=(Artefact(".env", "tool", f"DB={secret}\r\n", earlier=("DB=\n",)),),
    )
    return cases | batches("harmless", [*HARMLESS, *texts.NEARLY_PRIVATE], 40) | {"conversation with settings": whole}


def redact(case):
    if isinstance(case, list):
        return list(map(Redactor(KEY).text, case))
    own = {"deny": ["blue heron"], "allow": ["*@example.org"], "patterns": {"folio": r"folio (\d+)"}}
    return Redactor(KEY, RedactionSettings(**own, recognizers=["UkNinoRecognizer"])).conversation(case)


def terms_cases():
    touched = {"activities": (Activity("a", "edit", "C:\\apiary\\hive_scale.py"),)}
    return demo_cases() | {"odd text": conversation(*texts.TURNS.values(), **touched)}


def assignment_cases():
    rules = {"titles": "honey *", "remotes": "kit/shop", "collections": "g-p-1", "folders": "/srv/shop", "terms": "jar"}
    headers = [
        Header("commit", COMMIT, repository="Hive-Scale", cwd="/home/kit/Hive-Scale"),
        Header("held in", "codex", repository="scale", cwd="/home/kit/Hive-Scale/scale"),
        Header("spelt", "claude_ai", folder="hive_scale"),
        Header("moved", "claude_ai", folder="wax", moved_to="shop", asked_project="candles"),
        Header("asked", "claude_ai", "Honey prices", asked_project="candles"),
        Header("title", "claude_ai", "Honey prices", folder="wax"),
        Header("remote", "codex", repository="store", remote="https://example.org/kit/shop"),
        Header("path", "codex", cwd="/srv/shop/web"),
        Header("collection", "chatgpt", collection="g-p-1"),
        Header("subagent", "codex", parent_id="title", repository="other", subagent=True),
        Header("fork", "codex", parent_id="spelt"),
        *(Header(name, "chatgpt", folder=name) for name in ("wax", "everything", "Downloads", "export-2026-04-07")),
    ]
    known = {"hives": "queen brood varroa swarm super nectar weigh.py", "shop": "invoice vat jar label courier refund"}
    words = " ".join(known.values()).split()
    unfiled = [words[first : first + count] for first, count in product(range(0, 12, 2), (1, 3, 5, 8))]
    return {
        "filing": ("filing", headers, {"mixed": ["everything"], "projects": {"shop": rules}}),
        "joining": ("joining", words, {}),
        "inference": ("inference", known, unfiled, {"projects": {"shop": rules}}),
    }


def assign(case):
    return {"filing": file_all, "joining": weigh_all, "inference": infer_all}[case[0]](
        *case[1:-1], Settings(**case[-1])
    )


def file_all(headers, settings):
    return follow_parents(headers, file_conversations(headers, settings), settings)


def weigh_all(words, _settings):
    paths = [f"src/{word}.py" for word in (*words, "index", "utils")]
    history = History()
    history.add_commit("a1b2c3d" + "0" * 33, "Merge branch 'mites'", "2026-03-02T12:00:00Z", [*paths[:8], *paths[-2:]])
    found = []
    for first, count, kind, branch in product((0, 6, 12), (1, 3, 5), ("read", "edit", "write"), ("main", "mites")):
        traces = Traces(branches={branch})
        for path in paths[first : first + count]:
            traces.add_file(kind, path, "2026-03-02T10:00:00Z", "/srv/otter")
        traces.add_command("git log" if first else "git -C ../other log", "a1b2c3d Weigh", "/srv/otter", "/srv/otter")
        found.append(weigh(traces, "/srv/otter", history))
    return [(str(evidence), evidence.points, evidence.suffices(False)) for evidence in found]


def infer_all(known, unfiled, settings):
    profiles = Profiles()
    for (project, words), first in product(known.items(), range(4)):
        profiles.add(project, words.split()[first:], chat=first < 3)
    names = known_names([("hives", "hives"), ("hives", "Varroa-Watch"), ("shop", "shop")], settings)
    chats = [Unfiled(" ".join(words), dict.fromkeys(words, 9.0)) for words in unfiled]
    named = product(sorted(names), (True, False))
    chats += [Unfiled(f"{name} {prominent}", {}, [Mention(names[name], prominent)]) for name, prominent in named]
    return infer(chats, profiles), [infer([one], profiles) for one in chats]


def chat_cases():
    cases = demo_cases() | {name: conversation(*said) for name, said in texts.DIALOGUES.items()}
    # The trained model reads only long chats, and finds most in an agent's log.
    worked = (Activity("a", "edit", "scale/weigh.py"),)
    for name, some in batches("agent log", texts.sentences(24), 30).items():
        log = (said for wish in some for said in (wish, f"Let me read the code. I changed it as you said. {wish}"))
        cases[name] = conversation(*log, activities=worked)
    demo = [(turn.role, turn.text) for one in texts.demo_chats() for turn in one.turns]
    cases["whole demo"] = conversation(*demo, activities=worked)
    for name, some in batches("sentences", texts.sentences(15), 20).items():
        cases[name] = conversation(*(said for sentence in some for said in (sentence, "I see.")))
    return cases


def commit_cases():
    def made(message, *paths, who=("user",)):
        turn = (who[0], message, *who[1:])
        return conversation(turn, source=COMMIT, activities=tuple(Activity(path, "edit", path) for path in paths))

    cases = {message.partition("\n")[0]: [made(message, "app/main.py")] for message in texts.MESSAGES}
    cases["only docs"] = [made(message, "README.md") for message in texts.MESSAGES]
    cases["a bot"] = [made(message, "app/main.py", who=("assistant", "automated")) for message in texts.MESSAGES]
    return cases | {"sentences": [made(f"Change the scale\n\n{text}", "app/main.py") for text in texts.sentences(30)]}


def document_cases():
    def made(collection, *sections):
        return conversation(*(("user", text) for text in sections), source=DOCUMENT, collection=collection)

    listed = "\n".join(f"- {text}" for text in texts.sentences(40))
    return (
        {name: made(name, *re.split(r"\n+(?=##? [A-Z0-9])", text)) for name, text in texts.DOCUMENTS.items()}
        | {f"adr {n}": made("adr", text) for n, text in enumerate(texts.ADRS)}
        | {f"sentences in {name}": made(name, f"## 2026-04-01\n{listed}") for name in ("log", "decisions")}
    )


def script_cases():
    def session(*commands, closing=()):
        calls = [{"target": command} if isinstance(command, str) else command for command in commands]
        common = {"kind": "command", "turn_anchor": "chat-1-m1", "outcome": "ok"}
        activities = tuple(Activity(f"c{n}", **common | call) for n, call in enumerate(calls))
        return conversation("Ship it.", "I will look at the server.", *closing, activities=activities)

    failing = {"target": "make serve", "outcome": "error", "output": "Exit code 1\nerror: port 80 is in use"}
    tasks = ["fly deploy | tail -5", "cd api && fly deploy", "npm publish", "pip install -e .", "ls", "git tag v1"]
    return {name: session(*some) for name, some in batches("commands", [*READS, *WRITES, *UNKNOWN], 10).items()} | {
        "tasks": session(*tasks, {"target": "alembic upgrade head", "purpose": "Migrate", "outcome": "rejected"}),
        "cure": session(failing, "lsof -i :80", "sudo systemctl stop nginx", "make serve"),
        "thanks": session("ssh db1 df -h", "ssh db1 rm /var/log/old.gz", closing=["That fixed it, thanks."]),
        "proposed": conversation(
            "We back up like this:\n```\n$ pg_dump hives > hives.sql\ndone\n```",
            "To find light hives, run:\n```sql\nSELECT id FROM hives WHERE kg < 9;\n```\n"
            "Never run this:\n```bash\nterraform destroy\n```",
        ),
    }


def extract_scripts(one):
    scripts, routine = find_scripts(one)
    chosen = choose(scripts)
    marked = [replace(script, chosen=script in chosen) for script in scripts]
    return marked, routine, list(ScriptExtractor({one.id: marked}).extract([one]))


_READ = conversation(
    "Where do we keep the log? It must never hold addresses.",
    "I suggest SQLite instead of CSV, because one keeper writes at a time. Should we back up daily or weekly?",
    "Yes, use SQLite.\n\n> We decided on MongoDB.\n\nThe permit has arrived.",
)


def replay_cases():
    """For each, the answers to requests that showed the whole chat, oldest first. Passages count from 0."""

    def item(statement, *evidence, **fields):
        return {"kind": "decision", "by": "user", "statement": statement, "evidence": evidence} | fields

    use, why = "Use SQLite for the log", "one keeper writes at a time"
    asked = item("Back up daily or weekly?", 3, kind="open_question", by="assistant", status="open")
    return {
        "accepted": [[item(use, 2, 4, rationale=why, replaces=["CSV", "Redis"], confidence="high")]],
        "rejected": [[item(use, 2, 4, status="rejected")], "blocked"],
        "superseded": [[item("Use CSV", 2, 4, status="superseded"), item(use, 2, by="assistant", status="open")]],
        "question": [[asked | {"options": ["daily", "weekly", "every 3 hours"], "recommendation": "daily"}]],
        "kinds": [[item("The log must never hold addresses", 1, kind="requirement", scope="global", confidence="low")]],
        "signal": [[item("The permit has arrived", 6, kind="resolution")]],
        "unfaithful": [
            [item(text, 4) for text in ("Use Postgres", "Do not use SQLite", "Use SQLite 3.45", "Use SQLite " * 50)]
            + [item("The log must hold addresses", 1), item("Use MongoDB", 5), item(use, 4, rationale="It costs $5")]
        ],
        "read twice": [[item(use, 2, status="proposed")], "unreadable", [item(use, 2, 4)]],
    }


def replay(answers):
    places = [Place.of(KEY, turn, n, piece) for turn in _READ.turns for n, piece in enumerate(pieces(turn))]
    spans = tuple(Span.of(KEY, turn, 0, None) for turn in _READ.turns)
    readings = []
    for n, answer in enumerate(answers):
        outcome, items = (answer, []) if isinstance(answer, str) else ("answered", [Item(**item) for item in answer])
        findings = tuple(Finding(item, tuple(places[number] for number in item.evidence)) for item in items)
        readings.append(Reading(_READ.id, f"request-{n}", "model", "small", outcome, spans, findings))
    edited = replace(_READ, turns=(*_READ.turns[:2], replace(_READ.turns[2], text="Let me think. Yes, use SQLite.")))
    return list(ModelExtractor(KEY, lambda ids: {_READ.id: readings}).extract([_READ, edited]))


@dataclass(frozen=True)
class Saved:
    path: str
    text: str
    middle: bool = False

    @property
    def size(self):
        return len(self.text)


def lost_file_cases():
    def code(kept, total=20):
        return "".join(f"{'hive' if n < kept else 'jar'}_{n} = weigh({n * 7 + (n >= kept)})\n" for n in range(total))

    paths = ("scale/weigh.py", "old/Weigh.py", "other.py", "weigh.png")
    saved = [Saved(path, code(kept)) for path, kept in product(paths, range(0, 21, 2))]
    saved += [Saved("long.py", code(n, n)) for n in (8, 30, 50, 90)] + [Saved("b.json", '{"b": 2, "a": [1]}')]
    names = ["/home/kit/apiary/scale/weigh.py", "weigh.py", "../notes/README.md", "/tmp/try.py", "C:\\x\\schema.sql"]
    names += ["/home/kit/.claude/plans/a.md", "/mnt/user-data/outputs/weigh.py", "tests/test_a.py", "uv.lock"]
    cases = {
        origin: [Artefact(name, origin, code(20), earlier=(content_digest(KEY, code(4)),)) for name in names]
        for origin in ("tool", "artifact", "code_block")
    }
    cases["odd"] = [
        Artefact("a.json", "tool", '{"a": [1], "b": 2}'),
        Artefact("weigh.py", "mention", None),
        Artefact("gone.py", "tool", code(20), deleted=True),
        Artefact("edited.py", "patch", None, created=False),
        Artefact("empty.py", "tool", ""),
        Artefact("keyed.py", "tool", code(18) + "token = [SECRET_0a1b2c]\n"),
    ]
    return {name: (artefacts, saved) for name, artefacts in cases.items()}


def compare_files(case):
    artefacts, saved = case
    hashed = [replace(one, digest=one.content and content_digest(KEY, one.content)) for one in artefacts]
    appraisals = appraise([Made("c", one, "codex", "/home/kit/apiary", "apiary") for one in hashed], ["/srv/apiary"])
    shelf, signs = Shelf(saved), [(f.path, content_digest(KEY, f.text), phrases(f.text)) for f in saved]
    found = []
    for artefact, appraisal in zip(hashed, appraisals, strict=True):
        one = Sought(appraisal.path, appraisal.place, artefact)
        worth_reading = [pick(one) for pick in (shelf.namesakes, shelf.same_size, shelf.lookalikes)]
        found.append((appraisal, [list(map(saved.index, some)) for some in worth_reading]))
        found.append([one.judge(*sign) for sign in signs])
    return found


def consolidation_cases():
    cases = {}
    for name in ("SUPERSEDES", "CONFLICTS", "SAME", "CLOSES", "UNRELATED"):
        cases |= batches(name.lower(), getattr(scenarios, name), 10)
    history = ["open_question| Which mailer do we use for receipts?", "Use SendGrid for receipts."]
    history += ["promise| I'll set up Postmark for receipts.", "Switch receipts to Postmark in `mail/send.py`."]
    history += ["commit| Use Postmark for receipts", "unsure| Use Mailgun.", "Go back to SendGrid for receipts."]
    # Remarks that were not written as pairs come near the thresholds more often than scenarios do.
    return cases | {"history": [history], "sentences": [texts.sentences(45)]}


def consolidate(histories):
    return [consolidate_project(planting.material(*said)) for said in histories]


def ranking_cases():
    """Records are given outright, so that a change to the sweep does not show here too."""
    subjects = {
        "scale": ("Weigh {} in grams on the scale", "scale/weigh.py"),
        "labels": ("Print the labels of {} with Typst", "labels/print.py"),
        "storage": ("Store {} in SQLite instead of CSV", "storage/tables.py"),
    }
    things = ("hives", "empty frames", "honey jars", "wax blocks", "swarm boxes", "winter feed")
    said = [(wording.format(thing), (path,)) for thing in things for wording, path in subjects.values()]
    return {"subjects": said, "sentences": [(text, ()) for text in texts.sentences(60)], "few": said[:4]}


def rank(said):
    records = []
    for n, (text, paths) in enumerate(said):
        claim = planting.chat(text, n=n).candidates[0].model_dump(exclude={"replaces", "signal"})
        claim |= {"kind": ("decision", "requirement", "learning")[n % 5 % 3], "by": ("assistant", "user")[n % 4 > 0]}
        facts = {"in_code": ("present", "unknown", "gone")[n % 7 % 3], "rationale": None if n % 2 else "It lasts."}
        records.append(Record(**claim | facts, id=f"d-{n}", project="hives", paths=paths))
    ranked = with_importance(records)
    earlier = with_topics(ranked[: 2 * len(ranked) // 3], [])
    later = with_topics(ranked, earlier)
    rulings = [Ruling("name", "d-0", text="Weighing"), Ruling("grade", "d-1", grade=5), Ruling("grade", "d-2", grade=1)]
    stages = (earlier, later, with_grades(later, rulings, {}))
    return [[(record.topic, record.importance) for record in stage] for stage in stages]


def code_cases():
    """For each, the files of the commits that follow the one which brought the alarm. None deletes a file."""
    base, frost, press = orchards.BASE, orchards.FROST, orchards.PRESS
    return {
        "kept": [{"farm.py": f"# The farm.\n{base}{frost}"}],
        "moved": [{"farm.py": base, "cold/snap.py": frost.replace("(", "(\n\t")}],
        "removed": [{"farm.py": base, "CHANGELOG.md": "`frost_alarm` is no more."}, {"press.py": press}],
        "renamed and removed": [{"farm.py": None, "estate.py": base + frost}, {"estate.py": base + press}],
        "back": [{"farm.py": base}, {"weather.py": frost}],
        "rewritten": [{"farm.py": f"{base}\nfrost_alarm = Rule(below=0).then(page)\n"}],
        "in a document": [{"farm.py": base, "prompts/weather.md": frost}],
    } | {f"{n} lines left": [{"farm.py": base + "\n".join(frost.split("\n")[-n - 1 :])}] for n in (2, 3, 4)}


def check_code(later):
    """Returns the findings, and the cache: a home keeps that too until the version changes."""
    orchard = orchards.Orchard(Path(f"in-{len(list(Path().glob('in-*')))}").resolve())
    orchard.commit("Start", {"farm.py": orchards.BASE})
    sha = orchard.commit(orchards.ALARM, {"farm.py": orchards.BASE + orchards.FROST})
    for day, changed in enumerate(later, 10):
        orchard.commit("Go on", changed, day=f"2026-05-{day}")
    claim = {"kind": "decision", "status": "accepted", "by": "user", "extractor": "offline", "confidence": 1}
    claim |= {"project": "orchard", "statement": orchards.ALARM, "evidence": (), "as_of": "2026-03-01T09:00:00Z"}
    ties = ({"sha": sha}, {"landed_in": (sha,), "paths": ("farm.py",)}, {}, {"status": "rejected"})
    [(repository, head)], cache = heads_of([orchard.root]).items(), Cache(KEY, {})
    records = [Record(id=f"d-{n}", **claim | tie) for n, tie in enumerate(ties)]
    return Check(repository, head, cache, orchard.titles, {}).findings(records), cache.used


def index_cases():
    turns = {name: ("turns", [(text, "")]) for name, text in texts.TURNS.items()}
    demo = [(turn.text, "") for one in texts.demo_chats() for turn in one.turns]
    return turns | {"demo": ("turns", demo), "records": ("records", [(text, "a.py") for text in texts.sentences(40)])}


def index(case):
    corpus, own = case
    counted = count_terms(corpus, [(n, (f"digest-{n}", *text)) for n, text in enumerate(own)])
    return [(part.documents, part.postings.rows(), part.prose) for part in counted]


def host_cases():
    outputs = [(0, b"up"), (3, b""), (0, b"hive\n" * 99), (0, b"comb " * 999)]

    def made(script):
        said = (as_text(script, Printed(status, out, b"")) for status, out in outputs)
        turns = tuple(Turn(str(n), "assistant", text, author="host shed") for n, text in enumerate(said))
        return Conversation("c", HOST, "shed", turns)

    return {"short": made("uptime"), "long": made("cd /srv\n" + "ls hives; " * 9), "backticks": made("echo `id`")}


def passage_cases():
    demo = [turn.text for one in texts.demo_chats() for turn in one.turns]
    written = {"demo": demo, "commits": texts.MESSAGES, "documents": [*texts.DOCUMENTS.values(), *texts.ADRS]}
    return {name: [text] for name, text in texts.TURNS.items()} | written


def each(function):
    return lambda inputs: [list(function(one)) for one in inputs]


class IndexStage(Stage):
    def version(self):
        """Without the stemmer's own version, which depends on what is installed."""
        return super().version().rpartition("/")[0]


STAGES = [
    Stage("reading chats", "sources.reader:BUILT_IN_VERSION", files.chat_files, read_files),
    Stage("reading repositories", "sources.reader:BUILT_IN_VERSION", files.repositories, read_repository),
    Stage("redaction", "redaction.redactor:RULES_VERSION", redaction_cases, redact),
    Stage("project terms", "sources.projects.terms:VERSION", terms_cases, lambda one: terms_of([one]), decimals=0),
    Stage("assignment", "pipelines.ingest.assign:VERSION", assignment_cases, assign),
    Stage("chat extraction", "extractors.offline:CHAT_VERSION", chat_cases, lambda c: list(from_chat(c)), 1),
    Stage("commit extraction", "extractors.offline:COMMITS_VERSION", commit_cases, each(commits.from_commit)),
    Stage(
        "document extraction",
        "extractors.offline:DOCUMENTS_VERSION",
        document_cases,
        lambda one: list(documents.from_document(one)),
    ),
    Stage("host extraction", "extractors.offline:HOSTS_VERSION", host_cases, lambda one: list(hosts.from_host(one))),
    Stage("scripts", "extractors.offline:SCRIPTS_VERSION", script_cases, extract_scripts),
    Stage("replay", "extractors.llm.replay:ModelExtractor.version", replay_cases, replay),
    Stage("lost files", "pipelines.extract.artefacts:VERSION", lost_file_cases, compare_files),
    Stage("consolidation", "extractors.consolidation:VERSION", consolidation_cases, consolidate),
    Stage("topics and importance", "extractors.consolidation:VERSION", ranking_cases, rank),
    Stage("code check", "pipelines.consolidate.code:VERSION", code_cases, check_code),
    IndexStage("search index", "search.index.upkeep:VERSION", index_cases, index),
    Stage("passages", None, passage_cases, each(split)),
]
