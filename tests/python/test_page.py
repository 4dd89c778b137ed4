import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

HOSTILE = "</script></text><script>window.ran=1</script><img src=x onerror=window.ran=1>"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            chromium_sandbox=os.geteuid() != 0,
            args=["--disable-gpu", "--disable-quic"],
        )


@pytest.fixture
def show(browser):
    """Opens a page offline. The test fails if it logs an error or asks for anything."""
    context, complaints = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"]), []

    def open_page(path, width=1200):
        page, address = context.new_page(), Path(path).resolve().as_uri()
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda request: request.url == address or complaints.append(request.url))
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert complaints == []


def copy(page, title):
    block = page.locator(".card[open] .block", has=page.locator("h4", has_text=title))
    block.get_by_role("button").click()
    block.get_by_text("Copied").wait_for()
    return page.evaluate("navigator.clipboard.readText()")


@pytest.mark.parametrize("puzzle, cells", [("dice-yut", 33), ("tag-chess", 16)])
def test_a_failure_can_be_copied_replayed_and_stepped_through(shell, show, puzzle, cells):
    shell(f"puzzlefuzz run {puzzle} -n 5 --profile deep --solver search --cmd 'echo 1' -o r", status=1)
    shell(f"puzzlefuzz gen {puzzle} --case 1 --profile deep -o case/")
    page = show("r/report.html")
    assert page.locator("figure svg").count() == 2
    assert copy(page, "Input") == Path("case/1.in").read_text()
    assert ",echo 1,WA,1," in shell(copy(page, "Replay"), status=1)

    scene, captions = page.locator(".card[open] .scene"), []
    assert scene.locator(".spot").count() == cells
    while scene.get_by_text("Next").is_enabled():
        before = scene.locator("svg").inner_html()
        scene.get_by_text("Next").click()
        captions.append(scene.locator(".caption").inner_text())
        assert scene.locator("svg").inner_html() != before
    assert [text for text in captions if "=" in text][-1].endswith("= " + Path("case/1.ans").read_text().strip())


@pytest.mark.parametrize("width", [340, 1400])
def test_users_text_stays_text_and_fits_the_window(shell, show, width):
    shell(f"puzzlefuzz run dice-yut -n 3 --cmd 'echo \"{HOSTILE}\"' --cmd 'echo {'x' * 300}' -o r", status=1)
    page = show("r/report.html", width)
    assert HOSTILE in page.locator("th.solver").first.inner_text()
    assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [None, 1, 0]
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_stress_writes_a_page_for_its_counterexample(shell, show):
    shell("puzzlefuzz stress tag-chess --cmd 'echo 1' --html found.html", status=1)
    page = show("found.html")
    assert page.locator(".scene .piece").count() == 16
    assert len(copy(page, "Input").split()) == 32
