"""The author's costs: checking, building and serving."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from signal import SIGINT
from statistics import mean, median

from playwright.sync_api import Browser, sync_playwright

from benchmarks import copies
from benchmarks.browser import launch
from benchmarks.copies import BUILD
from benchmarks.measure import Row, timed, watched
from kenzan.check import Checker
from kenzan.core.verdict import Report, Verdict

REPEATS, EDITS = 5, 10
HARD_GIVENS = "---\ngiven: |\n  a, b > 0\n  0 < s < 1\n  n \\in \\mathbb{N}\n---\n"
# A letter that no page uses, and a number that no step has had
SAVED = {
    "正しい行": r"{0} (\upsilon + 1) = {0} \upsilon + {0}",
    "誤った行": r"{0} (\upsilon + 1) = {0} \upsilon - {0}",
    "難しい行": r"\int_0^1 \frac{{{0} \log(1 + \upsilon)}}{{\upsilon}} \, d\upsilon = \frac{{{0} \pi^2}}{{12}}",
}


def reports(site: Path) -> list[Report]:
    with closing(Checker(site / ".cache/kenzan")) as checker:
        return checker.check(copies.pages(site))


def longest(site: Path) -> Path:
    """The Markdown page with the most steps, under the docs folder."""
    pages = [report for report in reports(site) if report.path.suffix == ".md"]
    return max(pages, key=lambda report: len(report.findings)).path.relative_to(site / "docs")


def url(page: Path) -> str:
    return f"{page.with_suffix('').as_posix()}/".removesuffix("index/")


def cold(site: Path, scratch: Path) -> Iterator[Row]:
    shutil.rmtree(site / ".cache", ignore_errors=True)
    cost = watched(site, *BUILD)
    yield Row(
        "初回ビルド", cost.seconds, "全プロセスの CPU 時間", cost.cpu, "s", f"{1 / (os.cpu_count() or 1):.2g} に近い"
    )
    yield Row("初回ビルドのメモリ", cost.megabytes, "上限", 900, "MB", "1 未満")


def check(site: Path, scratch: Path) -> Iterator[Row]:
    findings = [finding for report in reports(site) for finding in report.findings]
    steps = [(f.left, f.relation, f.right) for f in findings if f.left and f.outcome.verdict is not Verdict.DEFINITION]
    (scratch / "steps.json").write_text(json.dumps(steps), "utf-8")
    ours = watched(site, "kenzan", "check", "--no-cache")
    peer = watched(site, sys.executable, "-m", "benchmarks.peer", str(scratch / "steps.json"))
    beside = f"latex2sympy2_extended + simplify（{len(steps)} ステップ中 {peer.output.split()[-1]} を確認）"
    yield Row("`kenzan check --no-cache` の CPU 時間", ours.cpu, beside, peer.cpu, "s", "0.067 以下")


def hard(site: Path, scratch: Path) -> Iterator[Row]:
    """True rows that skip too much to be proved at once, beside the site's mean step."""
    rows = Path(__file__).with_name("hard.txt").read_text("utf-8").splitlines()
    costs = []
    for chosen in (["a = a"], rows):
        (scratch / "hard.md").write_text(HARD_GIVENS + "".join(f"$${row}$$\n\n" for row in chosen), "utf-8")
        costs.append(watched(scratch, "kenzan", "check", "--no-cache", "hard.md", statuses=(0, 1)).cpu)
    steps = sum(len(report.findings) for report in reports(site))
    usual = watched(site, "kenzan", "check", "--no-cache").cpu / steps
    each = (costs[1] - costs[0]) / len(rows)
    yield Row("難しい 1 行の CPU 時間", 1000 * each, "このサイトの 1 ステップの平均", 1000 * usual, "ms", "20 以下")


def rebuild(site: Path, scratch: Path) -> Iterator[Row]:
    bare = copies.bare(scratch)
    timed(site, *BUILD)
    ours, theirs = zip(*((timed(site, *BUILD), timed(bare, *BUILD)) for _ in range(REPEATS)), strict=True)
    yield Row("変更なしの再ビルド", median(ours), "素の Material", median(theirs), "s", "1.5 以下")


def serve(site: Path, scratch: Path) -> Iterator[Row]:
    page = longest(site)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        bare, usual = copies.bare(scratch), next(iter(SAVED.values()))
        theirs = _edits(browser, bare, page, usual, "document.body?.textContent.includes('{}')")
        for kind, row in SAVED.items():
            ours = _edits(browser, site, page, row, "document.querySelector('#eq-{} .kz-mark')")
            yield Row(
                f"`serve` で保存から判定まで（{kind}）", ours, "素の Material の再読み込み", theirs, "s", "1.2 以下"
            )


def _edits(browser: Browser, site: Path, page: Path, row: str, shown: str) -> float:
    """Each save ends the page with a step that was never checked before."""
    path, seconds = site / "docs" / page, []
    original = path.read_text("utf-8")
    with _server(site) as base, closing(browser.new_page()) as tab:
        tab.goto(base + url(page))
        for edit in range(EDITS):
            number = 70001 + edit
            # MkDocs looks for changes twice a second, so the saves are spread evenly over that period.
            time.sleep(2 + (edit / EDITS - time.monotonic() * 2) % 1 / 2)
            start = time.perf_counter()
            step = rf"{row.format(number)} \tag{{{number}}}"
            path.write_text(f"{original}\n\n$${step}$$\n", "utf-8")
            tab.wait_for_function(shown.format(number), polling="raf", timeout=120_000)
            tab.evaluate("new Promise((painted) => setTimeout(painted))")
            seconds.append(time.perf_counter() - start)
    path.write_text(original, "utf-8")
    return mean(seconds)


@contextmanager
def _server(site: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with (site / "serve.log").open("w") as log:
        server = subprocess.Popen(["mkdocs", "serve", "--dev-addr", address], cwd=site, stderr=log)
    try:
        while "Serving on" not in (site / "serve.log").read_text("utf-8") and server.poll() is None:
            time.sleep(0.1)
        yield f"http://{address}/"
    finally:
        server.send_signal(SIGINT)
        server.wait()


def scale(site: Path, scratch: Path) -> Iterator[Row]:
    for what, small, large in (("ページ数", (10, 10), (100, 10)), ("ページの長さ", (1, 100), (1, 1000))):
        folders = [copies.generated(scratch / f"{pages}x{steps}", pages, steps) for pages, steps in (small, large)]
        one, ten = (watched(folder, *BUILD) for folder in folders)
        beside = f"{small[0]} ページ × {small[1]} ステップ"
        yield Row(f"{what} 10 倍の初回ビルド", ten.seconds, beside, one.seconds, "s", "11 以下")
        yield Row(f"{what} 10 倍のメモリ", ten.megabytes, beside, one.megabytes, "MB", "11 以下")
