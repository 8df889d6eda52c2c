"""A reader's visit to the sample site, in Chromium and under a sub-path, and a short one in Firefox."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.browser import hosted
from kenzan.site.math.mathjax import npm_install
from sample_site import FILES
from sites import ROOT, Site

GAMMA, BOUND = "part/gamma/", "part/bound/"
PHONE = {"has_touch": True, "is_mobile": True}
CLEAR_OF_ROW = """anchor => {
    const box = name => document.querySelector(name).getBoundingClientRect();
    const [card, row] = [box(".kz-card:popover-open"), box("#" + anchor)];
    return card.top >= row.bottom - 1 || card.bottom <= row.top + 1;
}"""
BOUND_PAGE = r"""
---
uses: [gamma.md]
given: |
  s, t > 0
---
# 上界

式 (7) と式 (2) を使います。

$$
\begin{align}
r &:= s t \tag{6} \\
&\le \frac{s^2 + t^2}{2}
\end{align}
$$

$$
= \frac{t^2 + s^2}{2} \tag{7}
$$

$$
(s + 1)^7 = s^7 + 7s^6 + 21s^5 + 35s^4 + 35s^3 + 21s^2 + 7s + 1 \tag{8}
$$

$$
\frac{s^7 + 7s^6 + 21s^5 + 35s^4 + 35s^3 + 21s^2 + 7s + 1}{(s + 1)^7} = 1 \tag{9}
$$

長い式を括弧に入れて書きます（$a + b + c + d + e + a + b + c + d + e + a + b + c + d + e$）。

FILLER
## 終わりの節

