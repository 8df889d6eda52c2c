import re
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.browser import launch
from kenzan.site.math.mathjax import npm_install

# A colour on its way to another has the contrast of neither.
SETTLED = "!document.getAnimations().some(animation => animation instanceof CSSTransition)"
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .flatMap(({nodes}) => nodes.slice(0, 3).map(node => node.html.slice(0, 150) + node.failureSummary))"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")
def tabs(browser):
    """One for each set of options, since a new tab costs more than most pages do."""
    complaints = []

    @cache
    def tab(base, **options):
        page = browser.new_page(**options)
        page.route(
            re.compile(f"^(?!{re.escape(base)})"), lambda route: (complaints.append(route.request), route.abort())
        )
        page.on("response", lambda response: response.ok or complaints.append(response))
        page.on("pageerror", lambda error: complaints.append(error))
        return page

    return tab, complaints


@pytest.fixture
def visit(tabs):
    """Open a page. No request may fail or leave the site, and no script may raise."""
    tab, complaints = tabs
    complaints.clear()

    def open_page(base, path, width=1280, **options):
        page = tab(base, **options)
        page.goto("about:blank")
        page.mouse.move(0, 0)
        page.emulate_media(media="screen")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(base + path)
        return page

    yield open_page
    assert complaints == []


@pytest.fixture(scope="session")
def serious_findings():
    axe = (npm_install(Path(__file__).parent) / "node_modules/axe-core/axe.min.js").read_text("utf-8")

    def audit(page):
        page.evaluate(axe)
        page.wait_for_function(SETTLED)
        return page.evaluate(SERIOUS)

    return audit
