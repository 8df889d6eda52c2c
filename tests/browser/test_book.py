"""Every page of the project's own site, in Chromium."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import hosted
from sites import ROOT, Site

DOCS = ROOT / "docs"
SOURCES = sorted(path.relative_to(DOCS) for kind in ("md", "ipynb") for path in DOCS.rglob(f"*.{kind}"))
PAGES = {f"{path.with_suffix('')}/".removesuffix("index/"): path for path in SOURCES if "/." not in f"/{path}"}
CUT_OFF = """() => [...document.querySelectorAll(".kz-rows")]
    .filter(rows => rows.offsetWidth > rows.parentElement.clientWidth + 1)
    .map(rows => `${rows.offsetWidth} px: ${rows.closest(".kz-display").dataset.tex}`)"""
# axe would examine each glyph. A formula in one colour is as well examined as one letter in a box of its size.
FEWER_GLYPHS = """() => [...document.querySelectorAll("mjx-math:not(:has(a))")]
    .filter(math => new Set([math, ...math.querySelectorAll("*")].map(part => getComputedStyle(part).color)).size < 2)
    .filter(math => math.getClientRects().length === 1)
    .map(math => [math, math.getBoundingClientRect()])
    .forEach(([math, {width, height}]) => {
        math.style.cssText = `display: inline-block; width: ${width}px; height: ${height}px; line-height: ${height}px`;
        math.textContent = "x";
    })"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    Site(ROOT).build("--site-dir", str(folder / "notes"))
    return folder


@pytest.fixture(scope="module")
def base(folder):
    with hosted(folder) as url:
        yield url + "notes/"


@pytest.mark.parametrize("path", [*PAGES, "tally/"])
def test_a_page_fits_and_is_accessible(visit, base, serious_findings, path):
    page = visit(base, path, 375, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.evaluate(FEWER_GLYPHS)
    assert serious_findings(page) == []
    page = visit(base, path, 1280, color_scheme="light")
    assert page.evaluate(CUT_OFF) == []
    assert not {"$", "\\"} & set("".join([page.title(), *page.locator(".md-nav").all_text_contents()]))
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 718, "height": 1000})  # A4 within 10 mm margins
    assert page.evaluate(CUT_OFF) == []
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 1280, "height": 800})
    page.evaluate(FEWER_GLYPHS)
    assert serious_findings(page) == []


def test_four_displays_in_five_fit_a_phone(visit, base):
    for path in ("t/mixture/", "partition/lemma12/", "partition/free-energy/"):
        page = visit(base, path, 375)
        assert len(page.evaluate(CUT_OFF)) <= page.locator(".kz-display").count() / 5


def test_notebooks_are_light_and_show_no_local_path(folder):
    notebooks = [folder / "notes" / url / "index.html" for url, path in PAGES.items() if path.suffix == ".ipynb"]
    assert [path for path in notebooks if path.stat().st_size >= 150_000] == []
    assert [path for path in notebooks if str(ROOT) in path.read_text("utf-8")] == []


def test_a_link_and_a_reload_land_on_their_row(visit, base):
    """Displays out of sight have no height of their own while the page loads."""
    path = "partition/lemma12/"
    row = "#" + visit(base, path).locator(".kz-row").nth(-12).get_attribute("id")
    page = visit(base, path + row)
    expect(page.locator(row)).to_be_in_viewport(ratio=1)
    page.mouse.wheel(0, -150)
    page.wait_for_timeout(500)
    top = page.locator(row).bounding_box()["y"]
    page.reload()
    page.wait_for_function(f"Math.abs(document.querySelector('{row}').getBoundingClientRect().y - {top}) < 2")
