"""Text that people save or pipe."""

import codecs
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onrecord.interfaces.setup.files import TextFile
from onrecord.knowledge.corrections import Correction, CorrectionsFile, parse
from onrecord.text.decoding import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("text", ["", "Müller", "José García\r\n", "The café costs 3 €.\n", "charset=koi8-r é"])
def test_short_text_is_read_as_windows_writes_it(text, encoding):
    assert decode(text.encode(encoding)) == text


@given(st.text(st.characters(min_codepoint=1, max_codepoint=127) | st.sampled_from("é€→ж😀")))
def test_utf_8_is_never_taken_for_something_else(password):
    assert decode(password.encode()) == password


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF16_BE + "# Café\n".encode("utf-16-be"),
        codecs.BOM_UTF8 + b"# Caf\xe9\n",
        "# Café\n".encode() + b"\x81\xff\n",
        "# 決めました\n".encode("cp932"),
    ],
)
def test_somebody_elses_file_keeps_its_bytes(tmp_path, data):
    path = tmp_path / "AGENTS.md"
    path.write_bytes(data)
    file = TextFile.read(path)
    file.write(f"{file.text}More\n")
    assert path.read_bytes().replace(b"\0", b"") == data.replace(b"\0", b"") + b"More\n"


def test_a_correction_in_a_code_page_is_read_and_spoils_no_other(tmp_path):
    line = json.dumps({"action": "add", "text": "Ask José first"}, ensure_ascii=False) + "\n"
    data = line.encode() + line.encode("cp1252")
    file = CorrectionsFile(tmp_path / "corrections.jsonl")
    file.path.write_bytes(data)
    file.append([Correction(action="add", text="Zażółć")])
    assert [found.text for found in parse(file.content())[0]] == ["Ask José first", "Ask José first", "Zażółć"]
    assert file.path.read_bytes().startswith(data)
