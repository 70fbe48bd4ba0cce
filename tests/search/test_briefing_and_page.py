"""An agent that asks for the briefing and one that reads CURRENT.md are told the same."""

import re

import pytest
from search_support import record, stock
from support import conversation

from onrecord.interfaces.api import open_memory

TOPICS = ("Storage", "Other", "Mail", "Billing")


def told(home, count, max_tokens):
    """Returns the ids in the briefing and those on the page. Topics alternate down the ranking."""
    records = [
        record(f"Use tool{n} for job{n}.", topic=TOPICS[n % 4], importance=(n * 37 % 100) / 100) for n in range(count)
    ]
    records += [
        record("Cache in Redis.", topic="Storage", importance=1, in_code="gone"),
        record("Send by fax.", status="rejected", importance=0.4),
        record("Bill in shillings.", status="rejected", importance=0.6),
        record("I will call the bank.", kind="promise", status="open", importance=0.9),
        record("Who pays for hosting?", kind="open_question", status="open", importance=0.2),
    ]
    stock(home, conversation("Hello.", project="crm"), records=records)
    with open_memory(home.path) as memory:
        briefing, page = memory.briefing("crm", days=1, max_tokens=max_tokens), memory.pages("crm")["CURRENT.md"]
    assert "Redis" not in page
    briefed = [row["id"] for name in ("holds", "ruled_out", "open") for row in briefing[name]]
    return briefed, re.findall(r"\[(d-[0-9a-f]{10})\]", page)


def test_they_list_the_same_records_in_the_same_order(home):
    briefed, shown = told(home, 12, 8000)
    assert len(shown) == 16
    assert briefed == shown


@pytest.mark.parametrize("count", [40, 300])
def test_a_short_briefing_is_a_part_of_the_page_in_its_order(home, count):
    briefed, shown = told(home, count, 2500)
    assert 8 < len(briefed) < len(shown)
    assert briefed == [id for id in shown if id in briefed]
