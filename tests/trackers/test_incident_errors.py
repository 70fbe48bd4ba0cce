"""Reading errors, telling them apart, and ranking their suspects."""

import json
from functools import partial

import pytest
from incident_support import DOTNET, GO, JAVA, NODE, PHP, PYTEST, PYTHON, RUBY, RUST
from support import commit, git

from onrecord.pipelines.incidents.intake import NoErrorError, read_error
from onrecord.redaction import Redactor
from onrecord.search.questions.suspects import located, pull_request, suspects
from onrecord.sources.git.repositories import open_repository
from onrecord.text.traces import Frame, read_trace

REDACTOR = Redactor(bytes(32))
READ = {
    PYTHON: ("shop.errors.Unpriced: no price for order 48213", "/srv/app/shop/cart.py:3 /srv/app/shop/views.py:2"),
    NODE: (
        "TypeError: Cannot read properties of undefined (reading 'price')",
        "/usr/src/app/src/cart.js:14 file:///usr/src/app/src/main.js:7",
    ),
    JAVA: (
        "java.lang.IllegalStateException: order 48213 failed",
        "com/acme/shop/Cart.java:14 com/acme/shop/Orders.java:41",
    ),
    GO: ("panic: runtime error: index out of range [5] with length 3", "/build/cart/cart.go:14 /build/main.go:7"),
    PYTEST: ("KeyError: 'pen'", "shop/cart.py:3 tests/test_cart.py:7"),
    RUST: ("called `Option::unwrap()` on a `None` value", "src/cart.rs:14"),
    PHP: ("Exception: no price in /var/www/Cart.php:14", "/var/www/Cart.php:14 /var/www/index.php:7"),
    RUBY: (RUBY.partition("\n")[0], "app/cart.rb:14 app/main.rb:7"),
    DOTNET: ("System.FormatException: no price", "C:/shop/new/Cart.cs:14"),
}
PREFIXES = (
    "2026-03-02T10:11:12.1234567Z ",
    "test\tRun tests\t2026-03-02T10:11:12.1234567Z ",
    "\x1b[36mweb-1  | \x1b[0m",
    "2026-03-02T10:11:12.123456Z 01E \x1b[0K",
    "[10:11:12] ",
    "2026-03-02T10:11:12.123456+00:00 app[web.1]: ",
    "Mar  2 10:11:12 box shop[411]: ",
)


def read(error, redactor=REDACTOR):
    return read_error((error if isinstance(error, str) else json.dumps(error)).encode(), redactor)


@pytest.mark.parametrize("trace", READ, ids=["python", "node", "java", "go", "pytest", "rust", "php", "ruby", "dotnet"])
def test_a_trace_is_read_alike_from_any_log(trace):
    error = read(trace)
    assert (error.message, " ".join(f"{f.path}:{f.line}" for f in read_trace(error.trace).frames)) == READ[trace]
    noise = "error: could not warm the cache\n" + "step done\n" * 12
    for prefix, encoding in zip(PREFIXES, ("utf-8-sig", "utf-16", *["utf-8"] * 5), strict=True):
        log = "".join(f"{prefix}\x1b[31m{line}\x1b[0m\r\n" for line in (noise + trace).splitlines())
        logged = read_error(log.encode(encoding), REDACTOR)
        assert (logged.message, logged.fingerprint) == (error.message, error.fingerprint), prefix
        assert "warm" not in logged.trace and "\x1b" not in logged.trace


def test_the_last_trace_of_a_log_counts_and_a_chained_one_is_whole():
    other = PYTHON.replace("cart.py", "tax.py").replace("Unpriced", "Untaxed")
    assert read(other + PYTHON).fingerprint == read(GO + PYTHON).fingerprint == read(PYTHON).fingerprint
    assert read(JAVA + NODE).fingerprint == read(NODE).fingerprint
    chained = read(f"{other}\nDuring handling of the above exception, another exception occurred:\n\n{PYTHON}")
    assert "Unpriced" in chained.message and "Untaxed" in chained.trace


def test_failed_tests_of_one_file_are_told_apart_and_named():
    def failure(name, differences=1):
        diff = "E         - pen\n" * differences
        source = f"    def {name}():\n>       assert a == b\n"
        return f"_ {name} _\n\n{source}E       assert 1 == 2\n{diff}\nt.py:7: AssertionError\n"

    total, tax = read(failure("test_total")), read(failure("test_tax"))
    assert total.fingerprint != tax.fingerprint and "def test_tax" in tax.trace
    assert read(failure("test_total") + failure("test_tax")) == tax
    assert read(failure("test_tax", 50)).fingerprint == tax.fingerprint


def test_a_trace_is_unfolded_from_json_logs_and_from_a_second_escaping():
    secret = "Tr0ub4" + "dor-x91Zq"
    trace = PYTHON.replace("48213", secret)
    entries = [{"message": "up\nand running"}, {"password": secret, "error": {"stack_trace": trace}}, {"message": "ok"}]
    error = read("\n".join(map(json.dumps, entries)))
    assert "[PASSWORD_" in error.message and error.trace == PYTHON.replace("48213", error.message.split()[-1]).strip()
    docker = "\n".join(json.dumps({"log": f"{line}\n", "stream": "stderr"}) for line in PYTHON.splitlines())
    assert read(docker) == read({"stack_trace": json.dumps(PYTHON)[1:-1]}) == read(PYTHON)


