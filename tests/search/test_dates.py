from datetime import date

import pytest

from onrecord.search.retrieval.dates import take_date

TODAY = date(2026, 10, 14)  # a Wednesday


@pytest.mark.parametrize(
    ("phrase", "first", "last"),
    [
        ("Sept 20", "2026-09-20", "2026-09-20"),
        ("on the 20th of November", "2025-11-20", "2025-11-20"),
        ("on 3 May, 2024", "2024-05-03", "2024-05-03"),
        ("2026-02-03", "2026-02-03", "2026-02-03"),
        ("in February", "2026-02-01", "2026-02-28"),
        ("March 2025", "2025-03-01", "2025-03-31"),
        ("in 2024", "2024-01-01", "2024-12-31"),
        ("yesterday", "2026-10-13", "2026-10-13"),
        ("last Wednesday", "2026-10-07", "2026-10-07"),
        ("this week", "2026-10-12", "2026-10-14"),
        ("last week", "2026-10-05", "2026-10-14"),
        ("last month", "2026-09-01", "2026-10-14"),
        ("in the last 10 days", "2026-10-04", "2026-10-14"),
        ("two weeks ago", "2026-09-27", "2026-10-03"),
        ("since June", "2026-06-01", "None"),
        ("before June", "None", "2026-05-31"),
    ],
)
def test_a_phrase_is_taken_out(phrase, first, last):
    rest, hint = take_date(f"backups {phrase}?", TODAY)
    assert rest == "backups  ?"
    assert (hint.phrase, str(hint.first), str(hint.last), hint.as_of) == (phrase, first, last, False)


def test_as_of_has_only_an_end():
    _, hint = take_date("database as of Sept 20", TODAY)
    assert (hint.first, hint.last, hint.as_of) == (None, date(2026, 9, 20), True)


def test_a_missing_year_is_the_archives():
    _, hint = take_date("Sept 20", TODAY, newest=date(2024, 10, 2))
    assert hint.first == date(2024, 9, 20)


@pytest.mark.parametrize(
    "query",
    ["may we march on", "2026-03-02_init.sql", "port 2024", "step 2 may fail", "Feb 31", "Date.today()", "in decimal"],
)
def test_what_only_looks_like_a_date_stays(query):
    assert take_date(query, TODAY) == (query, None)
