import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onrecord.sources import limits
from onrecord.sources.rebuilding import patches, replies, shell
from onrecord.sources.rebuilding.files import Files, Moment

CODE = "```python\nprint(1)\n```"


def after(script):
    files = Files()
    files.root = "/w"
    shell.replay(script, files, Moment(cwd="/w"))
    return {file.name: (file.content, file.exact) for file in files.artefacts() if not file.deleted}


def shown(*texts, has_tools=False):
    files = Files()
    for text in texts:
        replies.scan(text, files, Moment(), has_tools=has_tools)
    return {file.name: file.content for file in files.artefacts()}


@pytest.mark.parametrize(
    ("script", "files"),
    [
        ("cat > a.txt <<'EOF'\n$HOME; rm a.txt\nEOF", {"a.txt": ("$HOME; rm a.txt\n", True)}),
        ("cat <<EOF > a.txt\n$HOME\nEOF", {"a.txt": ("$HOME\n", False)}),
        ('cd sub && cat <<-E | sudo tee "a b.txt" >/dev/null\n\t\\$x\n\tE\nls', {"/w/sub/a b.txt": ("$x\n", True)}),
        ("D=/d\ncat > $D/a <<E\n1\nE\ncat >> /d/a <<E\n2\nE", {"/d/a": ("1\n2\n", True)}),
        ("@'\nx\n'@ | Set-Content -Encoding utf8 -Path a.ps1", {"a.ps1": ("x\n", True)}),
        ("cat > a.txt <<E\nx\nE\nsed -i s/x/y/ a.txt", {"a.txt": ("x\n", False)}),
        ("cat > t/a.txt <<E\nx\nE\ncp t/a.txt b.txt; rm -rf t", {"/w/b.txt": ("x\n", True)}),
        ("cat > a.txt <<E\nx\nE\nrm *.txt", {}),
        ("cat > a.txt <<E\nx\nE\necho 'rm a.txt' # rm a.txt", {"a.txt": ("x\n", True)}),
        ("cat > a <<A; cat > b <<B\n1\nA\n2\nB", {"a": ("1\n", True), "b": ("2\n", True)}),
        ("cat > a.txt <<E\nx\nE\nout=$(rm a.txt)", {}),
        ("cat > a.txt <<E\nx\nE\nsleep 1 & rm a.txt", {}),
        ("(echo 1; cat <<E) | tee a.txt\n2\nE", {}),
        ("python - > out.txt <<E\nprint(1)\nE", {}),
        ("git commit -m \"$(cat <<'E'\ncat > a <<X\nE\n)\"", {}),
    ],
)
def test_shell_commands(script, files):
    assert after(script) == files


def test_a_command_is_kept_without_the_file_that_it_spells_out():
    assert shell.without_contents("cat > a <<E\nx\nE\nsh a") == "cat > a <<E\n[file contents]\nE\nsh a"
    assert shell.without_contents("psql <<E\nselect 1\nE") == "psql <<E\nselect 1\nE"


@pytest.mark.parametrize(
    "text",
    [
        f"**hive.py**\n{CODE}",
        f"### 2. Main file (`hive.py`)\nIt starts the app.\n\n{CODE}",
        f"Save this as `hive.py`:\n\n{CODE}",
        f"Here's the updated hive.py:\n{CODE}",
        '```python title="hive.py"\nprint(1)\n```',
        "```python:hive.py\nprint(1)\n```",
        "1. Create `hive.py`:\n   ```python\n   print(1)\n   ```",
        "```bash\ncat > hive.py <<'E'\nprint(1)\nE\n```",
    ],
)
def test_a_block_that_names_its_file(text):
    assert shown(text) == {"hive.py": "print(1)\n"}


@pytest.mark.parametrize(
    "text",
    [
        CODE,
        f"Add this to `hive.py`:\n{CODE}",
        f"In `hive.py`:\n{CODE}",
        "**hive.py**\n```bash\npython hive.py\n```",
        "**hive.py**\n```python\nimport a\n# ... rest of the file\n```",
        "**hive.py**\n```python\n    return 1\n```",
        "### Node.js\n```js\nrun()\n```",
        f"<tool-use>\n`hive.py`\n{CODE}\n</tool-use>",
        "I've created a summary from sales.csv.",
        "You could create report.csv later.",
    ],
)
def test_excerpts_and_passing_names_are_not_files(text):
    assert shown(text) == {}


def test_an_agents_blocks_are_excerpts_unless_it_says_to_save_them():
    assert shown(f"**a.py**\n{CODE}", f"Save it as b.py:\n{CODE}", has_tools=True) == {"b.py": "print(1)\n"}


def test_markdown_may_hold_fences():
    assert shown(f"`README.md`\n```markdown\n# Hive\n{CODE}\nEnd\n```") == {"README.md": f"# Hive\n{CODE}\nEnd\n"}


def test_mentions_of_files_whose_content_is_not_shown():
    assert list(
        shown(
            "[Get it](sandbox:/mnt/data/hive%20log.xlsx) or sandbox:/mnt/data/b.zip.",
            "I've created hives.json and `frames.json` from old.json.",
            "I have generated two files:\n\n- **c.csv** – d.csv",
        )
    ) == ["/mnt/data/hive log.xlsx", "/mnt/data/b.zip", "hives.json", "frames.json", "c.csv"]
    assert shown(f"I've created hive.py.\n\n`src/hive.py`\n{CODE}") == {"src/hive.py": "print(1)\n"}


def test_earlier_versions_are_bounded():
    files = Files()
    for n in range(100):
        files.write("a", str(n), "tool", Moment())
    assert files.artefacts()[0].earlier == tuple(str(n) for n in range(99 - limits.EARLIER_VERSIONS, 99))


TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "  a\n", "\n", "-- c\n"]), max_size=25)


@given(TEXTS, TEXTS, st.integers(0, 3))
def test_a_unified_diff_leads_to_the_new_file(old, new, context):
    diff = "".join(difflib.unified_diff(old, new, "a", "b", n=context))
    assert patches.hunks(diff)("".join(old)) == "".join(new)
