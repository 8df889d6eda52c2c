import pytest

from kenzan.site.math.rows import split, without_definitions
from kenzan.site.prose import join_lines, outside_code

CELLS = [
    (r"a = b", [["a = b"]]),
    (r"\begin{align} a &= b \\ &= c \\ \end{align}", [["a", "= b"], ["", "= c"]]),
    (r"\begin{eqnarray} a &=& b \\[4pt] && + c \end{eqnarray}", [["a", "= b"], ["", r"\quad + c"]]),
    (r"\begin{equation}\label{x}\begin{split} a &= b \\ &= c \end{split}\end{equation}", [["a", "= b"], ["", "= c"]]),
    (r"\begin{alignat}{2} a &= b & c &= d \end{alignat}", [["a", "= b", "c", "= d"]]),
    (r"\begin{aligned}[t] a &= b \end{aligned} \tag{1}", [["a", "= b"]]),
    (r"a = \begin{cases} 1 & x \\ 2 & y \end{cases}", [[r"a = \begin{cases} 1 & x \\ 2 & y \end{cases}"]]),
    (r"\left\{\begin{aligned}a\\b\end{aligned}\right.", [[r"\left\{\begin{aligned}a\\b\end{aligned}\right."]]),
    (r"\sum_{\substack{i \\ j}} \& \\ [a, b] \ ", [[r"\sum_{\substack{i \\ j}} \&"], ["[a, b]"]]),
    (r"a &= b \quad && \because z = 1", [["a", "= b"]]),
]


@pytest.mark.parametrize(("tex", "cells"), CELLS)
def test_a_display_is_cut_only_at_its_own_rows_and_cells(tex, cells):
    assert [list(row.cells) for row in split(tex, 0)] == cells


def test_a_row_knows_its_place_number_and_hint():
    tex = r"\begin{align} a &= b \nonumber \\ &= c \quad (\because (1)) \tag{2.1} \label{eq:c} \end{align}"
    first, second = split(tex, 100)
    assert (first.tag, first.hint) == ("", "")
    assert (second.tag, second.label, second.hint) == ("2.1", "eq:c", r"(\because (1))")
    assert second.offset == 100 + tex.index(" &= c")


@pytest.mark.parametrize(
    ("tex", "number"),
    [(r"a &= b \cdots (3)", "3"), (r"a = b \quad (2.1)", "2.1"), (r"a = b \because \quad (3)", ""), ("a = f(3)", "")],
)
def test_a_number_may_be_written_at_the_end_of_its_row(tex, number):
    assert split(tex, 0)[0].written_number == number


@pytest.mark.parametrize(
    "definition",
    [r"\let\eps=\epsilon", r"\require{physics}", r"\definecolor{sky}{rgb}{0,0,1}", r"\newenvironment{m}{[}{]}"],
)
def test_whatever_defines_a_name_is_kept_for_later_formulas(definition):
    assert without_definitions(definition + " x")[1] == [definition]


def test_definitions_and_comments_are_blanked_in_place():
    tex = "\\newcommand{\\f}[1]{\\frac{#1}{2}} 5\\% % \\def\\x{1}\n\\DeclareMathOperator*{\\am}{am} x"
    rest, definitions = without_definitions(tex)
    assert definitions == [r"\newcommand{\f}[1]{\frac{#1}{2}}", r"\DeclareMathOperator*{\am}{am}"]
    assert (len(rest), rest.split()) == (len(tex), [r"5\%", "x"])


@pytest.mark.parametrize(
    ("html", "joined"),
    [
        ("文の\n途中", "文の途中"),
        ("<strong>強調</strong>\nです。\nA", "<strong>強調</strong>です。A"),
        ("two\nwords", "two\nwords"),
        ("<pre><code>行\n行</code></pre>", "<pre><code>行\n行</code></pre>"),
    ],
)
def test_a_line_break_adds_no_space_to_japanese(html, joined):
    assert outside_code(html, join_lines) == joined
