"""How each agent wants to be told something: as context, or as the reason why a tool call is denied."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
# Given the event's name, what the agent sent, the text, and whether to deny.
Reply = Callable[[str, Json, str, bool], Json]


def claude(event: str, sent: Json, text: str, deny: bool) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, **_fields(text, deny)}}


def gemini(event: str, sent: Json, text: str, deny: bool) -> Json:
    return {"decision": "deny", "reason": text} if deny else claude(event, sent, text, deny)


def cursor(event: str, sent: Json, text: str, deny: bool) -> Json:
    if deny:
        return {"permission": "deny", "user_message": text, "agent_message": text}
    return {"additional_context": text} | ({"continue": True} if event == "beforeSubmitPrompt" else {})


def copilot(event: str, sent: Json, text: str, deny: bool) -> Json:
    if "hook_event_name" in sent:  # VS Code reads the same file, and speaks as Claude Code does
        return claude(sent["hook_event_name"], sent, text, deny)
    if event == "userPromptTransformed":
        return {"modifiedTransformedPrompt": f"{sent['transformedPrompt']}\n\n<hook_context>\n{text}\n</hook_context>"}
    return _fields(text, deny)


def _fields(text: str, deny: bool) -> Json:
    return {"permissionDecision": "deny", "permissionDecisionReason": text} if deny else {"additionalContext": text}
