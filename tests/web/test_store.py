"""The store of sessions, on SQLite and on PostgreSQL."""

import re
import stat
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from platformdirs import user_state_path
from starlette.testclient import TestClient

import educe
from educe.frontends.web import store as stores
from educe.frontends.web.store import Store, Unavailable

SUM = "".join(f'ask n{i}: integer "?". ' for i in range(4)) + "total = n0 + n1 + n2 + n3. goal total."


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    return (
        request.getfixturevalue("postgresql") if request.param == "postgresql" else str(tmp_path / "s.sqlite")
    )


@pytest.fixture
def scope():
    return uuid.uuid4().hex


@pytest.fixture
def later(monkeypatch):
    now = time.time
    return lambda seconds: monkeypatch.setattr(stores.time, "time", lambda: now() + seconds)


def test_sessions_expire_and_are_capped(location, scope, later):
    store = Store(location, scope, most=2)
    store.create("idle", "1")
    store.create("used", "2", has_answers=True)
    with pytest.raises(Unavailable):
        store.create("third", "3")
    later(2 * 3600)
    store.create("third", "3")
    assert [store.read(id) for id in ("idle", "used", "third")] == [None, "2", "3"]
    later(8 * 24 * 3600)
    assert store.read("used") is None


def test_requests_on_one_session_take_turns_across_servers(location, scope):
    servers = [Store(location, scope), Store(location, scope)]
    servers[0].create("a", "0")

    def count(number):
        with servers[number % 2].holding("a") as held:
            held.content = str(int(held.content) + 1)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(count, range(30)))
    assert servers[1].read("a") == "30"


def test_a_lease_lapses_and_its_holder_then_overwrites_nothing(location, scope, later):
    store = Store(location, scope)
    store.create("a", "old")
    with pytest.raises(Unavailable), store.holding("a") as slow:
        later(stores.LEASE_SECONDS + 1)
        with store.holding("a") as quick:
            quick.content = "quick"
        slow.content = "slow"
    assert store.read("a") == "quick"


def test_a_double_click_makes_one_call(location, scope):
    calls = []
    text = f'title "{scope}". ask go "?". function pay(). when go do call pay().'
    kb = educe.parse(text, {"pay": lambda: calls.append(time.sleep(0.05))})
    clients = [TestClient(educe.asgi(kb, location)) for _ in range(2)]
    path = f"/api/sessions/{clients[0].post('/api/sessions').json()['id']}/answers"
    with ThreadPoolExecutor() as pool:
        sent = list(
            pool.map(lambda client: client.post(path, json={"name": "go", "value": True}), clients * 2)
        )
    assert ([each.status_code for each in sent], len(calls)) == ([200] * 4, 1)


def test_the_default_store_is_the_owners_alone_and_holds_no_id():
    client = TestClient(educe.asgi(educe.parse(SUM)))
    id = client.post("/api/sessions").json()["id"]
    files = list(user_state_path("educe").glob("sessions.sqlite*"))
    assert files and {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    assert len(id) >= 43 and not any(id.encode() in path.read_bytes() for path in files)


def test_a_store_that_cannot_be_opened_is_named_without_its_password(cli, tmp_path):
    for store, words in (
        (tmp_path, "cannot open the store"),
        ("nosuch://me:secret@127.0.0.1/db", "nosuch://me@"),
    ):
        done = cli("serve", "car", "--store", store)
        assert (done.exit_code, words in done.stderr, "secret" in done.stderr) == (1, True, False)


def test_no_acknowledged_answer_is_lost_when_a_server_is_killed(location, scope, tmp_path):
    (path := tmp_path / f"{scope}.kb").write_text(SUM)
    command = ["educe", "serve", path, "--port", "0", "--store", location]
    servers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    try:
        doomed, other = (re.search(r"http://\S+", server.stdout.readline())[0] for server in servers)
        with httpx.Client(timeout=60, trust_env=False) as client:
            ids = [client.post(f"{doomed}api/sessions").json()["id"] for _ in range(10)]
            for number, base in enumerate((doomed, other, doomed, other)):
                for value, id in enumerate(ids):
                    sent = client.post(
                        f"{base}api/sessions/{id}/answers", json={"name": f"n{number}", "value": value}
                    )
                    assert sent.status_code == 200
                if number == 2:
                    servers[0].kill()
            results = [client.get(f"{other}api/sessions/{id}").json()["result"] for id in ids]
        assert [result["goals"]["total"]["values"][0]["value"] for result in results] == list(range(0, 40, 4))
    finally:
        for server in servers:
            server.kill()
            server.communicate()
