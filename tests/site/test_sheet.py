import pytest
from bs4 import BeautifulSoup

from kenzan.checking.store import Store
from kenzan.core.verdict import Finding, Outcome, Verdict
from kenzan.site.math.evidence import card
from kenzan.site.math.mathjax import MathJax
from kenzan.site.math.typeset import Sheet


@pytest.fixture(scope="module")
def mathjax():
    mathjax = MathJax()
    yield mathjax
    mathjax.close()


@pytest.fixture
def sheet(mathjax, tmp_path):
    return Sheet("page.md", mathjax, Store(tmp_path))


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\Gamma(a)^2", "Γ(a)²"),
        (r"\frac{a+1}{2} \le \sqrt{n}", "(a+1)/2≤√n"),
        (r"Z_n^{(1)} \coloneqq \bm{x}_0", "Zₙ⁽¹⁾:=x₀"),
        (r"e^{-x}", "e^(−x)"),
        (r"\because \text{式 $x$}", "∵式\xa0x"),
    ],
)
def test_titles_and_search_get_plain_text(sheet, tex, text):
    assert sheet.math(tex).text == text


@pytest.mark.parametrize(
    ("tex", "against", "changed"),
    [
        (r"a + b + c", r"a + b + c", []),
        (r"a^2 + 2ab + b^2", r"a^2 + 3ab + b^2", ["2"]),
        (r"\frac{a}{b} \Gamma(a + 1)", r"\frac{a}{b} \int_0^\infty z^a e^{-z} dz", ["Γ", "(", "𝑎", "+", "1", ")"]),
        (r"a^2 + ab + ba + b^2", r"a^2 + 2ab + b^2", ["𝑏", "𝑎", "+"]),
        (r"\frac{1}{b} z", r"b^{-1} z", ["1𝑏"]),
        (r"x + \frac{1}{y} + z", r"x + y + z", ["1𝑦"]),
    ],
)
def test_only_what_differs_is_highlighted(sheet, tex, against, changed):
    html = BeautifulSoup(sheet.math(tex, display=True, against=against).html, "html.parser")
    assert [node.text for node in html.select(".kz-changed")] == changed


@pytest.mark.parametrize(
    "tex", [r"\typo", r"\frac{1}", r"\left( x", r"\href{x}{y}", r"\require{html}", r"\def\x{\x\x}\x", "{" * 20000]
)
def test_bad_tex_is_an_error_and_the_next_formula_is_unharmed(sheet, tex):
    assert sheet.math(tex).error
    assert sheet.math("x").text == "x"


def test_a_formula_that_exhausts_mathjax_is_refused_and_not_remembered(sheet, tmp_path):
    assert "上限" in sheet.math(r"\begin{alignedat}{999999999}x\end{alignedat}").error
    sheet.save()
    assert not list(tmp_path.iterdir())
    assert sheet.math("x").text == "x"


def test_inline_math_scrolls_only_if_it_cannot_wrap(sheet):
    long = "+".join("abcdefghijklmnopq")
    assert ["kz-wide" in sheet.math(tex).html for tex in (long, rf"\sqrt{{{long}}}")] == [False, True]


def test_macros_do_not_leak(sheet):
    sheet.preamble = r"\newcommand{\E}{F}\renewcommand{\alpha}{G}"
    assert sheet.math(r"\let\q=H \E\alpha\q").text == "FGH"
    assert sheet.math(r"\q").error
    sheet.preamble = ""
    assert sheet.math(r"\E").error
    assert sheet.math(r"\alpha").text == "α"


def test_a_formula_brings_its_rules_whatever_came_before(sheet):
    for tex in (r"\mathscr{L}", r"\mathscr{L} + 1"):
        sheet.math(tex)
        assert any("mjx-c" in rule and "NCM-S" in rule for rule in sheet.save())


def test_text_stays_text(sheet):
    html = BeautifulSoup(sheet.prose(r"<i>a</i> `<b>$x$` $\text{<u>} < \mmlToken{mi}[href=x]{y}$"), "html.parser")
    assert not html.select("i, b, u, a")
    assert html.code.text == "<b>$x$"
    assert html.select_one("math mtext").text == "<u>"


def test_tex_cannot_end_the_element_that_holds_its_evidence(sheet):
    outcome = Outcome(Verdict.PROVED, "", conditions=(r"\mmlToken{mi}[class='</noscript><i>']{y}", "z"))
    html = card(Finding(0, 1, 1, "", "=", outcome), "card", "row", sheet)
    assert html.lower().count("</noscript") == 1


def test_evidence_never_shows_a_relation_as_raw_tex(sheet):
    finding = Finding(0, 1, 1, "", r"\xrightarrow", Outcome(Verdict.ASSUMED, ""), "x", "y")
    assert "xrightarrow" not in card(finding, "card", "row", sheet)
