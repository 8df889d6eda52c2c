"""What a page opens with (failures, givens, tally), and the tally of the whole site."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from urllib.parse import quote

from kenzan.checking.report import LABELS
from kenzan.core.verdict import Citation, Finding, Verdict
from kenzan.site.math import rows
from kenzan.site.math.page import Page
from kenzan.site.math.references import relative

FINITE = "具体形を与えていない関数や集合についての積分・期待値・上限は、有限であるものとします。"
MEANINGS = {
    Verdict.PROVED: "前提のもとで両辺が定義され、関係が成り立つことを記号計算で示しました。",
    Verdict.NUMERIC: "証明はできていません。多数の値を高精度で試し、反例は見つかりませんでした。",
    Verdict.DEFINITION: "新しい名前を導入する行です。",
    Verdict.ASSUMED: "引用した定理か、それに依存する行です。定理そのものは検算していません。",
    Verdict.EXHIBIT: "誤りの例として載せた行です。ビルドが反例を見つけています。",
}
TALLY = """\
# 検算の集計

サイトのすべてのステップ（等号や不等号 1 つ分の式変形）を、ビルドのたびに数えています。

## 印の意味

<div>{legend}</div>

## ページごとの内訳

<div>{table}</div>

## 引用した定理

<div>{citations}</div>
"""


def badge(verdict: Verdict) -> str:
    return f'<span class="kz-badge kz-{verdict}">{LABELS[verdict]}</span>'


def tally(findings: Iterable[Finding]) -> Counter[Verdict]:
    return Counter(finding.outcome.verdict for finding in findings if finding.relation)


def head(page: Page, used: Sequence[Page], tally_url: str | None) -> str:
    counts = tally(page.report.findings)
    if not counts:
        return ""
    page.reach(None)
    givens = [(rows.without_definitions(given.text)[0].strip(), given.offset) for given in page.source.givens]
    totals = [f"{badge(verdict)} {counts[verdict]}" for verdict in Verdict if counts[verdict]]
    legend = [] if tally_url is None else [f'<a href="{relative(tally_url, page)}">印の意味</a>']
    facts = [
        (
            "前提",
            [page.typeset(tex, offset).html for tex, offset in givens if tex] + [FINITE] * page.report.takes_finite,
        ),
        ("参照", [_link(other, page) for other in used]),
        ("検算", totals + legend),
    ]
    body = "".join(
        f"<dt>{name}</dt><dd>{''.join(f'<span>{item}</span>' for item in items)}</dd>" for name, items in facts if items
    )
    return f'<dl class="kz-head">{body}</dl>'


def failures(page: Page, located: Iterable[tuple[str, Finding]], anchors: Mapping[Finding, str]) -> str:
    """The panel that `mkdocs serve` shows in the place of a failed build."""
    items = []
    for name, finding in located:
        place = escape(f"{name}:{finding.line}")
        place = f'<a href="#{anchors[finding]}">{place}</a>' if finding in anchors else place
        excerpt = finding.excerpt.strip() and f"<pre><code>{escape(finding.excerpt.strip())}</code></pre>"
        items.append(f"<li>{place} {page.sheet.prose(finding.outcome.detail)}{excerpt}</li>")
    title = f"<strong>このままではビルドに失敗します（{len(items)} 件）</strong>"
    return f'<div class="kz-failures" role="alert">{title}<ul>{"".join(items)}</ul></div>' if items else ""


def legend() -> str:
    body = "".join(f"<dt>{badge(verdict)}</dt><dd>{meaning}</dd>" for verdict, meaning in MEANINGS.items())
    return f'<dl class="kz-legend">{body}</dl>'


def table(pages: Sequence[Page], here: Page) -> str:
    lines = [(_link(page, here), counts) for page in pages if (counts := tally(page.report.findings))]
    total = sum((counts for _, counts in lines), Counter[Verdict]())
    verdicts = [verdict for verdict in Verdict if verdict in MEANINGS or total[verdict]]
    names = ["ページ", *(LABELS[verdict] for verdict in verdicts), "計"]
    header = "".join(f'<th scope="col">{name}</th>' for name in names)
    body = ""
    for name, counts in [*lines, ("合計", total)]:
        cells = "".join(f"<td>{counts[verdict]}</td>" for verdict in verdicts)
        body += f'<tr><th scope="row">{name}</th>{cells}<td>{counts.total()}</td></tr>'
    contents = f"<thead><tr>{header}</tr></thead><tbody>{body}</tbody>"
    return f'<div class="kz-tally" tabindex="0"><table class="kz-table">{contents}</table></div>'


def citations(pages: Sequence[tuple[Page, Mapping[Finding, str]]], here: Page) -> str:
    """Each cited theorem, with links to the rows that rest on it."""
    resting: dict[Citation, dict[str, dict[str, str]]] = {}
    for page, anchors in pages:
        numbers = {equation.anchor: equation.number for display in page.displays.values() for equation in display}
        for position, finding in enumerate(page.report.findings, 1):
            for cited in finding.outcome.citations:
                anchor = anchors.get(finding, "")
                shown = f"式 ({numbers[anchor]})" if numbers.get(anchor) else f"ステップ {position}"
                link = f'<a class="kz-ref" href="{relative(page.url, here)}#{quote(anchor)}">{escape(shown)}</a>'
                resting.setdefault(cited, {}).setdefault(_link(page, here), {}).setdefault(anchor, link)
    body = "".join(
        f"<dt>{here.sheet.prose(cited.name)}</dt><dd><p>出典：{here.sheet.prose(cited.source)}</p><ul>"
        + "".join(f"<li>{title}：{'、'.join(links.values())}</li>" for title, links in places.items())
        + "</ul></dd>"
        for cited, places in resting.items()
    )
    return f'<dl class="kz-citations">{body}</dl>' if body else "<p>引用した定理はありません。</p>"


def _link(page: Page, here: Page) -> str:
    return f'<a href="{relative(page.url, here)}">{escape(page.title)}</a>'
