"""The page in headless Chromium."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from conftest import BINARY, TESTDATA, failure

MARKUP = "<img src=x onerror=alert(1)></pre><script>alert(2)</script>{{ 7 * 7 }}"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not installed"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("dialog", complaints.append)
    yield page
    page.close()
    assert complaints == []


@pytest.fixture
def serve(tmp_path, environment):
    servers = []

    def start(*logs):
        servers.append(subprocess.Popen([BINARY, "serve", *logs], cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True))
        return servers[-1].stdout.readline().strip()

    yield start
    for server in servers:
        server.kill()


def test_the_report_sorts_opens_and_fits_a_phone(page, mcplog, tmp_path):
    mcplog("report", "-o", "report.html", TESTDATA / "marcus", TESTDATA / "agent-inspect")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert len(requests) == 1

    tools = page.locator("#tools tbody td:nth-child(2)")
    expect(tools.first).to_have_text("request_next_task")
    page.get_by_role("button", name="Calls").press("Enter")
    expect(tools.first).to_have_text("report_task_progress")
    page.get_by_role("button", name="Tool").click()
    expect(tools.first).to_have_text("book_van")

    expect(page.locator(".chain").first).to_be_hidden()
    page.locator("#errors summary").first.click()
    expect(page.locator(".chain").first).to_be_visible()

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_markup_in_a_log_shows_as_text(page, serve, tmp_path):
    (tmp_path / "a.jsonl").write_text(failure("<b>ping", MARKUP))
    page.goto(serve("a.jsonl"))
    expect(page.locator("#errors summary")).to_contain_text(f"<b>ping {MARKUP}")
    assert page.locator("img").count() == 0 and page.locator("script").count() == 1


def test_the_site_filters_and_opens_a_diff(page, serve):
    page.goto(serve(TESTDATA / "backlog"))
    page.get_by_role("button", name="Activity").click()
    expect(page.locator("details")).to_have_count(6)
    page.get_by_label("Task").fill("TASK-0007")
    page.get_by_label("Values and diffs").check()
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("details")).to_have_count(4)
    page.get_by_text("edited TASK-0007").click()
    expect(page.get_by_text("+Show the nearest docks.")).to_be_visible()


def test_the_site_shows_new_calls_by_itself(page, serve, tmp_path):
    (tmp_path / "a.jsonl").write_text(failure("ping", "no"))
    page.goto(serve("a.jsonl"))
    (tmp_path / "a.jsonl").write_text(failure("ping", "no") + failure("pong", "no"))
    expect(page.locator("#tools tbody tr")).to_have_count(2, timeout=30_000)
