"""`educe serve` and a published site on loopback, by the wall clock, for one visitor at a time."""

import http.client
import json
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from tests.benchmarks.harness import Row, Skip, Timing

CASE = {"engine_turns": False, "lights": "dim", "clamps_bad": False, "left_on": True, "battery_age": 6}


def serve(descriptor, store):
    """Runs in a process of its own: `car`, and an empty JSON route on the same server."""
    import uvicorn
    from starlette.responses import JSONResponse

    import educe

    advisor = educe.asgi(educe.load("car"), store)

    async def application(scope, receive, send):
        if scope.get("path") == "/empty":
            await receive()
            await JSONResponse({})(scope, receive, send)
        else:
            await advisor(scope, receive, send)

    listener = socket.socket(fileno=int(descriptor))
    uvicorn.Server(uvicorn.Config(application, log_level="warning")).run([listener])


@contextmanager
def server():
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryDirectory() as folder:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [sys.executable, "-m", __name__, str(listener.fileno()), f"{folder}/sessions.db"]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as process:
            try:
                yield listener.getsockname()
            finally:
                process.terminate()


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def run_route(seed, scale):
    def post(path):
        connection.request("POST", path, body, {"content-type": "application/json"})
        return connection.getresponse().read()

    body = json.dumps({"case": CASE}).encode()
    with server() as address:
        connection = http.client.HTTPConnection(*address)
        assert b'"battery"' in post("/api/run")
        pairs = [(seconds(post, "/api/run"), seconds(post, "/empty")) for _ in range(int(3000 * scale))]
    return Timing(*map(statistics.median, zip(*pairs, strict=True)))


def question_page(seed, scale):
    import httpx

    with server() as (host, port), httpx.Client(base_url=f"http://{host}:{port}", timeout=60) as client:
        token = client.get("/").text.split('name="csrf" value="')[1].split('"')[0]
        client.post("/start", data={"csrf": token, "step": "0"})
        assert "Does the engine turn over" in client.get("/question").text
        return Timing(statistics.median(seconds(client.get, "/question") for _ in range(200)), 0.02)


@cache
def published():
    """The seconds to the first question with an empty cache, and to each later page."""
    from playwright.sync_api import sync_playwright

    from tests.web.test_publish import hosted

    def press(button, heading):
        page.get_by_role("button", name=button, exact=True).click(force=True)
        page.wait_for_function("text => document.querySelector('h1')?.innerText.includes(text)", arg=heading)

    def begin():
        page.goto(address)
        page.wait_for_function("document.querySelector('button.primary')")
        press("Start", "engine turn over")

    if not (chromium := shutil.which("chromium")):
        raise Skip("needs Chromium")
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "educe", "publish", "car", "-o", Path(folder, "site")]
        if subprocess.run(command, capture_output=True).returncode:
            raise Skip("cannot fetch Pyodide")
        with hosted(Path(folder, "site")) as address, sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=chromium).new_page(bypass_csp=True)
            first, later = seconds(begin), []
            for answer, heading in ("No", "headlights"), ("Dim", "clamps"), ("No", "left on"), ("Yes", "old"):
                page.get_by_label(answer, exact=True).check()
                later.append(seconds(press, "Continue", heading))
    return first, statistics.median(later)


ROWS = [
    Row("web: POST /api/run on car", "an empty JSON route", 0.5, run_route),
    Row("web: a served question page", "20 ms", 1, question_page),
    Row("web: a published site's first question", "5 s", 1, lambda *_: Timing(published()[0], 5)),
    Row("web: a published site's next page", "100 ms", 1, lambda *_: Timing(published()[1], 0.1)),
]

if __name__ == "__main__":
    serve(*sys.argv[1:])
