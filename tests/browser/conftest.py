from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.browser import launch
from kenzan.site.math.mathjax import npm_install

SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .flatMap(({nodes}) => nodes.slice(0, 3).map(node => node.html.slice(0, 150) + node.failureSummary))"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser):
    """Open a page. No request may fail or leave the site, and no script may raise."""
    contexts, complaints = [], []

    def open_page(base, path, width=1280, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page = contexts[-1].new_page()
        page.route(
            lambda url: not url.startswith(base), lambda route: (complaints.append(route.request), route.abort())
        )
        page.on("response", lambda response: response.ok or complaints.append(response))
        page.on("pageerror", lambda error: complaints.append(error))
        page.goto(base + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert complaints == []


@pytest.fixture(scope="session")
def serious_findings():
    axe = (npm_install(Path(__file__).parent) / "node_modules/axe-core/axe.min.js").read_text("utf-8")

    def audit(page):
        page.evaluate(axe)
        return page.evaluate(SERIOUS)

    return audit
