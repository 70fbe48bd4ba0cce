"""Every server here listens on loopback. Other names occur only in headers, or are refused before anything binds."""

import asyncio
import socket
from contextlib import contextmanager
from threading import Thread

import httpx2
import pytest
import uvicorn
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from search_support import record, statements, stock
from support import conversation, onrecord

from onrecord import __version__
from onrecord.interfaces.api import open_memory
from onrecord.interfaces.mcp_server import tokens
from onrecord.interfaces.mcp_server.http import application


@contextmanager
def serving(*names):
    with open_memory() as memory, socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(application(memory, "127.0.0.1", names), log_config=None, ws="none"))
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def status(url, **headers):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    headers = {"Accept": "application/json, text/event-stream", **headers}
    return httpx2.post(f"{url}/mcp", json=request, headers=headers, trust_env=False, timeout=60).status_code


def test_health_and_the_host_and_origin_checks():
    with serving() as url:
        health = httpx2.get(f"{url}/health", trust_env=False, timeout=60).json()
        assert (health["version"], health["schema"] >= 5, health["ready"]) == (__version__, True, False)
        assert status(url) == status(url, Origin="http://localhost:3000") == 200
        assert status(url, Host="other.example") == 421
        assert status(url, Origin="https://other.example") == 403
        assert httpx2.get(f"{url}/health", headers={"Host": "other.example"}, trust_env=False).status_code == 421


def test_a_token_is_needed_from_when_there_is_one_and_revoking_it_opens_nothing(home):
    with serving() as url:
        token = onrecord("token", "add", "laptop").out.strip()
        assert token not in (home.path / "mcp-tokens.json").read_text(encoding="utf-8")
        assert onrecord("token", "list").out == "laptop: all projects\n"
        assert "already" in onrecord("token", "add", "laptop", expect=2).err
        assert status(url) == status(url, Authorization="Bearer wrong") == 401
        assert status(url, Authorization=f"Bearer {token}") == 200
        onrecord("token", "revoke", "laptop")
        assert status(url) == status(url, Authorization=f"Bearer {token}") == 401
        (home.path / "mcp-tokens.json").write_text("{", encoding="utf-8")
        assert status(url) == 503


def test_a_token_from_the_environment_and_a_further_name(monkeypatch):
    token = "sesame-" * 3
    monkeypatch.setenv(tokens.VARIABLE, token)
    with serving("memory.example") as url:
        assert status(url, Host="memory.example:8765") == 401
        assert status(url, Host="memory.example:8765", Authorization=f"Bearer {token}") == 200
        assert status(url, Host="other.example", Authorization=f"Bearer {token}") == 421


def test_a_projects_token_reads_no_other_project(home):
    chats = [conversation(f"Use Postgres for the {name}.", id=name, project=name) for name in ("crm", "shop")]
    stock(home, *chats, records=[record(chat.turns[0].text, project=chat.id, chat=chat.id) for chat in chats])

    async def visit(url, token, own, other):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
        ):
            found = await client.call_tool("memory_search", {"query": "postgres", "project": "all"})
            assert statements(found.structured_content) == [f"Use Postgres for the {own}."]
            refused = await client.call_tool("read_conversation", {"conversation_id": other})
            assert refused.structured_content["results"] == []
            assert {page.name.split("/")[0] for page in (await client.list_resources()).resources} == {own}
            await client.read_resource(f"onrecord://pages/{own}/DECISIONS.md")
            with pytest.raises(MCPError, match="no such page"):
                await client.read_resource(f"onrecord://pages/{other}/DECISIONS.md")

    async def both(url):
        pairs = [("crm", "shop"), ("shop", "crm")]
        await asyncio.gather(*(visit(url, tokens.add(home, own, [own]), own, other) for own, other in pairs))

    with serving() as url:
        asyncio.run(both(url))


@pytest.mark.parametrize("flags", [["--host", "0.0.0.0"], ["--host", ""], ["--allow-host", "memory.example"]])
def test_another_address_is_refused_before_anything_binds(monkeypatch, flags):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to listen"))
    assert "needs a token" in onrecord("mcp", "--http", *flags, expect=2).err


def test_a_short_token_and_a_busy_port_are_plain_errors(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        flags = ["mcp", "--http", "--port", busy.getsockname()[1]]
        assert "Choose another with --port" in onrecord(*flags, expect=1).err
        monkeypatch.setenv(tokens.VARIABLE, "1234")
        assert "too easy to guess" in onrecord(*flags, expect=2).err