$$
2 r \le s^2 + t^2 \tag{10}
$$
""".replace("FILLER", "余白の段落です。\n\n" * 40)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    config = (ROOT / "mkdocs.yml").read_text("utf-8").partition("\nnav:")[0].replace("appendix/symbols.md", "index.md")
    own = {"mkdocs.yml": config, "docs/assets/theme.css": (ROOT / "docs/assets/theme.css").read_text("utf-8")}
    site = Site(tmp_path_factory.mktemp("reading")).write(FILES | own | {"docs/part/bound.md": BOUND_PAGE})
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
    assert len(set(visit(base, "tally/").locator(".kz-legend .kz-badge").evaluate_all(shapes))) == 7


def test_a_long_row_wraps_on_a_phone(visit, base):
    page = visit(base, BOUND, 375)
    assert page.locator(".kz-scroll:has(#eq-8)").evaluate("box => box.scrollWidth - box.clientWidth") == 0
    expect(page.locator(".kz-cut")).to_have_count(1)


def test_inline_math_stays_with_its_brackets_and_still_wraps(visit, base):
    lines = """span => {
        const range = document.createRange();
        range.selectNode(span.firstChild);
        const tops = [range, ...span.querySelectorAll("mjx-mi")].map(part => part.getBoundingClientRect().top);
        return [Math.abs(tops[1] - tops[0]) < 12, tops.at(-1) - tops[1] > 12];
    }"""
    page = visit(base, BOUND, 375)
    for width in range(200, 330, 8):
        page.locator("p:has(.kz-joined)").evaluate(f"p => p.style.width = '{width}px'")
        assert page.locator(".kz-joined").evaluate(lines) == [True, True]


def test_a_row_that_cannot_wrap_scrolls_under_its_number_with_an_arrow(visit, base):
    page = visit(base, BOUND + "#eq-9", 375)
    box = page.locator(".kz-scroll:has(#eq-9)")
    for position, arrows in ((0, 1), (1000, 0)):
        assert (box.evaluate(f"box => (box.scrollLeft = {position}, box.scrollLeft)") > 0) == (position > 0)
        expect(page.locator(".kz-cut")).to_have_count(arrows)
        expect(page.locator("#eq-9 .kz-mark")).to_be_in_viewport(ratio=0.95)
        expect(page.locator("#eq-9 .kz-number")).to_be_in_viewport(ratio=0.95)
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def previewed(page):
    expect(page.locator(".kz-preview")).to_be_in_viewport(ratio=1)
    return page.locator(".kz-preview math").all_text_contents()


@pytest.mark.parametrize(
    ("anchor", "action", "shown"), [("eq-7", "hover", "r≤t2+s22"), ("eq-2", "focus", "(a+b)2=a2+2ab+b2")]
)
def test_a_reference_previews_what_its_chain_has_established(visit, base, anchor, action, shown):
    page = visit(base, BOUND)
    getattr(page.locator(f"p a.kz-ref[href$='#{anchor}']"), action)()
    assert previewed(page) == [shown]
    page.keyboard.press("Escape")
    expect(page.locator(".kz-preview")).to_be_hidden()


def test_a_tap_previews_a_reference_and_a_second_follows_it(visit, base):
    page = visit(base, BOUND, 375, **PHONE)
    page.tap("p a.kz-ref[href='#eq-7']")
    assert (previewed(page), page.url) == (["r≤t2+s22"], base + BOUND)
    page.tap("p a.kz-ref[href='#eq-7']")
    expect(page.locator("#eq-7:target + .kz-result")).to_be_visible()


def test_a_preview_that_failed_can_be_tried_again(visit, base):
    page = visit(base, BOUND)
    page.route(base + GAMMA, lambda route: route.abort(), times=1)
    page.hover("p a.kz-ref[href$='#eq-2']")
    page.click(".kz-preview button")
    expect(page.locator(".kz-preview math")).to_have_count(1)


def test_a_symbol_leads_to_its_definition_by_mouse_and_by_keyboard(visit, base):
    page = visit(base, BOUND)
    page.locator("#eq-10 .kz-symbol").first.click()
    assert previewed(page) == ["r", ":=st"]
    page.keyboard.press("Escape")
    page.focus(".kz-scroll:has(#eq-10)")
    for key in ("Tab", "Tab", "Tab", "Enter"):  # past the number and the mark
        page.keyboard.press(key)
    expect(page.locator(".kz-preview")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#eq-6:target")).to_be_in_viewport()


def test_a_symbol_leads_to_its_given_by_touch(visit, base):
    page = visit(base, BOUND, 375, **PHONE)
    page.locator("#eq-8 .kz-symbol").first.tap()
    assert previewed(page) == ["s,t>0"]


@pytest.mark.parametrize("anchor", ["eq-7", "eq-2"])
def test_back_restores_the_keyboards_place(visit, base, anchor):
    page = visit(base, BOUND)
    link = page.locator(f"p a.kz-ref[href$='#{anchor}']")
    link.press("Enter")
    page.wait_for_url(f"**#{anchor}")
    page.go_back()
    expect(link).to_be_focused()


@pytest.mark.parametrize("width", [375, 1280])
def test_a_panel_does_not_cover_its_row(visit, base, width):
    page = visit(base, BOUND, width)
    for anchor in ("eq-8", "eq-10"):
        page.click(f"#{anchor} .kz-mark")
        page.wait_for_function(CLEAR_OF_ROW, arg=anchor)
        expect(page.locator(".kz-card:visible")).to_be_in_viewport(ratio=1)
        page.keyboard.press("Escape")


def test_firefox_shows_panels_previews_and_the_phone_layout(base):
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    assert firefox, "install Firefox, or run scripts/install-browser"
    here = Path(__file__).parent
    command = ["node", here / "firefox.mjs", firefox, base + BOUND]
    seen = json.loads(subprocess.run(command, cwd=npm_install(here), stdout=subprocess.PIPE, check=True).stdout)
    panel = {"isInside": True, "coversRow": False}
    assert seen == {"errors": [], "preview": ["r≤t2+s22"], "wide": panel, "overflow": [0, 0], "phone": panel}


def test_latex_can_be_copied(visit, base):
    page = visit(base, "part/next/", permissions=("clipboard-read", "clipboard-write"))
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


@pytest.mark.parametrize("query", ["(10)", "式 (10)", "終わりの節"])
def test_a_search_result_on_the_open_page_scrolls_there(visit, base, query):
    page = visit(base, BOUND, 375, **PHONE)
    page.tap(".md-header__button[for=__search]")
    search(page, query)
    page.locator(".md-search-result__link[href*='bound/#']").first.tap()
    page.wait_for_timeout(800)  # the theme first puts the page back where it was
    expect(page.locator("#eq-10")).to_be_in_viewport()


def test_search_finds_text_that_was_copied_with_its_math(visit, base):
    page = visit(base, GAMMA)
    search(page, page.locator("h1").first.evaluate("h1 => (getSelection().selectAllChildren(h1), `${getSelection()}`)"))
    expect(page.locator(".md-search-result__item h1")).to_have_text("ガンマ関数と Γ(a)²")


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
