"""A loopback model for real agent programs. It makes the given tool calls, one a request, and then speaks."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

REPLY = "All done."


def _anthropic(n, call):
    block = (
        {"type": "tool_use", "id": f"toolu_{n}", "name": call[0], "input": {}} if call else {"type": "text", "text": ""}
    )
    delta = (
        {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        if call
        else {"type": "text_delta", "text": REPLY}
    )
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{n}", "type": "message", "role": "assistant", "model": "mock", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(n, call):
    if not call:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": REPLY}]}
    elif isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{n}", "name": call[0], "input": call[1]}
    else:
        item = {"type": "function_call", "call_id": f"call_{n}", "name": call[0], "arguments": json.dumps(call[1])}
    return [
        {"type": "response.created", "response": {"id": f"resp_{n}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{n}"}},
    ]


def _completions(n, call):
    function = call and {"name": call[0], "arguments": json.dumps(call[1])}
    calls = [{"index": 0, "id": f"call_{n}", "type": "function", "function": function}]
    delta = {"role": "assistant"} | ({"tool_calls": calls} if call else {"content": REPLY})
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
    return [{"id": f"chat_{n}", "object": "chat.completion.chunk", "model": "mock", "choices": [choice]}]


def _gemini(n, call):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": REPLY}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


_APIS = {"/messages": _anthropic, "/responses": _responses, "/completions": _completions, "Content": _gemini}


@contextmanager
def serving(calls):
    """Yields its address, and the list of the requests that offered tools."""
    requests, calls = [], iter(calls)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            api = next((api for end, api in _APIS.items() if self.path.partition("?")[0].endswith(end)), None)
            if not api:
                return self.send_error(404)
            call = next(calls, None) if body.get("tools") else None
            requests.extend([json.dumps(body, ensure_ascii=False)] if body.get("tools") else [])
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in api(len(requests), call):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            return None

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
