"""The official Python client and server, in both eras of the protocol, with the recorder between them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, MCPError

from conftest import BINARY

pytestmark = pytest.mark.anyio


@pytest.fixture
def recorder(listen, tmp_path, environment):
    port = listen(lambda port: [sys.executable, Path(__file__).with_name("tides_server.py"), str(port)])
    words = ["record", "--dir", "rec", "--listen", "0", "--upstream", f"http://127.0.0.1:{port}/mcp"]
    with subprocess.Popen([BINARY, *words], cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True) as process:
        yield process
        process.kill()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_calls_pass_and_are_recorded(mode, recorder, mcplog):
    async with Client(recorder.stdout.readline().strip(), mode=mode) as client:
        assert (await client.call_tool("high_tide", {"port": "Porto"})).content[0].text == "06:40"
        assert (await client.call_tool("high_tide", {"port": "Atlantis"})).is_error
        assert (await client.call_tool("high_tide", {})).is_error
        with pytest.raises(MCPError):
            await client.call_tool("slack_water", {}, read_timeout_seconds=1)
        await client.list_tools()
    recorder.terminate()
    assert recorder.wait() == 0
    rows = json.loads(mcplog("activity", "--json", "rec"))["rows"]
    assert [(row["tool"], row["outcome"]) for row in rows[:3]] == [("high_tide", "ok"), *[("high_tide", "failed")] * 2]
    # Only within a session does a client say why it gave up.
    assert [(row["outcome"], row["kind"]) for row in rows[3:]] == [("failed", "timeout") if mode == "legacy" else ("cancelled", None)]
    assert json.loads(mcplog("incidents", "--json", "rec"))["rows"] == []
