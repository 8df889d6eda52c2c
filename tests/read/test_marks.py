"""What a report says of a page's symbols, and of the parts that a step changes."""

import pytest

from kenzan.core.settings import Explain
from pages import page


@pytest.mark.parametrize(
    ("display", "changed"),
    [
        (r"\frac{1}{n} + x = \frac{1}{\sqrt{n}} + x", ["n", r"\sqrt{n}"]),
        (r"e^{-n K_n(x, y)} + x = e^{-n K(x, y)} + x", ["K_n(x, y)", "K(x, y)"]),
        (r"x^2 - 2xy = x^2 + 2xy", ["-", "+"]),
        (r"\exp\left(-\frac{x}{2}\right) = \exp\left(\frac{x}{2}\right)", ["-"]),
        (r"\frac{x + y}{n} = \frac{x - y}{n}", ["+", "-"]),
        (r"x + y = y + x", []),
        ("\\begin{align} 3 + x y &= 3 + x \\left( y \\right. \\\\ &\\quad \\left. + 1 \\right) \\end{align}", None),
    ],
)
def test_a_step_marks_what_its_other_side_lacks(check, display, changed):
    text = page(display, given=[r"n \in \mathbb{N}"])
    (finding,) = check(text)
    marked = [text[span.offset : span.end] for span in finding.changed]
    if changed is None:
        assert marked
        assert not any("&" in piece or piece.count(r"\left") != piece.count(r"\right") for piece in marked)
    else:
        assert marked == changed


def test_symbols_lead_to_their_lines_also_on_a_used_page(checker, tmp_path):
    (tmp_path / "base.md").write_text(page(r"K_n(w) := n f(w)", given=[r"f : W \to \mathbb{R}", "b > 0"]))
    text = page(r"\sum_{n=1}^2 K_n(v) = 3 f(v)", given=[r"v \in W", r"n \in \mathbb{N}"], front="uses: [base.md]\n")
    text += "\nここで $K_2$ と $b$ を見ます。\n"
    (tmp_path / "page.md").write_text(text, encoding="utf-8")
    found = {
        symbol.tex: (symbol.origin.path.stem, symbol.origin.line, [text[at.offset : at.end] for at in symbol.mentions])
        for symbol in checker.check([tmp_path / "page.md"], explain=Explain.MOVES)[0].symbols
    }
    assert found == {
        "K_{n}(w)": ("base", 8, ["K_n", "K_2"]),
        "f": ("base", 3, ["f"]),
        "v": ("page", 3, ["v", "v"]),
        "W": ("page", 3, []),
        "n": ("page", 4, []),  # the sum's n is another
    }
