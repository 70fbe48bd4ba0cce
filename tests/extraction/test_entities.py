from collections import Counter
from typing import get_args

import pytest
from support import conversation

from onrecord.extractors.citing import cite
from onrecord.extractors.consolidation.judges.rules.rivals import families
from onrecord.extractors.entities import entities_in, entities_of, technologies_in
from onrecord.extractors.entities.catalogue import CATALOGUE
from onrecord.knowledge.records import Candidate, EntityType
from onrecord.text.passages import split
from onrecord.text.terms import plain, terms

NAMED = [
    ("Edit src/billing/tax.py first.", "file", "src/billing/tax.py"),
    (r"Exports land in D:\Exports\crm.", "file", r"D:\Exports\crm"),
    ("Keep it out of .env.local", "file", ".env.local"),
    ("Call store.flush() once", "function", "store.flush"),
    ("The `load_rows` helper stays", "function", "load_rows"),
    ("Split InvoiceService in two", "class", "InvoiceService"),
    ("It raises ActiveRecord::StaleObjectError", "error", "ActiveRecord::StaleObjectError"),
    ("We kept getting ECONNRESET", "error", "ECONNRESET"),
    ("Move it to postgres", "technology", "PostgreSQL"),
    ("Serve it with Node.js", "technology", "Node.js"),
    ("Drop the left-pad library", "package", "left-pad"),
    ("Pin `@acme/forms`", "package", "@acme/forms"),
    ("Always run `make check` first", "command", "make check"),
    ("See (https://example.com/a?b=1).", "url", "https://example.com/a?b=1"),
    ("Read it from DATABASE_URL", "variable", "DATABASE_URL"),
    ("It runs on [IP_ADDRESS_3f9a2c]", "host", "[IP_ADDRESS_3f9a2c]"),
    ("It runs on crm.acme.internal.", "host", "crm.acme.internal"),
    ("Requests are rate-limited", "concept", "rate limiting"),
]


@pytest.mark.parametrize(("text", "type", "name"), NAMED)
def test_each_shape_gives_exactly_its_entity(text, type, name):
    assert [(entity.type, entity.name) for entity in entities_in(text)] == [(type, name)]


def test_every_type_is_covered():
    assert {type for _, type, _ in NAMED} == set(get_args(EntityType))


@pytest.mark.parametrize(
    "text",
    [
        "Go ahead, and react to the rest when you can.",
        "Express the limit in seconds, e.g. 1.5 and/or 2.",
        "The key is [API_KEY_9c01fe], sent by [EMAIL_3f9a2c].",
        "Bootstrap the cluster in two maintenance windows.",
    ],
)
def test_everyday_words_and_other_tags_are_no_entities(text):
    assert list(entities_in(text)) == []


def test_technologies_come_once_with_their_category_and_the_longest_name_wins():
    assert technologies_in("Rust or Go? React Native, with Mongo; mongodb again") == [
        ("Rust", "language"),
        ("Go", "language"),
        ("React Native", "app framework"),
        ("MongoDB", "database"),
    ]


def test_every_spelling_in_the_catalogue_is_found_and_listed_once():
    entries = [([n.lstrip("!") for n in names], row.category) for row in CATALOGUE for names in row.technologies]
    for names, category in entries:
        for name in names:
            assert technologies_in(f"we like {name} here") == [(names[0], category)]
    assert max(Counter(name.lower() for names, _ in entries for name in names).values()) == 1


@pytest.mark.parametrize(
    ("a", "b", "rivals"),
    [
        ("Postgres", "Neo4j", True),
        ("Redis", "Kafka", True),
        ("Chroma", "Qdrant", True),
        ("tabs", "spaces", True),
        ("SQLite", "sqlite3", False),
        ("Prometheus", "Grafana", False),
        ("Jest", "pytest", False),
    ],
)
def test_rivals_share_a_row_of_the_catalogue(a, b, rivals):
    assert bool(families(terms(plain(a))) & families(terms(plain(b)))) == rivals


def test_a_record_lists_what_its_statement_names_before_what_its_quotes_add():
    chat = conversation("See notes.md, and use redis.")
    quote = cite(chat, 0, split(chat.turns[0].text)[0])
    fields = {"kind": "decision", "status": "accepted", "by": "user", "extractor": "offline", "confidence": 1}
    claim = Candidate(statement="Use Redis", rationale="TimeoutError", evidence=(quote,), **fields)
    assert [entity.name for entity in entities_of(claim)] == ["Redis", "TimeoutError", "notes.md"]
