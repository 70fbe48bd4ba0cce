import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from search_support import places, stock
from support import conversation

from onrecord.interfaces.api import open_memory
from onrecord.knowledge.home import Home
from onrecord.search.questions.answers import size

FILLER = "This sentence says nothing of note. " * 200
LONG = f"{FILLER}The turbine needs a new gasket. {FILLER}"
CHATS = [
    conversation(
        "The py api url, the py api url: which py api url?",
        "Set PY_API_URL in the environment.",
        "That closes #57 for version 10.2.",
        "It took 57 minutes, 10 for each of 2 steps.",
        id="names",
        project="crm",
    ),
    conversation(
        "हमने डेटाबेस बदलने का फैसला किया।", "कल मौसम अच्छा रहेगा।", "我们决定更换数据库。", "明天天气很好。", id="scripts"
    ),
    conversation("Which queue should carry the invoices?", "Take RabbitMQ.", id="question-1", title="Messaging plans"),
    conversation("Tell me.", LONG, "Thanks.", "Welcome.", id="question-2"),
    conversation("The pump failed again.", id="march", day="2026-03-05"),
    conversation("The pump failed again.", id="may", day="2026-05-05"),
    conversation("```\nvalve valve\n```", "Check the valve.", id="code"),
]


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("turns"))
    stock(home, *CHATS)
    with open_memory(home.path) as opened:
        yield opened


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("PY_API_URL", ("names", 1)),
        ("#57", ("names", 2)),
        ("10.2", ("names", 2)),
        ("डेटाबेस क्यों बदला?", ("scripts", 0)),
        ("数据库", ("scripts", 2)),
        ("为什么要更换数据库", ("scripts", 2)),
        ("messaging", ("question-1", 0)),
        ("valve", ("code", 1)),
        ("pump", ("may", 0)),
        ("pump in March 2026", ("march", 0)),
        ("what happened on 2026-03-05", ("march", 0)),
    ],
)
def test_the_right_turn_comes_first(memory, query, first):
    assert places(memory.search_conversations(query))[0] == first


def test_an_answer_is_found_by_its_question(memory):
    assert places(memory.search_conversations("queue for invoices")) == [("question-1", 0), ("question-1", 1)]


def test_filters(memory):
    assert places(memory.search_conversations("pump", since="2026-04-01")) == [("may", 0)]
    assert places(memory.search_conversations("pump as of 2026-04-01")) == [("march", 0)]
    assert places(memory.search_conversations("valve", role="user")) == [("code", 0)]
    assert places(memory.search_conversations("pump", project="crm")) == []


@pytest.mark.parametrize("query", ["Who won the football world cup?", "#58", "क्रिकेट का नतीजा", "足球比赛"])
def test_an_absent_subject_is_empty_with_a_reason(memory, query):
    answer = memory.search_conversations(query)
    assert answer["results"] == []
    assert answer["reason"].startswith("No turn is about this subject.")


def test_a_long_turn_is_cut_to_the_match(memory):
    (found,) = memory.search_conversations("gasket")["results"]
    assert found["text"].startswith("The turbine needs a new gasket.")
    assert LONG[found["cut"]["start"] : found["cut"]["end"]] == found["text"]
    assert len(found["text"]) <= 700 < found["cut"]["length"] == len(LONG)


def test_a_long_turn_can_be_read_to_its_end_within_the_budget(memory):
    text = ""
    while len(text) < len(LONG):
        answer = memory.read_conversation("question-2", 1, context=1, offset=len(text), max_tokens=1000)
        assert size(answer) <= 4000
        before, turn, after = answer["results"]
        assert (before["text"], after["text"]) == ("Tell me.", "Thanks.")
        text += turn["text"]
    assert text == LONG


@pytest.mark.parametrize(
    ("id", "turn", "reason"), [("question", 0, "Several"), ("nowhere", 0, "No conversation"), ("may", 4, "has 1 turn")]
)
def test_a_citation_that_leads_nowhere_says_why(memory, id, turn, reason):
    assert reason in memory.read_conversation(id, turn)["reason"]


@settings(max_examples=20)
@given(st.text(st.characters() | st.sampled_from("\0\ud800'%*/\\.~ "), max_size=30))
def test_any_text_gets_an_answer(memory, text):
    for ask in (
        memory.search,
        memory.search_conversations,
        memory.history,
        memory.trace_error,
        memory.read_conversation,
    ):
        assert "results" in ask(text)
    assert "results" in memory.search("pump", project=text, path=text)
