import pytest

from onrecord.extractors.offline.hosts import from_host
from onrecord.knowledge.conversation import HOST, Conversation, Turn
from onrecord.knowledge.errors import OnrecordError
from onrecord.pipelines.collect.outputs import as_text
from onrecord.pipelines.collect.ssh import Printed
from onrecord.redaction import Redactor

SECRET = "Zq7" + "hunter" + "Xw92k"


def fact(out, errors=b"", status=0, script="ls"):
    turn = Turn("0", "assistant", as_text(script, Printed(status, out, errors)), author="host db1")
    [found] = from_host(Redactor(bytes(32)).conversation(Conversation("c", HOST, "db1: ls", (turn,))))
    return found


@pytest.mark.parametrize(
    ("out", "errors", "quote"),
    [
        ("café crème, déjà vu\r\n".encode("cp1252"), b"", "café crème, déjà vu"),
        (b"ok", b"nginx version: 1.18\n", "ok\nnginx version: 1.18"),
        (b"\x1b]0;title\x07\x1b[1;31m\x1b[Kup\x1b(B\x1b[m\n", b"", "up"),
        (b"HOME=/srv\0LANG=C\0", b"", "HOME=/srv\nLANG=C"),
        (b"```\n\n# a\n````", b"", "```\n\n# a\n````"),
    ],
)
def test_output_becomes_plain_text(out, errors, quote):
    assert [citation.quote for citation in fact(out, errors).evidence] == [quote]


@pytest.mark.parametrize(
    ("output", "status", "ending"),
    [
        ("1.18", 0, "`1.18`"),
        ("\n \n", 0, "nothing"),
        ("inactive", 3, "`inactive` and ended with status 3"),
        ("ended with status 1\nb", 0, "2 lines"),
        ("a b\n\n" * 9000, 0, "17,999 lines, quoted in part"),
        ("x" * 9999, 0, "1 line, quoted in part"),
    ],
    ids=range(6),
)
def test_a_statement_says_what_was_printed(output, status, ending):
    found = fact(output.encode(), status=status)
    assert found.statement == f"On db1, `ls` printed {ending}"
    assert len(found.evidence[0].quote) <= 4000


@pytest.mark.parametrize(
    ("script", "named"),
    [("echo `id`", "a script"), ("# jobs\ncrontab -l", "`# jobs ⏎ crontab -l`"), (f"ls {'a' * 80}", "`ls …`")],
)
def test_a_script_that_the_statement_cannot_hold_is_quoted(script, named):
    found = fact(b"a", script=script)
    assert found.statement == f"On db1, {named} printed `a`"
    assert [citation.quote for citation in found.evidence] == ["a", script]


@pytest.mark.parametrize(
    "line", ["pass\x1b[Kword=§", "bindpw §", "[smtp.example.net]:587 mailer:§", "root:§:12000:0:99999:7:::"]
)
def test_a_secret_in_a_hosts_files_is_masked(line):
    secret = SECRET[:13]
    assert secret not in fact(b"", line.replace("§", secret).encode(), status=2).model_dump_json()


@pytest.mark.parametrize(
    ("status", "out", "why"),
    [(124, b"a", "cut off"), (137, b"a", "cut off"), (0, bytes(range(256)), "not text")],
    ids=range(3),
)
def test_half_an_output_or_a_binary_one_is_no_fact(status, out, why):
    with pytest.raises(OnrecordError, match=why):
        as_text("ls", Printed(status, out, b""))
