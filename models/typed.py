"""One attempt through instructor, for the providers that have it validate their answers."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .batch_file import messages
from .provider import Reply, Request

# Without a handler, each failed attempt that instructor logs would be printed between our own messages.
logging.getLogger("instructor").addHandler(logging.NullHandler())


def ask(
    client: Any, request: Request, read: Callable[[Any], Reply], fail: Callable[[BaseException], Reply], **options: Any
) -> Reply:
    """Returns what `read` makes of the server's response as JSON, or what `fail` makes of the client's error."""
    from instructor.core.hooks import Hooks

    # Hooks keep the response, since instructor drops the token counts of an attempt that fails.
    responses: list[Any] = []
    failures: list[BaseException] = []
    hooks = Hooks()
    hooks.on("completion:response", responses.append)
    hooks.on("completion:error", lambda error, **_: failures.append(error))
    try:
        answer = client.create(request.task.answer, messages(request), max_retries=0, hooks=hooks, **options)
    except Exception as error:
        if not responses:
            return fail(failures[0] if failures else error)
        answer = None
    try:
        return replace(read(responses[0].model_dump(warnings=False)), answer=answer)
    except (ValueError, LookupError, TypeError, AttributeError):
        return Reply("lost", cause="a reply that is no chat completion")
