import asyncio
import json
import os
import sys
from threading import Event

import duckdb
import pytest
from mcp import Client, MCPError, StdioServerParameters
from search_support import record, statements, stock
from support import conversation

from onrecord.interfaces.api import open_memory
from onrecord.interfaces.mcp_server.server import build
from onrecord.knowledge.store.working import open_store
from onrecord.search import memory as queries
from onrecord.search.library import Library
from onrecord.text import echo

POSTGRES = "Store the CRM in Postgres, through src/db.py."
CHAT = conversation(POSTGRES, "Done.", project="our/crm")
CALLS = {
    "memory_search": {"query": "postgres", "kind": ["decision"], "recall_token": "x"},
    "search_conversations": {"query": "postgres"},
    "read_conversation": {"conversation_id": "chat-1", "turn": 0},
    "project_briefing": {},
    "history": {"subject": "src/db.py"},
    "trace_error": {"error": 'File "/app/src/db.py", line 3'},
    "list_projects": {},
}


def fill(home):
    stock(home, CHAT, records=[record(POSTGRES, project="our/crm")])


def talk(exchange, server=None):
    async def run():
        with open_memory() as memory:
            async with Client(server or build(memory)) as client:
                return await exchange(client)

    return asyncio.run(run())


async def call_all(client):
    return {name: await client.call_tool(name, arguments) for name, arguments in CALLS.items()}


def test_the_tools_are_few_described_and_read_only():
    tools = talk(lambda client: client.list_tools()).tools
    assert [tool.name for tool in tools] == list(CALLS)
    assert all(tool.annotations.read_only_hint and tool.description and tool.output_schema for tool in tools)
    asked = tools[0].input_schema["properties"]
    bounds = {
        name: (asked[name]["minimum"], asked[name]["default"], asked[name]["maximum"])
        for name in ("limit", "max_tokens")
    }
    assert bounds == {"limit": (1, 10, 20), "max_tokens": (200, 6000, 20000)}


def test_an_empty_home_gives_reasons():
    for reply in talk(call_all).values():
        assert "onrecord run" in reply.structured_content["reason"]


def test_over_stdio_every_tool_answers_marked_and_without_heavy_imports(home, tmp_path):
    fill(home)
    script = (
        "import json, pathlib, sys; from onrecord.interfaces.cli import main; main(['mcp']); "
        "pathlib.Path('modules.json').write_text(json.dumps(list(sys.modules)))"
    )
    server = StdioServerParameters(command=sys.executable, args=["-c", script], env=dict(os.environ))
    for name, reply in talk(call_all, server).items():
        text = reply.content[0].text
        assert json.loads(text) == reply.structured_content
        assert echo.ANSWER in text[:80]
        assert ("our/crm" if name == "list_projects" else POSTGRES) in text
    loaded = json.loads((tmp_path / "modules.json").read_text(encoding="utf-8"))
    assert {"dagster", "presidio_analyzer", "polars", "wordllama"}.isdisjoint(loaded)


def test_pages_are_resources(home):
    fill(home)

    async def exchange(client):
        listed = {resource.name: resource.uri for resource in (await client.list_resources()).resources}
        with pytest.raises(MCPError, match="no such page"):
            await client.read_resource("onrecord://pages/other/DECISIONS.md")
        return (await client.read_resource(listed["our/crm/DECISIONS.md"])).contents[0].text

    text = talk(exchange)
    assert echo.ANSWER in text
    assert "Store the CRM in Postgres" in text


def test_faults_are_plain_and_quote_nothing(home, monkeypatch, caplog):
    fill(home)
    monkeypatch.setattr(queries, "search_records", lambda catalog, query, *_: int(query))

    async def exchange(client):
        faults = ({"since": "soon"}, {"limit": 21}, {})
        return [await client.call_tool("memory_search", {"query": "private words", **fault}) for fault in faults]

    replies = talk(exchange)
    for reply, named in zip(replies, ("ISO 8601", "limit", "unexpected ValueError"), strict=True):
        assert reply.is_error
        assert named in reply.content[0].text
    assert "private words" not in str(replies) + caplog.text


def test_it_answers_during_a_run_and_then_from_the_new_snapshot(home):
    fill(home)

    async def exchange(client):
        async def holds():
            return statements((await client.call_tool("memory_search", {"query": "CRM"})).structured_content)

        with open_store(home):
            during = await holds()
        stock(home, records=[record("Move the CRM to DuckDB.", project="our/crm")])
        return during, await holds()

    assert talk(exchange) == ([POSTGRES], ["Move the CRM to DuckDB."])


def test_a_query_under_way_keeps_its_snapshot(home):
    fill(home)
    library = Library(home)
    with library.open() as old:
        stock(home, records=[])
        with library.open() as new:
            assert [catalog.database.value("SELECT count(*) FROM records") for catalog in (old, new)] == [1, 0]
    with pytest.raises(duckdb.Error):
        old.database.value("SELECT 1")
    library.close()


def test_an_idle_reader_lets_go_of_the_file_but_keeps_what_it_worked_out(home):
    fill(home)
    library, closed = Library(home, idle_seconds=0), Event()
    with library.open() as first:
        close = first.database.close
        first.database.close = lambda: (close(), closed.set())
        shelf = first.shelf("turns")
    assert closed.wait(30)
    with library.open() as second:
        assert second.shelf("turns") is shelf
        assert second.database.value("SELECT count(*) FROM turns") == 2
