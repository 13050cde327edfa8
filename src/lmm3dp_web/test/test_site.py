"""The server that every page shares, its Stop, and the list of reports. No ROS."""

import json
import shutil
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from queue import Queue
from threading import Event, Thread

import pytest
from playwright.sync_api import expect

from browser import browser_page, free_port, needs_browser
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_planner.journal import Journal, new_run_folder
from lmm3dp_web.report_pages import add_report_pages
from lmm3dp_web.site import Site

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def stops():
    return Queue()


@pytest.fixture
def site(stops, tmp_path, monkeypatch):
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path))
    with Site(free_port(), lambda: stops.put(None) or "Stopped.") as site:
        add_report_pages(site)
        yield site


def request(site, path, body=None, **headers):
    connection = HTTPConnection(site.url.removeprefix("http://"), timeout=60)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    headers["Content-Type"] = "application/json"
    connection.request("GET" if body is None else "POST", path, body, headers)
    with connection.getresponse() as reply:
        return reply.status, reply.read().decode()


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://another.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "http://another.example", "Host": "another.example"},
        {"Origin": "http://localhost.another.example", "Host": "localhost.another.example"},
    ],
)
def test_only_its_own_pages_may_act(site, stops, headers):
    assert request(site, "/stop", "{}", **headers)[0] in (400, 403)
    assert stops.empty()


def test_a_tunnel_may_change_the_port(site):
    status, _ = request(site, "/stop", "{}", Host="localhost:9", Origin="http://localhost:9")
    assert status == 200


def test_another_site_may_link_to_a_page_and_not_read_one(site):
    assert request(site, "/reports", Host="another.example")[0] == 400
    foreign = {"Sec_Fetch_Site": "cross-site"}
    assert request(site, "/reports", Sec_Fetch_Dest="image", **foreign)[0] == 403
    assert request(site, "/reports", Sec_Fetch_Dest="document", **foreign)[0] == 200


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        ('{"keys": 2}', 200, "4"),
        ('{"keys": -1}', 409, "Too few."),
        ('{"keys": "two"}', 400, "keys: Input should be a valid integer"),
        ("{}", 400, "keys: Field required"),
        ("[]", 400, "dictionary"),
        ("{", 400, "could not understand"),
    ],
)
def test_an_action_checks_its_request(site, body, status, said):
    def double(keys: int) -> str:
        if keys < 0:
            raise Lmm3dpError(ErrorCode.BAD_CONFIGURATION, "Too few.")
        return str(2 * keys)

    site.action("double", double)
    got, reply = request(site, "/double", body, Origin=site.url)
    assert got == status
    assert said in json.loads(reply)["message"]


def test_a_port_in_use_is_named(site):
    port = int(site.url.rpartition(":")[2])
    with pytest.raises(Lmm3dpError, match=f"The port {port} is in use"):
        Site(port, lambda: "")


def test_a_report_is_found_by_its_name_alone(site, tmp_path):
    elsewhere = shutil.copytree(Path(__file__).parent / "run_v1", tmp_path / "elsewhere")
    for name in ("../elsewhere", elsewhere, ""):
        assert request(site, f"/reports/alone?name={name}")[0] == 404


@needs_browser
def test_in_a_browser_stop_always_leaves_and_other_sites_reach_nothing(site, stops):
    run = shutil.copytree(Path(__file__).parent / "run_v1", new_run_folder())
    Journal(new_run_folder()).begin(MARKUP, "offline")
    released = Event()
    site.action("slow", lambda: released.wait(60) and None)
    with browser_page(f"{site.url}/reports") as page:
        assert page.title() == "lmm3dp"
        expect(page.locator(".entries li").first).to_contain_text(MARKUP)
        page.evaluate("import('/static/shell.js').then((shell) => { shell.post('/slow') })")
        page.get_by_role("button", name="Stop").click()
        expect(page.locator("#stop-answer")).to_have_text("Stopped.")
        expect(page.locator("#stop-answer")).to_be_hidden()
        assert stops.qsize() == 1
        stops.get()
        released.set()

        page.locator(f"a[href$='{run.name}']").click()
        page.frame_locator("iframe").locator("h1").click()
        page.keyboard.press("Escape")
        stops.get(timeout=60)

        with HTTPServer(("127.0.0.1", 0), framing(f"{site.url}/run")) as other:
            Thread(target=other.serve_forever, daemon=True).start()
            page.goto(f"http://127.0.0.1:{other.server_port}")
            page.evaluate(
                "(url) => fetch(url, {method: 'POST', mode: 'no-cors'}).then(String, String)",
                f"{site.url}/stop",
            )
            assert page.frames[1].locator("#stop").count() == 0
            other.shutdown()
        assert stops.empty()

        page.goto(site.url)
        site.close()
        page.keyboard.press("Escape")
        expect(page.locator("#stop-answer")).to_contain_text("press the robot's stop button")


def framing(url):
    class Handler(BaseHTTPRequestHandler):
        timeout = 2  # a browser opens connections that it never uses

        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<iframe src="{url}"></iframe>'.encode())

    return Handler
