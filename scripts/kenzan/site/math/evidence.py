"""A step's mark, the evidence behind it, and the notes that show a false or failing step without being opened."""

import re
from collections.abc import Iterable
from html import escape

from kenzan.checking.report import LABELS
from kenzan.core.verdict import Counterexample, Finding, Outcome, Verdict
from kenzan.site.math.typeset import Sheet

END_OF_NOSCRIPT = re.compile("<(?=/noscript)", re.I)  # TeX can put this into an attribute


def badge(verdict: Verdict) -> str:
    return f'<span class="kz-badge kz-{verdict}">{LABELS[verdict]}</span>'


def mark(finding: Finding, identifier: str) -> str:
    """A popover's button: it opens by click, tap or key without any script."""
    verdict = finding.outcome.verdict
    label = f'aria-label="{LABELS[verdict]}：根拠を開く" title="{LABELS[verdict]}"'
    return f'<button class="kz-mark kz-{verdict}" popovertarget="{identifier}" {label}></button>'


def card(finding: Finding, identifier: str, anchor: str, sheet: Sheet) -> str:
    outcome = finding.outcome
    facts = [
        ("変わったところ", _change(finding, sheet)),
        ("使った規則", _list("ol", (sheet.prose(str(rule)) for rule in outcome.rules))),
        ("条件", _list("ul", (sheet.math(condition).html for condition in outcome.conditions))),
        ("引用", _list("ul", (sheet.prose(f"{cited.name}（{cited.source}）") for cited in outcome.citations))),
        (
            "数値での検査",
            f"{outcome.samples} 通りの値で反例なし" if outcome.samples and not outcome.counterexample else "",
        ),
    ]
    listed = "".join(f"<dt>{name}</dt><dd>{body}</dd>" for name, body in facts if body)
    return (
        f'<div class="kz-card" id="{identifier}" popover role="dialog" aria-label="この行の根拠">'
        f'<header>{badge(outcome.verdict)}<a href="#{anchor}">この行へのリンク</a>'
        f'<button popovertarget="{identifier}" popovertargetaction="hide">閉じる</button></header>'
        f"<p>{sheet.prose(outcome.detail)}</p>"
        f"{_on_demand(f'<dl>{listed}</dl>')}</div>"
    )


def _on_demand(html: str) -> str:
    """Evidence is two thirds of a page. Where scripts run it stays text, until `kenzan.js` is asked to show it."""
    return f"<noscript>{END_OF_NOSCRIPT.sub('&lt;', html)}</noscript>"


def note(outcome: Outcome, sheet: Sheet) -> str:
    """What must be seen under the row; nothing for a step that holds."""
    if outcome.verdict is Verdict.EXHIBIT and outcome.counterexample:
        text = "この式は成り立ちません。" + _counterexample(outcome.counterexample, sheet)
    elif outcome.verdict is Verdict.EXHIBIT or not outcome.verdict.passes:
        text = sheet.prose(outcome.detail)
    else:
        return ""
    return f'<span class="kz-note kz-{outcome.verdict}"><span>{badge(outcome.verdict)} {text}</span></span>'


def _counterexample(found: Counterexample, sheet: Sheet) -> str:
    values = "、".join(sheet.math(str(value)).html for value in found.values)
    sides = f"左辺は {escape(str(found.left))}、右辺は {escape(str(found.right))} です。"
    return f"{values} のとき、{sides}" if values else sides


def _change(finding: Finding, sheet: Sheet) -> str:
    if not (finding.left and finding.right) or finding.outcome.verdict is Verdict.DEFINITION:
        return ""
    before = sheet.math(finding.left, display=True, against=finding.right)
    after = sheet.math(finding.right, display=True, against=finding.left)
    relation = sheet.math(finding.relation)
    if before.error or after.error or relation.error:  # such as \xrightarrow, which is nothing without its label
        return ""
    return (
        '<div class="kz-change" tabindex="0"><span></span>'
        f"<span>{before.html}</span><span>{relation.html}</span><span>{after.html}</span></div>"
    )


def _list(tag: str, items: Iterable[str]) -> str:
    body = "".join(f"<li>{item}</li>" for item in items)
    return body and f"<{tag}>{body}</{tag}>"
