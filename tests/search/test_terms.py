from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onrecord.models.embeddings import static
from onrecord.search.index.documents import Document
from onrecord.search.index.postings import Postings
from onrecord.search.retrieval.excerpts import LENGTH, excerpt
from onrecord.text.terms import index_terms, pieces, term_id, terms_of, words


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("PY_API_URL", "read process.env.PY_API_URL first"),
        ("api url", "set PY_API_URL"),
        ("#57", "fixed in acme/crm#57."),
        ("57", "see #57"),
        ("10.2", "we run v10.2.1 now"),
        ("C++", "written in C++, sadly"),
        ("config.ts", "in src/app.config.ts"),
        ("github", "on GitHub"),
        ("fetch user", "call fetchUser()"),
        ("choose", "we chose it"),
        ("caching", "it is cached"),
        ("cafe", "the Café"),
        ("6b36876", "reverts 6b36876620b5e30b988fba9d1f00c48fe57a42dc"),
        ("डेटाबेस", "हमने डेटाबेस बदला।"),
        ("数据库", "我们决定更换数据库。"),
        ("redis", "我们用Redis缓存"),
        ("データベース", "ﾃﾞｰﾀﾍﾞｰｽを変更"),
    ],
)
def test_a_query_finds_its_terms(query, text):
    wanted = {word.term for word in words(query)}
    assert wanted
    assert wanted <= index_terms(text)


@pytest.mark.parametrize(("query", "text"), [("10.2", "10 or 2, or 10.25"), ("C#", "C++ and C"), ("काम", "कम")])
def test_and_not_their_look_alikes(query, text):
    assert {word.term for word in words(query)}.isdisjoint(index_terms(text))


@given(st.text())
def test_any_text_has_the_terms_of_its_own_words(text):
    assert {word.term for word in words(text)} <= index_terms(text)


@given(st.lists(st.tuples(*[st.text("ab_C.1 the数据", max_size=30)] * 2), max_size=5))
def test_postings_count_as_a_plain_loop_would(texts):
    postings, expected = Postings("turns"), {}
    for doc, (prose, other) in enumerate(texts, 1):
        postings.add(doc, Document(str(doc), (prose,), other))
        counts = [Counter(term for piece in pieces(text) for term in terms_of(piece)) for text in (prose, other)]
        expected |= {(term_id("turns", t), doc): (counts[0][t], counts[1][t]) for t in counts[0] + counts[1]}
    assert postings.frame().rows() == sorted((*key, *value) for key, value in expected.items())


def test_static_vectors_are_unit_rows_that_know_related_words():
    vectors = static.embed(["Postgres", "a database", "a kitten", " "])
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), [1, 1, 1, 0], atol=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2


def weights(query):
    return dict.fromkeys(words(query), 1.0)


def test_an_excerpt_is_where_most_of_the_words_meet():
    filler = "Nothing much happens in this sentence. " * 60
    text = f"The ledger is big. {filler}We chose a nightly ledger export. {filler}"
    start, end = excerpt(text, weights("why did we choose the ledger export"))
    assert text[start:end].startswith("We chose a nightly ledger export.")
    assert text[start:end].endswith(".")


@given(st.lists(st.sampled_from(["ledger", "x" * 300, "数据库", "\n", "```", ". ", " ", "<think>"]), max_size=40))
def test_an_excerpt_is_a_short_slice(parts):
    text = "".join(parts)
    start, end = excerpt(text, weights("ledger 数据"))
    assert 0 <= start <= end <= len(text)
    assert end - start <= LENGTH
    assert end > start or not text
