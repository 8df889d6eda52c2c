"""A reader's visit to the sample site, in Chromium and under a sub-path."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import hosted
from sample_site import FILES
from sites import ROOT, Site

GAMMA = "part/gamma/"


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    config = (ROOT / "mkdocs.yml").read_text("utf-8").partition("\nnav:")[0]
    own = {"mkdocs.yml": config, "docs/assets/theme.css": (ROOT / "docs/assets/theme.css").read_text("utf-8")}
    site = Site(tmp_path_factory.mktemp("reading")).write(FILES | own)
    site.build()
    with hosted(site.root) as url:
        yield url + "site/"


@pytest.mark.parametrize("width", [375, 1280])
def test_math_marks_and_evidence_need_no_script(visit, base, width):
    page = visit(base, GAMMA, width, java_script_enabled=False)
    expect(page.locator("#eq-2 mjx-math")).to_be_visible()
    expect(page.locator(".kz-note")).to_be_visible()
    page.click("#eq-2 .kz-mark")
    expect(page.locator(".kz-card:visible")).to_be_in_viewport(ratio=1)
    expect(page.locator(".kz-card:visible .kz-changed").first).to_be_visible()


def test_the_keyboard_opens_and_closes_evidence(visit, base):
    page = visit(base, GAMMA)
    page.press("#eq-1 .kz-mark", "Enter")
    expect(page.locator(".kz-card:visible")).to_contain_text("証明済み")
    expect(page.locator(".kz-card:visible .kz-changed").first).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".kz-card:visible")).to_have_count(0)


def test_verdicts_differ_in_shape(visit, base):
    shapes = "badges => badges.map(badge => getComputedStyle(badge, '::before').maskImage)"
    assert len(set(visit(base, "tally/").locator(".kz-legend .kz-badge").evaluate_all(shapes))) == 5


def test_a_long_row_scrolls_under_its_number_and_mark(visit, base):
    page = visit(base, GAMMA + "#eq-3", 375)
    box = page.locator(".kz-scroll:has(#eq-3)")
    for position in (0, 1000):
        assert (box.evaluate(f"box => (box.scrollLeft = {position}, box.scrollLeft)") > 0) == (position > 0)
        expect(page.locator("#eq-3 .kz-mark")).to_be_in_viewport(ratio=0.95)
        expect(page.locator("#eq-3 .kz-number")).to_be_in_viewport(ratio=0.95)
    assert page.evaluate("document.documentElement.scrollWidth") == 375


@pytest.mark.parametrize(("path", "action"), [(GAMMA, "hover"), ("part/next/", "focus")])
def test_a_reference_previews_its_equation_with_the_left_side(visit, base, path, action):
    page = visit(base, path)
    getattr(page.locator("a.kz-ref[href$='#eq-2']").first, action)()
    expect(page.locator(".kz-preview")).to_be_in_viewport(ratio=1)
    assert page.locator(".kz-preview math").all_text_contents() == ["(a+b)2", "=a2+2ab+b2"]
    page.keyboard.press("Escape")
    expect(page.locator(".kz-preview")).to_be_hidden()


def test_latex_can_be_copied(visit, base):
    page = visit(base, "part/next/", permissions=["clipboard-read", "clipboard-write"])
    page.hover(".kz-display")
    page.click(".kz-copy")
    expect(page.locator(".kz-copy")).to_have_text("コピーしました")
    assert page.evaluate("navigator.clipboard.readText()") == r"y + y = 2y \tag{1}"


def search(page, query):
    page.fill(".md-search__input", query)
    page.keyboard.press("End")  # Material reads the box when a key goes up


def test_search_finds_compounds(visit, base):
    page = visit(base, "")
    for query in ("ガンマ関数", "変数変換", "分配関数", "事後分布", "変換 平均", "数変", "Γ(a)"):
        search(page, query)
        expect(page.locator(".md-search-result__item")).to_have_count(1)
        expect(page.locator(".md-search-result__item h1")).to_have_text("ガンマ関数と Γ(a)²")
        expect(page.locator(".md-search-result__item mark").filter(has_text=query.split()[0])).not_to_have_count(0)
    search(page, "どこにもない語")
    expect(page.locator(".md-search-result__item")).to_have_count(0)


def test_figures_turn_dark_on_screen_only(visit, base):
    page = visit(base, GAMMA, color_scheme="dark")
    expect(page.locator("figure img")).not_to_have_css("filter", "none")
    page.emulate_media(media="print")
    expect(page.locator("figure img")).to_have_css("filter", "none")
    expect(page.locator("#eq-1 .kz-mark")).to_be_visible()


@pytest.mark.parametrize(("width", "scheme"), [(375, "light"), (1280, "dark")])
def test_open_evidence_is_accessible(visit, base, serious_findings, width, scheme):
    page = visit(base, GAMMA, width, color_scheme=scheme)
    assert serious_findings(page) == []
    page.click("#eq-2 .kz-mark")
    assert serious_findings(page) == []
    assert page.locator("mjx-container").count() == page.locator("mjx-container math").count()
