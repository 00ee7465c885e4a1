"""What a visitor cannot do, and what a server does not give away."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.testclient import TestClient

import educe
from educe.api import Session, rulebase_of
from educe.session.visitors import resume_for_visitor

BANK = """
ask name: text "Name?". ask income: number "Income?".
relation payment(amount: number).
relation salary(who, amount: number). salary(boss, 987654).
relation approved(who).
function check(x).
limit = 424242.
if income > limit then rich.
rule secret_rule: when rich and name is ?n do call check(?n); add approved(?n); print "approved".
require income >= 0 else "Not negative.".
goal rich.
"""


def client_of(check=lambda name: None, base_url="http://127.0.0.1:8000", **settings):
    return TestClient(educe.asgi(educe.parse(BANK, {"check": check}), **settings), base_url=base_url)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("rich", True),
        ("limit", 1),
        ("today", "2020-01-01"),
        ("salary", [["me", 1]]),
        ("salary(me, 1)", True),
        ("approved", [["me"]]),
        ("income > 3", True),
        ("nothing", 1),
    ],
)
def test_a_visitor_gives_only_questions_and_rows_of_empty_relations(name, value):
    client = client_of()
    path = f"/api/sessions/{client.post('/api/sessions').json()['id']}/answers"
    refused = {"errors": [{"name": name, "message": f"there is no question called `{name}`"}]}
    for response in (
        client.post("/api/run", json={"case": {name: value}}),
        client.post("/api/sessions", json={"case": {name: value}}),
        client.post(path, json={"name": name, "value": value}),
    ):
        assert (response.status_code, response.json()) == (422, refused)
    assert client.post(path, json={"name": "payment", "value": [[3]]}).status_code == 200


@pytest.mark.parametrize("goal", ["salary", "salary(?w, ?a)", "limit", "income > 1"])
def test_a_visitor_cannot_read_the_data_through_goals(goal):
    assert client_of().post("/api/run", json={"case": {}, "goals": [goal]}).status_code == 422


def test_a_case_that_a_visitor_opens_keeps_only_what_they_could_have_answered():
    calls = []
    kb = educe.parse(BANK, {"check": calls.append})
    forged = kb.session(today="2001-01-01")
    forged.give(
        {"name": "Al", "income": 1, "payment": [3], "approved": ["Al"]}, assume={"rich": True, "limit": 0}
    )
    saved = forged.to_dict()
    saved["state"]["output"] = ["approved"]
    opened = Session(resume_for_visitor(rulebase_of(kb), saved))
    assert [given.name for given in opened.answers] == ["name", "income"]
    assert (opened.facts("payment"), opened.facts("approved"), opened.output, opened.today) == (
        [(3,)],
        [],
        [],
        None,
    )
    honest = kb.session()
    honest.give({"name": "Al", "income": 10**6})
    opened = Session(resume_for_visitor(rulebase_of(kb), honest.to_dict()))
    assert (opened.next_question(), opened.output, calls) == (None, ["approved"], [])


def test_on_loopback_a_foreign_host_is_refused():
    def status(host, **settings):
        return client_of(**settings).get("/health", headers={"host": host}).status_code

    assert [status(host) for host in ("localhost:8000", "127.0.0.1", "[::1]:8000")] == [200] * 3
    assert [status(host) for host in ("example.test", "127.0.0.1.example.test", "[", "")] == [400] * 4
    assert status("Example.test:443", hosts=["example.test"]) == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://127.0.0.1:8000"}, 201),
        ({"origin": "http://example.test"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
    ],
)
def test_a_page_of_another_site_cannot_post(headers, status):
    assert client_of().post("/api/sessions", headers=headers).status_code == status


def test_every_response_has_a_strict_policy_and_is_not_cached():
    client = client_of()
    for response in (client.get("/health"), client.get("/api/none"), client.post("/api/run")):
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert (response.headers["cache-control"], response.headers["x-content-type-options"]) == (
            "no-store",
            "nosniff",
        )


def test_a_large_body_and_too_many_sessions_are_refused():
    client, body = client_of(most_sessions=2), b'{"case": {}}'.ljust(1_000_000)
    assert [
        client.post("/api/run", content=each).status_code for each in (body, body + b" ", iter([body, b" "]))
    ] == [200, 413, 413]
    assert [client.post("/api/sessions").status_code for _ in range(3)] == [201, 201, 503]


def test_a_failure_shows_and_logs_no_answer_and_shows_no_rule(caplog):
    def check(name):
        raise ValueError(f"/home/secret {name}")

    response = client_of(check).post("/api/run", json={"case": {"name": "Zebedee", "income": 10**6}})
    assert (response.status_code, response.json()["errors"]) == (
        500,
        [{"name": None, "message": "the case could not be worked out"}],
    )
    assert "a request failed" in caplog.text and "Zebedee" not in caplog.text


def test_one_slow_case_does_not_hold_up_the_others():
    entered, released = threading.Event(), threading.Event()
    with client_of(lambda name: entered.set() or released.wait(60)) as client, ThreadPoolExecutor() as pool:
        slow = pool.submit(client.post, "/api/sessions", json={"case": {"name": "Al", "income": 10**6}})
        assert entered.wait(60)
        assert (client.post("/api/sessions").status_code, slow.done()) == (201, False)
        released.set()
        assert slow.result().status_code == 201
