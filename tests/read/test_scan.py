"""Which parts of a Markdown page are math."""

from types import SimpleNamespace

import pytest

from kenzan.syntax import scan as scan_module
from kenzan.syntax.scan import Math, scan


def found(text):
    return [
        ("display" if item.display else "inline", " ".join(item.tex.split())) if isinstance(item, Math) else "fault"
        for item in scan(text)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("文 $a$ と \\(b\\)。", [("inline", "a"), ("inline", "b")]),
        ("文中の $$a$$ と \\[b^2\\]。", [("display", "a"), ("display", "b^2")]),
        ("$a$$b$", [("inline", "a"), ("inline", "b")]),
        ("$ a $ と $2x$", [("inline", "a"), ("inline", "2x")]),
        (r"$\text{$a$} b$", [("inline", r"\text{$a$} b")]),
        (r"$\begin{align}a\end{align}$", [("display", r"\begin{align}a\end{align}")]),
        (r"文 \begin{gather*}a\end{gather*} 文", [("display", r"\begin{gather*}a\end{gather*}")]),
        ("```math\na\n```", [("display", "a")]),
        ("$$\na\n\nb\n$$", [("display", "a b")]),
        ("- 項目\n\n    $$a$$", [("display", "a")]),
        ("1. 項目\n   $$\n   a\n   $$", [("display", "a")]),
        ('!!! note "題"\n\n    文\n\n    $$a$$', [("display", "a")]),
        ("> $$\n> a\n> > 0\n> $$", [("display", "a > 0")]),
        ("| 式 |\n|---|\n| $p(x|w)$ |", [("inline", "p(x|w)")]),
        ("$5 and $10, then $x$", [("inline", "x")]),
        ("$5と$10のとき$x$", [("inline", "x")]),
        (r"5$ か \$x", []),
        ("`$a$` と ``$$b$$``", []),
        ("~~~\n$$a$$\n~~~", []),
        ("文\n\n    $$a$$\n\n$$b$$", [("display", "b")]),
        ("<!-- $$a$$ --> <code>$b$</code>", []),
        ("$a の後\n\n$b$", ["fault", ("inline", "b")]),
        ("$$\na\n\n文です。\n\n$$\nb\n$$", ["fault", ("display", "b")]),
        ("```\n$$a$$", ["fault"]),
        ("¥begin{align} a ¥end{align}", ["fault"]),
        (r"\begin{displaymath}a\end{displaymath}", [("display", r"\begin{displaymath}a\end{displaymath}")]),
        (r"\begin {cases}a\end {cases}", [("display", r"\begin {cases}a\end {cases}")]),
        (r"\begin{theorem}$a$\end{theorem}", [("inline", "a")]),
        (r"The \begin{foo} line opens it.", []),
        (r"\\(a\_1\\) and \\[b \\\\ c\\]", [("inline", "a _1"), ("display", r"b \ \ c")]),
        ("$x が正$ のとき、$速さ = 距離 / 時間$", [("inline", "x が正"), ("inline", "速さ = 距離 / 時間")]),
        (r"about $\sim $10 of $RSS_1$", [("inline", r"\sim"), ("inline", "RSS_1")]),
    ],
)
def test_spans(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Set $HOME, or $XDG_CACHE_HOME/$USER and ${PATH}.",
        "$HOME と $PATH を設定します。",
        "From $5/month to $1,200.50, or $5-$10 (US$ 7, 8$).",
        "R's df$col and df$other, jQuery's $(document), <kbd>$</kbd> and https://example.org/?$a=1&$b=2.",
        '<a href="?$a=1&$b=2">It</a> is <b>$5</b> or <b>$6</b>.',
        "The sign $ stands alone.",
        r"As in \[1\], \[2, 3\] and a\[i\] \(see the note\).",
        r"\[not a link](there.md) \[WIP\] \(optional\) \(注\)",
        r"- \[x\] done",
    ],
)
def test_text_stays_text(text):
    assert found(text) == []


PARAGRAPHS = [
    "関数 $f$ は $x = 0$ で $e^{-z}$ に近づき、$2x$ や $\\mu_1$ を使います。",
    "変数$a$と$b$の和は$a+b$です。",
    "Let $n$ be even, $k = n/2$, and $\\lambda > 0$. Then $f(k)$ is small.",
    "Both $ a $ and $ b + c $ are.",
    "| $x$ | $y_1$ |\n| $\\alpha$ | $|z|$ |",
    "- 平均 $\\mu$\n- 分散 $\\sigma^2$",
]


@pytest.mark.parametrize("paragraph", PARAGRAPHS)
def test_any_forgotten_closer_is_reported_at_its_formula(paragraph):
    for span in scan(paragraph):
        text = paragraph[: span.end - 1] + paragraph[span.end :]
        faults = [item.offset for item in scan(text) if not isinstance(item, Math)]
        assert faults == [span.start], text


@pytest.mark.parametrize(
    "display",
    ["$$\na = b", "a = b\n$$", "$$ a = b $", "$ a = b $$", "\\[\na = b", "a = b\n\\]", "a = b\n\\end{align}", "\\(a^2"],
)
def test_a_half_opened_formula_is_reported_before_the_next(display):
    text = f"文です。\n\n{display}\n\n次の文です。\n\n$$\nc = d\n$$\n"
    first, *_, last = scan(text)
    assert text.index(display) <= first.offset < text.index("次")
    assert last.tex.strip() == "c = d"


def test_a_table_is_scanned_in_linear_time(monkeypatch):
    searched = []
    pattern = scan_module.PARAGRAPH_END
    counting = SimpleNamespace(finditer=lambda text: searched.append(len(text)) or pattern.finditer(text))
    monkeypatch.setattr(scan_module, "PARAGRAPH_END", counting)
    table = "| $x_1$ | `code` |\n" * 500
    assert len(scan(table)) == 500
    assert searched == [len(table)]
