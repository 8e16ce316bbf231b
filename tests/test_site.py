"""The site that `python docs/build.py` wrote, as Chromium shows it with no network."""

import re
import shutil
import threading
from contextlib import contextmanager
from functools import cache, partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.site

ROOT = Path(__file__).parent.parent
SITE = ROOT / "_docs"
SOURCES = {
    path.relative_to(ROOT / "nbs").with_suffix(".html").as_posix(): path
    for path in sorted([*ROOT.glob("nbs/**/*.ipynb"), *ROOT.glob("nbs/api/*.qmd")])
    if ".ipynb_checkpoints" not in path.parts
}
DESKTOP, PHONE = {"width": 1400, "height": 900}, {"width": 375, "height": 700}
RAW_MARKUP = re.compile(r"\$|\\[a-zA-Z]{2,}|\]\(|\*\*|:::|`|\|-{2,}|\?@")

PROSE = """main => {
    const copy = main.cloneNode(true);
    copy.querySelectorAll("pre, code, math, script, style").forEach(each => each.remove());
    return copy.textContent;
}"""
# Elements that pass the right edge of the window, outside any box that scrolls.
OVERFLOWING = """main => {
    const scrolls = e => e != main && (
        ["auto", "scroll"].includes(getComputedStyle(e).overflowX) || scrolls(e.parentElement));
    return [...main.querySelectorAll("*")]
        .filter(e => e.getBoundingClientRect().right > innerWidth + 1 && !scrolls(e.parentElement))
        .map(e => e.outerHTML.slice(0, 100));
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address():
    assert (SITE / "index.html").exists(), "build the site first: python docs/build.py"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextmanager
def visit(browser, base, name):
    """A page, which fails on leaving if it asked for anything outside `base` or met an error."""
    faults = []

    def block(route):
        faults.append(f"outside resource: {route.request.url}")
        route.abort()

    with browser.new_context(viewport=DESKTOP) as context:
        context.route(lambda url: not url.startswith(base), block)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("response", lambda r: r.status >= 400 and faults.append(f"{r.status}: {r.url}"))
        page.goto(base + name)
        yield page
    assert faults == []


@cache
def anchors(path):
    return set(map(unescape, re.findall(r'\sid="([^"]*)"', path.read_text("utf-8"))))


def is_broken(link):
    parts = urlsplit(link)
    target = SITE / unquote(parts.path).lstrip("/")
    target = target / "index.html" if target.is_dir() else target
    if not target.exists() or target.suffix in (".ipynb", ".qmd"):
        return True
    return bool(parts.fragment) and unquote(parts.fragment) not in anchors(target)


@pytest.mark.parametrize("name", SOURCES)
def test_page_is_whole(browser, address, name):
    with visit(browser, address, name) as page:
        main = page.locator("main")
        assert main.count() == 1, "the page is missing: build the site again"
        links = page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
        assert [link for link in links if link.startswith(address) and is_broken(link)] == []
        assert page.evaluate("[...document.images].filter(each => !each.naturalWidth).length") == 0

        assert not re.search(r"^#\s*\|", main.text_content(), re.MULTILINE), "a raw directive"
        prose = main.evaluate(PROSE)
        raw = [prose[max(m.start() - 30, 0) : m.end() + 30] for m in RAW_MARKUP.finditer(prose)]
        assert raw == []
        assert main.locator("merror, span.math").count() == 0, "an unrendered formula"

        for size in (DESKTOP, PHONE):
            page.set_viewport_size(size)
            main.evaluate("main => main.querySelectorAll('details').forEach(d => d.open = true)")
            assert main.evaluate(OVERFLOWING) == []


def test_a_lesson_shows_its_exported_code_and_folds_its_solutions(browser, address):
    name = "evidence/combination.html"
    cells = nbformat.read(SOURCES[name], as_version=4).cells
    solutions = sum("code-summary: Solution" in cell.source for cell in cells)
    with visit(browser, address, name) as page:
        expect(page.locator("pre", has_text="def combine(")).to_be_visible()
        expect(page.locator("details:not([open])", has_text="Solution")).to_have_count(solutions)
        expect(page.locator("details:not([open])", has_text="Imports")).to_have_count(1)
        assert solutions >= 2
        assert "ipywidgets" not in page.locator("main").text_content()


def test_a_solutions_output_shows_only_with_the_solution(browser, address):
    with visit(browser, address, "studies/abo3_lattice.html") as page:
        solution = page.locator(".answer:has(.cell-output)").first
        expect(solution.locator(".cell-output")).to_be_hidden()
        solution.locator("summary").click()
        expect(solution.locator(".cell-output")).to_be_visible()


@pytest.mark.parametrize("lesson", ["density/bandwidths", "density/estimator", "learn/iris92"])
def test_sliders_move_with_no_server(browser, lesson):
    with visit(browser, f"{SITE.as_uri()}/", f"{lesson}.html") as page:
        slider = page.locator(".frame-slider")
        seen = []
        for key in ("Home", "ArrowRight", "End"):
            slider.locator("input").press(key)
            frame = slider.locator(".frame:visible")
            expect(frame).to_have_count(1)
            expect(slider.locator("output")).to_have_text(frame.get_attribute("data-name"))
            seen.append(frame.locator("img").first.get_attribute("src"))
        assert len(set(seen)) == 3


@pytest.mark.parametrize(
    ("words", "name"), [("Zadeh", "evidence/rules.html"), ("write_cifs", "api/use.html")]
)
def test_search_finds_a_page(browser, address, words, name):
    with visit(browser, address, "course.html") as page:
        page.locator("#quarto-search input").press_sequentially(words)
        page.locator(f".aa-Panel a[href*='{name}']").first.click()
        page.wait_for_url(f"**/{name}*")
        expect(page.locator("main")).to_contain_text(words)
