import pytest
from support import conversation

from onrecord.extractors.citing import cite
from onrecord.extractors.faithfulness import unfaithful, unsupported
from onrecord.knowledge.records import Candidate
from onrecord.text.passages import split

SETTING = "The Harbour app. We compared MongoDB, Redis and Postgres in #12 and #13."


@pytest.mark.parametrize(
    ("statement", "quote"),
    [
        ("Keep backups for 30 days.", "backups stay for thirty days"),
        ("Cap uploads at 10,000 rows.", "cap uploads at 10k rows"),
        ("Run the import at 2:15.", "the import runs at 02:15"),
        ("Expose two flags, --fast and --safe.", "Expose --fast and --safe as flags."),
        ("Store orders in PostgreSQL.", "put the orders in postgres"),
        ("Raise `retry_limit` to 5.", "bump the retry limit to 5"),
        ("Harbour keeps its sessions in signed cookies.", "sessions go in signed cookies"),
        ("Sessions of the Harbour app go in signed cookies.", "sessions go in signed cookies"),
        ("Use SQLite rather than MongoDB.", "No MongoDB, use SQLite."),
        ("Drop the nightly export.", "We don't need the nightly export."),
        ("Do not cache prices.", "remove the cache for prices"),
        ("2. Cache the prices.", "2. Cache the prices."),
        ("Page by cursor, not by offset.", "I page by cursor instead of by offset."),
        ("The Harbour formula pins a revision.", "A formula with a pinned revision needs no GitHub token."),
        ("It is a cap on purpose.", "This cap is there on purpose."),
        ("Leave issue #12 open.", "leave the issue open"),
        ("Threading the mode through would tangle it.", "Add a planner rather than threading the mode through."),
        ("订单存入数据库", "我们决定把订单存入数据库"),
    ],
)
def test_a_paraphrase_stands(statement, quote):
    assert unsupported(statement, [quote], SETTING) is None


@pytest.mark.parametrize(
    ("statement", "quote", "fault"),
    [
        ("Keep backups for 90 days.", "Keep backups for 30 days.", "number"),
        ("Keep backups for 3 days.", "Keep backups for 30 days.", "number"),
        ("Keep backups for 30 weeks.", "Keep backups for 30 days.", "number"),
        ("Keep backups for three years.", "Keep backups for eight years.", "number"),
        ("Run 2 workers.", "2. Run 4 workers.", "number"),
        ("Require Python 3.12.", "Require Python 3.11.", "number"),
        ("Store orders in Cassandra.", "store the orders somewhere", "name"),
        ("Store orders in MongoDB.", "Orders go to Postgres, which stores them well.", "name"),
        ("Use Redis for the queue.", "use rabbitmq for the queue", "name"),
        ("Redis is the store for orders.", "Postgres is the store for orders.", "name"),
        ("Read the port from `APP_PORT`.", "Read the port from `HTTP_LISTEN`.", "name"),
        ("Mail [EMAIL_aaaaaa] on failure.", "Mail [EMAIL_bbbbbb] on failure.", "name"),
        ("Leave issue #12 open.", "Leave #13 open.", "name"),
        ("Back up the Redis volume.", "Nightly, back up each Postgres volume.", "name"),
        ("Build a desktop client.", "We will not build a desktop client.", "negation"),
        ("Log card numbers.", "never log card numbers", "negation"),
        ("Do not cache prices.", "Let's cache prices.", "negation"),
        ("Use MongoDB, not SQLite.", "Use SQLite, not MongoDB.", "negation"),
        ("Page by offset instead of by cursor.", "Page by cursor instead of by offset.", "negation"),
        ("Tokens must not expire, for admins only.", "Tokens must expire, for admins only.", "negation"),
        ("Releases need approval by legal.", "Label the shelves with stickers.", "words"),
    ],
)
def test_a_changed_fact_falls(statement, quote, fault):
    assert fault in unsupported(statement, [quote], SETTING)


def decision(statement, reply, **fields):
    chat = conversation("help", "I suggest running a search cluster beside the shop.", reply)
    evidence = [
        cite(chat, n, split(chat.turns[n].text)[0], purpose) for n, purpose in ((1, "proposes"), (2, "accepts"))
    ]
    given = {"kind": "decision", "status": "accepted", "by": "user", "extractor": "gemini", "confidence": 0.9}
    return Candidate(**given | fields, statement=statement, evidence=evidence)


def test_a_refused_proposal_cannot_be_filed_as_accepted():
    statement = "Run a search cluster beside the shop."
    assert "negation" in unfaithful(decision(statement, "No way."))
    assert unfaithful(decision(statement, "No way.", status="rejected")) is None
    assert unfaithful(decision(statement, "no problem, go ahead")) is None
    assert unfaithful(decision("Do not run a search cluster.", "No way.")) is None


def test_the_rationale_is_checked_too():
    candidate = decision("Run a search cluster beside the shop.", "yes", rationale="It answers in 5 ms.")
    assert "number" in unfaithful(candidate)
