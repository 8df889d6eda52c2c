"""Which parts of a Markdown page are math."""

import pytest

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
    ],
)
def test_spans(text, expected):
    assert found(text) == expected
