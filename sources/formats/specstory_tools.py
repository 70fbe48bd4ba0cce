"""Tool calls as SpecStory renders them. It shows what was written, but often not what an edit changed."""

import re

from ...knowledge.hashing import stand_in
from ..rebuilding import fences, patches
from . import harness, tools
from .draft import Draft
from .values import Json

_NAME = re.compile(r'data-tool-name="([^"]+)"|Tool use: \*\*([^*\n]+)\*\*')
_RESULT = re.compile(r"\n(`{3,})text\n")
_WRITTEN = re.compile(r"File created successfully at: (.+?)(?: \(file state.*)?$|The file (.+?) has been updated", re.M)
_SHOWN_PATH = re.compile(r"(?:Edit|Read) file: ([^<\n]+)|^ ?`([^`\n]+)`$", re.MULTILINE)
_PATCHED = re.compile(
    r"^\*\*(Add|Modify|Update|Delete):? `([^`\n]+)`\*\*\s*(?:```diff\n(.*?)\n```$)?", re.M | re.DOTALL
)
_QUESTION = re.compile(r"^\*\*(.+)\*\*\s+Options: *\n((?:- .*\n?)+)", re.MULTILINE)
_OPTION = re.compile(r"^- \*\*(.+?)\*\*(?: - (.*?))? *$", re.MULTILINE)


def add(draft: Draft, element: str, at: str | None, *, speaks: bool) -> None:
    named = _NAME.search(element)
    if named is None:
        return
    name = named[1] or named[2]
    element = element.removesuffix("</tool-use>").rstrip().removesuffix("</details>").rstrip()
    summary, _, body = element.partition("</summary>") if named[1] else ("", "", element[named.end() :])
    request, output = _split(body)
    outcome = _outcome(output)
    arguments = _arguments(name, summary, request, output)
    call = tools.begin(draft, "", name, arguments, at)
    if call.kind == "command" and not output and (blocks := list(fences.blocks(request))) and not blocks[-1].info:
        output = blocks[-1].content
        outcome = tools.outcome_in(output)
    tools.end(draft, call, outcome, output, existed="has been updated" in output)
    if name == "AskUserQuestion" and speaks:
        _questions(draft, request, at)
    if outcome == "rejected":
        draft.say("user", harness.feedback(output), at=at, act="rejection")


def _split(body: str) -> tuple[str, str]:
    """What was asked of the tool, and its result, which is the `text` block that closes the element."""
    results = list(_RESULT.finditer(body))
    written = [result for result in results if _WRITTEN.match(body, result.end())]
    if not results or not body.endswith("```"):
        return body, ""
    result = written[-1] if written else results[0]
    return body[: result.start()], body[result.end() :].rstrip("`").rstrip("\n")


def _outcome(output: str) -> tools.Outcome | None:
    if harness.is_refusal(output):
        return "rejected"
    if output.startswith("<tool_use_error>"):
        return "error"
    return tools.outcome_in(output) or ("ok" if output else None)


def _arguments(name: str, summary: str, request: str, output: str) -> Json:
    if name == "apply_patch":
        verbs = {"Modify": "Update"}
        parts = (f"*** {verbs.get(verb, verb)} File: {path}\n{diff}" for verb, path, diff in _PATCHED.findall(request))
        return {"input": "\n".join([patches.BEGIN, *parts])}
    path = _WRITTEN.match(output) or _SHOWN_PATH.search(request[:600])
    arguments: Json = {"path": (path[1] or path[2]).strip()} if path else {}
    if name == "Write":
        fenced = re.search(r"^(`{3,})[^\n]*\n(.*)\n\1\s*\Z", request, re.MULTILINE | re.DOTALL)
        return {**arguments, "content": fenced[2] if fenced else None}
    block = next((block for block in fences.blocks(request) if block.info in ("bash", "sh", "shell")), None)
    inline = re.search(r"\*\* `(.+)`\Z", summary, re.DOTALL) or re.search(r"^`(.+)`$", request, re.MULTILINE)
    if block or inline:
        command = block.content.rstrip("\n") if block else inline[1] if inline else ""
        purpose = request.strip().partition("\n")[0]
        return {**arguments, "command": command, "description": "" if purpose.startswith("`") else purpose}
    return arguments


def _questions(draft: Draft, request: str, at: str | None) -> None:
    """The answers to several questions are joined by commas, so they are parted only where that is certain."""
    asked, _, joined = request.partition("\n**Answer:**")
    questions = [(text, _OPTION.findall(options)) for text, options in _QUESTION.findall(asked)]
    rest = joined.strip()
    answers = rest.split(", ")
    if len(answers) != len(questions):
        answers = []
        for _, options in questions[:-1]:
            label = next((label for label, _ in options if rest.startswith(f"{label}, ")), None)
            if label is None:
                break
            answers.append(label)
            rest = rest.removeprefix(f"{label}, ").strip()
        if len(answers) == len(questions) - 1:
            answers.append(rest)
    for number, (text, options) in enumerate(questions):
        draft.ask(text, options, answers[number] if number < len(answers) else "", stand_in(text), at)
    if len(answers) < len(questions):
        draft.say("user", rest, at=at)
