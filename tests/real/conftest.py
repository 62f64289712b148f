"""mcplog against the real programs that read its output. A program that is missing is a failure."""

import json
import os
import socket
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TESTDATA = ROOT / "testdata"
BINARY = os.environ.get("MCPLOG_BINARY", str(ROOT / "target/debug/mcplog"))


def failure(tool, error):
    """A line of a Marcus conversation log."""
    return json.dumps({
        "tool_name": tool, "arguments": {"agent_id": "a1"}, "error": error, "response": {"success": False, "error": error},
        "event": f"MCP tool '{tool}' returned failure", "logger": "marcus", "level": "warning", "timestamp": "2026-03-09T10:00:00Z",
    }) + "\n"


@pytest.fixture
def environment(tmp_path):
    return {"HOME": str(tmp_path), "TZ": "UTC", "PATH": os.environ["PATH"]}


@pytest.fixture
def mcplog(tmp_path, environment):
    def run(*words):
        return subprocess.run([BINARY, *words], cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout

    return run


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def listen():
    """Starts the command that is made from a free port on loopback, and gives that port once it answers."""
    started = []

    def start(command):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        started.append(subprocess.Popen(command(port)))
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return port
            time.sleep(0.1)
        raise TimeoutError(f"nothing listens on port {port}")

    yield start
    for process in started:
        process.kill()
        process.wait()
