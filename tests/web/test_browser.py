"""The served pages in Chromium: with and without JavaScript, by keyboard alone, and under axe-core."""

import random
import shutil
import socket
import subprocess
import sys
import threading
import time

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount

import educe
from tests.web.test_pages import ADVISORS, FAMILY, LAMP

playwright = pytest.importorskip("playwright.sync_api")
axe = pytest.importorskip("axe_playwright_python.sync_playwright")
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium")


@pytest.fixture(scope="module")
def bases():
    return {"family": educe.parse(FAMILY), "lamp": educe.parse(LAMP)} | {
        x: educe.load(x) for x in ADVISORS.split()
    }


@pytest.fixture(scope="module")
def address(bases, tmp_path_factory):
    """Of one server, with each knowledge base mounted under its name."""
    folder = tmp_path_factory.mktemp("stores")
    app = Starlette(
        routes=[Mount(f"/{name}", educe.asgi(kb, folder / f"{name}.db")) for name, kb in bases.items()]
    )
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def open_site(browser, address):
    contexts = []

    def open_(name, **options):
        contexts.append(browser.new_context(viewport={"width": 320, "height": 640}, **options))
        page = contexts[-1].new_page()
        page.goto(f"{address}/{name}/")
        return page

    yield open_
    for context in contexts:
        context.close()


def press(page, name):
    with page.expect_navigation():
        page.locator("main :is(a, button)", has_text=name).first.click(force=True)


def answer(page, *texts):
    for text in texts:
        if page.locator("[type=radio]").count():
            page.get_by_label(text, exact=True).check()
        else:
            page.locator("#q0").fill(text)
        press(page, "Continue")


def answer_at_random(page, rng):
    gives_up = page.locator("[role=alert]").count()
    for field in page.locator(".field").all():
        options = field.locator("fieldset > .choice input")
        if gives_up:
            field.locator(".others input").last.check(force=True)
        elif count := options.count():
            options.nth(1 if page.locator(".members").count() else rng.randrange(count)).check(force=True)
        elif (box := field.locator("input, textarea").first).get_attribute("type") == "date":
            box.fill(f"{rng.randint(2015, 2026)}-0{rng.randint(1, 9)}-15")
        else:
            box.fill(str(rng.choice([1, 2, 5, 12, 40, 700])))
    press(page, "Continue")


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("name", ADVISORS.split())
def test_every_advisor_shows_the_result_of_educe_run(open_site, tmp_path, name, scripts):
    page, rng = open_site(name, java_script_enabled=scripts), random.Random(f"{name} {scripts}")
    press(page, "Start")
    for _ in range(100):
        if not page.url.endswith("/question"):
            break
        answer_at_random(page, rng)
    press(page, "See the result")
    shown = page.locator(".outcome dd").all_inner_texts()
    assert shown or page.locator(".outcome p").count()
    saved = tmp_path / "answers.json"
    saved.write_bytes(page.request.get(page.url.replace("result", "download")).body())
    command = [sys.executable, "-m", "educe", "run", name, "--session", saved, "--reasons"]
    printed = subprocess.run(command, capture_output=True, text=True).stdout
    goals = [line.casefold() for line in printed.splitlines() if line[:1].isalnum()]
    assert goals
    for value in shown:  # a probability has no value
        assert any(value.casefold() in goal for goal in goals) or value.endswith("%)")


def test_a_household_is_changed_from_its_answers_and_back_and_reload_lose_nothing(open_site):
    page = open_site("family")
    press(page, "Start")
    page.get_by_label("From when?").fill("2026-01-01")
    page.get_by_label("Until when?").fill("2026-03-01")
    press(page, "Continue")
    answer(page, "Yes", "Sam", "3", "Yes")
    page.go_back()
    page.reload()
    answer(page, "Al", "9", "No")
    press(page, "How old is Al?")
    answer(page, "4")
    press(page, "See the result")
    assert "£400.00" in page.locator(".outcome").inner_text()
    assert page.locator(".document").inner_text().strip() == "For Sam, Al: £400.00."


def test_an_interview_by_keyboard_alone(open_site):
    page = open_site("lamp")

    def tab_to(selector):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        raise AssertionError(f"Tab never reaches {selector}")

    def enter():
        with page.expect_navigation():
            page.keyboard.press("Enter")

    tab_to(".primary")
    enter()
    for key in ("Space", "ArrowDown"):
        tab_to("#q0")
        page.keyboard.press(key)
        enter()
    tab_to(".primary")
    enter()
    assert "Filament" in page.locator(".outcome").inner_text()


def test_axe_finds_nothing_and_nothing_is_wider_than_a_small_phone(open_site):
    faults = []

    def check(page):
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        page.emulate_media(color_scheme="light")
        found = axe.Axe().run(page).response["violations"]
        page.emulate_media(color_scheme="dark")
        found += page.evaluate("axe.run({runOnly: ['color-contrast', 'link-in-text-block']})")["violations"]
        faults.extend((page.url, each["id"], each["nodes"][0]["html"]) for each in found)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320

    page = open_site("family", bypass_csp=True)
    check(page)
    press(page, "Start")
    press(page, "Continue")
    check(page)
    page.get_by_label("From when?").fill("2026-01-01")
    page.get_by_label("Until when?").fill("2026-03-01")
    press(page, "Continue")
    answer(page, "Yes", "Sam", "3")
    check(page)
    answer(page, "No")
    check(page)
    press(page, "See the result")
    check(page)

    page = open_site("lamp", bypass_csp=True)
    press(page, "Start")
    check(page)
    answer(page, "Yes", "Whole")
    check(page)
    for path in ("changes", "nothing"):
        page.goto(page.url.rpartition("/")[0] + f"/{path}")
        check(page)

    page = open_site("dentist", bypass_csp=True)
    press(page, "Start")
    page.goto(page.url.replace("question", "result"))
    assert page.locator("meter").count()
    check(page)
    assert faults == []