def test_a_message_keeps_its_further_lines_and_the_log_after_it_stays_out():
    assert read(f"{PYTHON}  pen\n  ink\n  nib\nINFO Olive signed in\n").trace.endswith("pen\n  ink\n  nib")
    assert read(PYTHON.replace(" ", "\xa0")) == read(PYTHON)


def test_a_deep_trace_is_cut_in_its_middle():
    frames = "".join(f'  File "/srv/m{n}.py", line 1, in f\n    {"x" * 300}\n' for n in range(300))
    error = read(f"Traceback (most recent call last):\n{frames}RecursionError: too deep\n")
    assert len(error.trace) < 13_000 and error.trace.startswith("Traceback") and error.trace.endswith("too deep")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("no order 17", "no order 48213", True),
        ("no user 3f2b8c1e-9d4a-4b7e-a1c2-abcdefabcdef", "no user aaaabbbb-cafe-4fff-beef-0123456789ab", True),
        ("no charge ch_3Nk2xQ", "no charge ch_9Zz81a", True),
        ("<Cart at 0x7f3a2c>", "<Cart at 0xdeadbeef>", True),
        ("late since Mon, 2 Mar 2026 10:11:12", "late since Fri, 10 Apr 2026 01:02:03", True),
        ("took 1.5s on 10.1.2.3:5432", "took 30s on 10.9.9.9:6432", True),
        ("no mail for ann@acme-shop.com", "no mail for bob@other-shop.org", True),
        ("cannot open /app/a/prices.csv", "cannot open C:\\srv\\prices.csv", True),
        ("no Jos\xe9", "no Jose\u0301", True),
        ("'price'", "'sku'", False),
        ("'address1'", "'address2'", False),
        ("failed with status code 404", "failed with status code 500", False),
        ("cannot open prices.csv", "cannot open taxes.csv", False),
        ("找不到订单", "找不到用户", False),
    ],
)
def test_particulars_make_no_new_error(one, other, same):
    first = read({"error_type": "KeyError", "error_message": one})
    second = read({"error_type": "KeyError", "error_message": other}, Redactor(b"k" * 32))
    assert (first.fingerprint == second.fingerprint) is same


def test_the_place_cause_and_service_tell_errors_apart_but_not_lines_or_folders():
    moved = PYTHON.replace("/srv/app", "/opt/releases/20260302").replace("line 3", "line 31")
    fields = {"error_type": "Unpriced", "error_message": "no price for order 5", "environment": "staging"}
    assert read(moved).fingerprint == read(PYTHON).fingerprint == read({**fields, "stack_trace": PYTHON}).fingerprint
    others = [PYTHON, PYTHON.replace("in total", "in tax"), {"stack_trace": PYTHON, "service": "api"}, JAVA]
    others.append(JAVA.replace("NullPointer", "ClassCast"))
    assert len({read(error).fingerprint for error in others}) == len(others)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("  \n", "empty"),
        ('{"error_message": "cut', "not valid JSON"),
        ('{"stack_trace": "cut', "not valid JSON"),
        ('```json\n{"error_message": "a", "stack_trace": "b"}\n```', "not valid JSON"),
        ('{"error_message": "one"}\n{"error_message": "two"}', "one object"),
        ("[1]", "one object"),
        ('{"service": "api"}', "needs `error_type`"),
        ('{"stack_trace": {"a": 1}}', "should be text"),
        ("all\nis\nwell", "No line"),
    ],
)
def test_what_is_no_error_is_refused_with_its_cause(given, cause):
    with pytest.raises(NoErrorError, match=cause):
        read(given)


def test_a_change_at_the_failing_line_outranks_later_ones_and_has_its_merge_request(tmp_path):
    lines, root = [f"line_{n} = {n}\n" for n in range(120)], tmp_path / "shop"

    def change(n, message):
        lines[n] = f"{message.lower()} = 1\n"
        return commit(root, message, {"api/cart.py": "".join(lines), "web/cart.py": "", "shop/Cart.java": ""})

    change(0, "Start")
    git(root, "checkout", "-qb", "topic")
    broke = change(9, "Broke")
    git(root, "checkout", "-q", "main")
    git(root, "merge", "--no-ff", "-m", "Merge branch 'topic'\n\nSee merge request acme/shop!7", "topic")
    later = change(110, "Later (#4)")
    repository = open_repository(root)
    place = partial(located, repository, "HEAD")
    assert place([Frame("/srv/cart.py", 10, "")]) == []  # which of the two is anybody's guess
    assert place([Frame("other/Cart.java", 1, "")]) == [] != place([Frame("shop/Cart.java", 1, "")])
    assert len(place([Frame("api/cart.py", 10, "<genexpr>"), Frame("api/cart.py", 10, "total")])) == 1
    found = suspects(repository, "HEAD", place([Frame("/srv/api/cart.py", 10, "total")]), 3)[::2]
    assert [(one.commit.hash, one.reach) for one in found] == [(broke, 0), (later, None)]
    assert [pull_request(repository, "HEAD", one.commit) for one in found] == [7, 4]
    git(root, "remote", "add", "origin", "git@gitlab.com:acme/shop.git")
    assert [pull_request(open_repository(root), "HEAD", one.commit) for one in found] == [7, None]
