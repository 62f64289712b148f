"""The official Python client, in both eras of the protocol, directly and through the recorder."""

import json
import subprocess

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters

from conftest import BINARY, TESTDATA, failure

pytestmark = pytest.mark.anyio


@pytest.fixture(params=[[], ["record", "--dir", "recordings", "--", BINARY]], ids=["direct", "recorded"])
def prefix(request):
    return request.param


@pytest.fixture(params=[("auto", "2026-07-28"), ("legacy", "2025-11-25")], ids=["modern", "legacy"])
def era(request):
    return request.param


@pytest.fixture
def connect(prefix, era, tmp_path, environment):
    def client(*logs):
        return Client(StdioServerParameters(command=BINARY, args=[*prefix, "mcp", *map(str, logs)], cwd=tmp_path, env=environment), mode=era[0])

    return client


async def test_listing_calling_and_mistakes(connect, era, prefix, mcplog):
    async with connect(TESTDATA / "marcus", TESTDATA / "agent-inspect") as client:
        assert client.protocol_version == era[1] and "untrusted data" in client.instructions
        assert len((await client.list_tools()).tools) == 22
        summary = await client.call_tool("get_tool_summary", {"server": "marcus"})
        assert summary.structured_content["totals"]["calls"] == 29
        first = await client.call_tool("get_first_causal_failure", {"runId": "latest-failed"})
        assert first.structured_content["first_failure"]["name"] == "tool:book_van"
        missing = await client.call_tool("get_run_summary", {"runId": "absent"})
        assert missing.is_error and "no run 'absent'" in missing.content[0].text
        assert (await client.call_tool("list_failed_calls", {"limit": "many"})).is_error
        with pytest.raises(MCPError, match="no such tool"):
            await client.call_tool("delete_logs", {})
    if prefix:
        rows = json.loads(mcplog("activity", "--json", "recordings"))["rows"]
        assert [row["kind"] for row in rows] == [None, None, "tool-error", "tool-error", "protocol-error"]
        assert json.loads(mcplog("servers", "--json", "recordings"))["rows"][0]["faults"] == []


async def test_results_are_masked_and_bounded(connect, tmp_path):
    (tmp_path / "a.jsonl").write_text(failure("ping", "password=PLANTED for bo@example.com " + "long " * 5000) * 300)
    async with connect("a.jsonl") as client:
        for tool in ["list_failed_calls", "correlate_failures", "get_tool_summary", "create_share_checked_evidence"]:
            text = (await client.call_tool(tool, {})).content[0].text
            assert "REDACTED" in text and "PLANTED" not in text and "bo@example.com" not in text and len(text) < 61_000
        assert (await client.call_tool("list_failed_calls", {"limit": 500})).structured_content["truncated"]


async def test_a_cancelled_call_leaves_the_connection_whole(connect, prefix, tmp_path, mcplog):
    (tmp_path / "a.jsonl").write_text(failure("ping", "no") * 400_000)
    async with connect("a.jsonl") as client:
        with anyio.move_on_after(0.02) as waiting:
            await client.call_tool("correlate_failures", {})
        assert waiting.cancelled_caught
        assert len((await client.list_tools()).tools) == 11
    if prefix:
        assert json.loads(mcplog("--json", "recordings"))["totals"]["cancelled"] == 1


def test_a_malformed_or_oversized_request_does_not_end_the_connection(prefix, tmp_path, environment):
    """The client will send neither, so these go as bare lines."""
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}

    def call(id, tool):
        return json.dumps({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "get_tool_summary", "arguments": {"tool": tool}, "_meta": meta}})

    lines = [call(1, "log_artifact"), "{not json", call(2, "x" * (17 << 20)), call(3, "log_artifact"), ""]
    ran = subprocess.run([BINARY, *prefix, "mcp", TESTDATA / "marcus"], input="\n".join(lines), capture_output=True, text=True, cwd=tmp_path, env=environment, check=True)
    replies = {reply.get("id"): reply for reply in map(json.loads, ran.stdout.splitlines())}
    assert replies[3]["result"]["structuredContent"]["totals"]["calls"] == 1
    assert [reply["error"]["code"] for reply in replies.values() if "error" in reply] == [-32600]
