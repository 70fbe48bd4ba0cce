"""Says what is wrong with onrecord.toml in the terms of the person who typed it. No value is quoted."""

import re
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from ..errors import OnrecordError

_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|#.*""")
# What a refused line looks like once its strings are emptied, and what to do about it.
_SLIPS = (
    (r"[“”„‘’«»]", "Use straight quotes, \" or ', in place of the curly ones."),
    (r"[\xa0\u2000-\u200b\u202f\u3000\ufeff]", "That line holds an invisible or non-breaking space. Type it again."),
    (r"^\s*(?:```|\{\\rtf)", "The file must be plain text, with nothing around the settings."),
    (r"^\s*(?://|;)|\s(?://|;)", "A comment starts with #."),
    (r"^\s*[\w.-]+\s*:", "A setting is written `name = value`."),
    (r"=\s*(?:True|False|TRUE|FALSE|[Yy]es|[Nn]o|[Oo]n|[Oo]ff)\s*$", "Write true or false, in lower case."),
    (r'[=\[,]\s*r""', "Leave out the r: text in 'single quotes' is taken as it stands."),
    (r"^\s*\[[^\]=]*\w \w", 'A name with a space needs quotes, as in [projects."my app"].'),
    (r'=\s*(?:""\s*,|\()', 'Several values go in brackets: ["one", "two"].'),
    (r'""[\s;]+""|^\s*"",?\s*$', "Put a comma between the values of a list."),
    (r"=\s*\d+,\d+\s*$", "Write a number with a decimal point, and with no commas."),
    (r"=\s*$", "Give it a value, or remove the line."),
    (r"""^[^"']*(?:""[^"']*)*["'][^"']*$""", "A quote is not closed."),
    (r"""=\s*\[?\s*(?!true|false|[\d.]+\s*$)[^\s"'\[{]""", "Text and times need quotes, and numbers no unit."),
)
_EXPECTED = {
    "tuple_type": 'should be a list, such as ["one", "two"]',
    "string_type": "should be text in quotes",
    "path_type": "should be one path in quotes",
    "bool_type": "should be true or false",
    "bool_parsing": "should be true or false",
    "float_parsing": "should be a number, with a decimal point and no unit",
    "int_parsing": "should be a whole number, with no unit",
    "dict_type": "should be a table: a heading in [brackets], with `name = value` lines below it",
    "model_type": "should be a table: a heading in [brackets], with `name = value` lines below it",
}
# What editors, browsers and guesses make of the name. Copies that were put aside, such as `.bak`, are not among them.
_MISNAMED = re.compile(r"(?i)\.?onrecord(?: ?\(\d\))?(?:\.(?:toml?|tml|txt|rtf|ini|cfg|conf|ya?ml))+ ?")


def refuse_misnamed(file: Path) -> None:
    """Raises if settings were saved under a name that is not read. What they deny would be stored in clear."""
    for other in sorted(file.parent.iterdir()):
        if other.name == file.name or not _MISNAMED.fullmatch(other.name) or not other.is_file():
            continue
        if not file.exists():
            raise OnrecordError(
                f"{other} is not read: rename it to {file.name}. Windows hides an ending such as .txt until "
                '"File name extensions" is ticked under View.'
            )
        if other.read_bytes() != file.read_bytes():
            raise OnrecordError(f"{other} is not read. Move its settings into {file.name} beside it, and delete it.")


def syntax_hint(error: tomllib.TOMLDecodeError, text: str) -> str:
    """Returns a sentence, after a space, on the likely slip; or nothing."""
    said = str(error)
    if "\\" in said.replace("'\\n'", "") or "hex" in said or "Unicode scalar" in said:
        return " Put Windows paths and patterns in 'single quotes', where a backslash is no escape."
    if "twice" in said or "overwrite" in said:
        return " A heading or a setting may stand only once, so join the two."
    number = re.search(r"line (\d+)", said)
    line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
    bare = _STRING.sub(lambda found: "" if found[0][0] == "#" else '""', line)
    return next((f" {hint}" for slip, hint in _SLIPS if re.search(slip, bare)), "")


def value_faults(error: ValidationError, model: type[BaseModel]) -> Iterator[str]:
    for fault in error.errors():
        where = [part for part in fault["loc"] if isinstance(part, str)]
        name = ".".join(where) + "".join(f" (value {part + 1})" for part in fault["loc"] if isinstance(part, int))
        if fault["type"] == "extra_forbidden":
            yield f"{name} is not a setting{_meant(where, model)}"
        elif fault["type"] in _EXPECTED:
            yield f"{name} {_EXPECTED[fault['type']]}"
        else:
            yield f"{name}: {fault['msg'].removeprefix('Value error, ')}"


def _meant(where: list[str], model: type[BaseModel]) -> str:
    """The setting that is spelled nearly so, or the heading under which this one belongs."""
    tables = dict(_tables(model, ()))
    key = where[-1].lower().replace("-", "_")
    here = next((keys for path, keys in tables.items() if _fits(path, where[:-1])), [])
    homes = [path for path, keys in tables.items() if key in keys]
    if homes and key not in here:
        places = (f"under [{'.'.join(path)}]" if path else "above the first heading" for path in homes)
        return f" here: it belongs {' or '.join(places)}"
    near = get_close_matches(key, here, n=1) or [name for name in here if name in key]
    return f" (the nearest is `{near[0]}`)" if near else ""


def _fits(path: tuple[str, ...], where: list[str]) -> bool:
    return len(path) == len(where) and all(part in (given, "NAME") for part, given in zip(path, where, strict=True))


def _tables(model: type[BaseModel], path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    yield path, list(model.model_fields)
    for name, field in model.model_fields.items():
        kinds: list[tuple[Any, tuple[str, ...]]] = [(field.annotation, (name,))]
        kinds += ((kind, (name, "NAME")) for kind in get_args(field.annotation))
        for kind, steps in kinds:
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from _tables(kind, (*path, *steps))
