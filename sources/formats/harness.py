"""Tells what a person typed from what an agent's harness wrote in their name.

Anchors are made from the text that `classify` gives, so a change to it would change the ids in every home. What is
learnt about envelopes goes to `envelopes`, which `Draft.say` applies once a turn has its anchor.
"""

import re
from dataclasses import dataclass
from typing import Literal

from ...knowledge.hashing import stand_in
from . import questions
from .draft import MACHINE_TEXT, Draft, with_attachments

_WRAPPERS = (
    r"system[-_]reminder|system[-_]instructions?|ide_\w+|local-command-\w+|bash-std(?:out|err)|task-notification"
    r"|teammate-message|user-prompt-submit-hook|user-memory-input|environment_context|user_instructions|turn_aborted"
    r"|subagent_notification|user_shell_command|recommended_plugins|hook_prompt|session_context|skill|user_action"
    r"|(?:bash|agent)-notification|permissions instructions|additional_data|user_info|goal_context|hook_context"
)
# A wrapper opens a line, so that a person can still write about one within a sentence.
_OPENING = re.compile(rf"^[ \t]*<({_WRAPPERS})(?: [^<>]*)?>", re.MULTILINE)
_TRAILING_REMINDER = re.compile(r"<system-reminder>(?:(?!<system-reminder>).)*</system-reminder>\s*\Z", re.DOTALL)
_MACHINE = re.compile(
    r"\[Request interrupted by user|Stop hook|Caveat: The messages below|This session is being continued from"
    r"|Base directory for this skill|\[SUGGESTION MODE|# AGENTS\.md instructions|Unknown (?:skill|slash command): "
    r"|\[Image(?: source)?: [^\n]*\]\Z|(?:\[Image #\d+\]\s*)+\Z|Continue from where you left off\.\Z|Warmup\Z"
    r"|Tool loaded\.\Z|Your task is to create a detailed summary of the conversation|System: Please continue\."
    r"|Another language model started to solve this problem|Warning: (?:apply_patch was|The maximum number of)"
)
_PLAN = re.compile(r"(?:Implement the following plan|PLEASE IMPLEMENT THIS PLAN):?[ \t]*\n")
_PLAN_FOOTER = "If you need specific details from before exiting plan mode"
_SETTINGS = (
    "model effort fast config login logout resume rename add-dir cd theme color permissions mcp plugin plugins agents"
    " export copy ide output-style status usage context help exit quit clear"
)
_IDE_REQUEST = re.compile(r"^#+ My request for Codex:\s*", re.MULTILINE)
_PASTED = re.compile(r"<pasted_content\b[^<>]*>\n?(.*?)\n?(?:</pasted_content[^<>]*>|\Z)", re.DOTALL)
_REFUSALS = ("The user doesn't want to proceed", "The user doesn't want to take this action", "User rejected")
_FEEDBACK = re.compile(r"(?:the user said|provided the following reason for the rejection):\s*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Prompt:
    kind: Literal["speech", "command", "approved_plan", "shell", "machine"]
    text: str = ""
    context: str = ""  # what an editor put before it, in which there may be comments of the person's


def classify(raw: str) -> Prompt:
    text = _unwrapped(raw).strip()
    if text.startswith(("<command-name>", "<command-message>", "<command-args>")):
        arguments, name = _inside("command-args", text), _inside("command-name", text).lstrip("/")
        return Prompt("command", arguments) if arguments and name not in _SETTINGS.split() else Prompt("machine")
    if text.startswith("<bash-input>"):
        return Prompt("shell", _inside("bash-input", text))
    if plan := _PLAN.match(text):
        return Prompt("approved_plan", text[plan.end() :].partition(_PLAN_FOOTER)[0].strip())
    context = ""
    if text.startswith("#") and (request := _IDE_REQUEST.search(text)):
        context, text = text[: request.end()], text[request.end() :]
    if not (text or context) or _MACHINE.match(text):
        return Prompt("machine")
    pasted = [("pasted text", content) for content in _PASTED.findall(text)]
    return Prompt("speech", with_attachments(_PASTED.sub("", text).strip(), pasted) if pasted else text, context)


def add(draft: Draft, prompt: Prompt, anchor: str, at: object, *, typed: bool = False) -> str | None:
    """Adds a prompt as the turn that it is, if it is one."""
    if prompt.kind == "approved_plan":
        return draft.say("assistant", prompt.text, anchor, at, act="approved_plan")
    if prompt.kind in ("speech", "command"):
        anchor, text = anchor or stand_in("user", prompt.text), prompt.text if typed else prompt.context + prompt.text
        if text.startswith(questions.REPLY):
            anchor, text = f"{anchor}-more", questions.add_replies(draft, text, anchor, at)
        return draft.say("user", text, anchor, at, act=prompt.kind, typed=typed)
    draft.skipped[MACHINE_TEXT] += 1
    return None


def is_refusal(result: str) -> bool:
    return result.startswith(_REFUSALS) or (result.startswith("Permission ") and bool(_FEEDBACK.search(result[:400])))


def feedback(refusal: str) -> str:
    """What the person typed when they refused a tool call."""
    said = _FEEDBACK.search(refusal)
    text = _unwrapped(refusal[said.end() :]) if said else ""
    text = re.split(r"\n\s*Note: The user", text)[0].strip()
    return "" if text.startswith(("The user wants to clarify", "The user has indicated")) else text


def _unwrapped(text: str) -> str:
    if "<" not in text:
        return text
    kept = ""
    while opening := _OPENING.search(text):
        _, closed, rest = text[opening.end() :].partition(f"</{opening[1]}>")
        if not closed and (kept + text[: opening.start()]).strip():
            break
        if opening[1] == "task-notification":  # a line of advice follows the tag
            rest = re.sub(r"\A\s*(?:Read the output file|Full transcript available)[^\n]*", "", rest)
        kept, text = kept + text[: opening.start()], rest
    return _TRAILING_REMINDER.sub("", kept + text)


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
