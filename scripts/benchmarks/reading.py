"""The reader's cost: the time until all math is visible on a slow phone, beside MathJax in the browser."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import closing
from html import escape
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from benchmarks import copies
from benchmarks.browser import hosted, launch
from benchmarks.building import longest, url
from benchmarks.copies import BUILD
from benchmarks.measure import Row, timed
from kenzan.site.math.mathjax import installed
from kenzan.syntax.scan import Math, scan
from kenzan.syntax.source import load

NETWORK = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 94_000}
MATHJAX = {
    "loader": {"paths": {"fonts": "/modules"}, "load": ["[tex]/mathtools"]},
    "tex": {"packages": {"[+]": ["mathtools"]}, "macros": {"bm": [r"\boldsymbol{#1}", 1]}},
}
# Math is visible once a frame is painted with the whole page and its fonts, and no other font is asked for later.
WATCH = """
let shift = 0;
new PerformanceObserver((list) => list.getEntries().forEach(({ value }) => (shift += value)))
  .observe({ type: "layout-shift", buffered: true });
window.measured = new Promise((resolve) => {
  let since = null;
  const frame = () => {
    const isTypeset = document.querySelector("mjx-math") && document.querySelector("#last")?.offsetTop;
    const fetched = performance.getEntriesByType("resource").filter(({ name }) => name.endsWith(".woff2"));
    if (fetched.some(({ responseEnd }) => responseEnd > since)) since = null;
    if (!isTypeset || [...document.fonts].some(({ status }) => status === "loading")) since = null;
    else if (since === null) setTimeout(() => (since = performance.now()));
    if (since !== null && performance.now() > since + 2000) resolve([since / 1000, shift]);
    else requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
});
"""
END = '\n\n<p id="last"></p>\n'


def paint(site: Path, scratch: Path) -> Iterator[Row]:
    page = longest(site)
    original = (site / "docs" / page).read_text("utf-8")
    (site / "docs" / page).write_text(original + END, "utf-8")
    timed(site, *BUILD)
    (site / "docs" / page).write_text(original, "utf-8")
    client = _client_side(copies.bare(scratch), page)
    with sync_playwright() as playwright, hosted(site / "site") as one, hosted(client / "site") as other:
        browser = launch(playwright)
        runs = [(*_visit(browser, one + url(page)), *_visit(browser, other + url(page))) for _ in range(3)]
    ours, our_shift, theirs, their_shift = map(median, zip(*runs, strict=True))
    yield Row(f"数式が見えるまで（`{page}`）", ours, "ブラウザで組版する MathJax 4", theirs, "s", "0.25 以下")
    yield Row("レイアウトのずれ（CLS）", our_shift, "ブラウザで組版する MathJax 4", their_shift, "", "値が 0.02 未満")


def _client_side(site: Path, page: Path) -> Path:
    """The same page with its TeX intact, and the same MathJax from the same server."""
    source = load(site / "docs" / page)
    text = source.text
    for span in reversed(scan(text, source.body)):
        if isinstance(span, Math):
            tex = re.sub(r"\s+", " ", rf"\[{span.tex}\]" if span.display else rf"\({span.tex}\)")
            inert = re.sub(r"[\\*_|\[\]{}`]", lambda mark: f"&#{ord(mark[0])};", escape(tex))
            text = text[: span.start] + inert + text[span.end :]
    source.path.write_text(text + END, "utf-8")
    timed(site, *BUILD)
    modules = installed() / "node_modules/@mathjax"
    shutil.copytree(modules / "src/bundle", site / "site/modules/mathjax")
    shutil.copytree(modules / "mathjax-newcm-font/chtml", site / "site/modules/mathjax-newcm-font/chtml")
    scripts = (
        f'<script>MathJax = {json.dumps(MATHJAX)}</script><script defer src="/modules/mathjax/tex-chtml.js"></script>'
    )
    built = site / "site" / url(page) / "index.html"
    built.write_text(built.read_text("utf-8").replace("</head>", scripts + "</head>"), "utf-8")
    return site


def _visit(browser: Browser, address: str) -> tuple[float, float]:
    with closing(browser.new_page(viewport={"width": 375, "height": 812})) as tab:
        session = tab.context.new_cdp_session(tab)
        session.send("Network.enable")
        session.send("Network.emulateNetworkConditions", NETWORK)
        session.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        tab.add_init_script(WATCH)
        tab.goto(address, wait_until="commit")
        tab.wait_for_selector("mjx-math", state="attached", timeout=120_000)
        seconds, shift = tab.evaluate("measured")
        return seconds, shift
