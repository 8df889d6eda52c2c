import re

import pytest
from bs4 import BeautifulSoup

from kenzan.checking.store import Store
from kenzan.core.diagnostic import Span
from kenzan.core.settings import Settings
from kenzan.site.math.highlights import marked
from kenzan.site.math.mathjax import SetupError, installed
from kenzan.site.math.typeset import Sheet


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


def drawn(sheet, tex, *parts):
    """The formula with the first occurrence of each part marked."""
    marks = [(Span(tex.index(part), tex.index(part) + len(part)), "kz-changed") for part in parts]
    return BeautifulSoup(sheet.math(tex, display=True, marked=marked(tex, 0, marks)).html, "html.parser")


@pytest.mark.parametrize(
    ("tex", "part", "shown"),
    [
        (r"a - b", "-", "−"),
        (r"\frac12 x", "2", "2"),
        (r"K_n^2 + 1", "K", "𝐾"),
        (r"\hat y + 1", "y", "𝑦"),
        (r"\boldsymbol{w}_n", "w", "𝒘"),
        (r"x + \frac{1}{\sqrt{n}}", r"\frac{1}{\sqrt{n}}", "1√𝑛"),
    ],
)
def test_a_highlight_changes_nothing_but_a_class(sheet, tex, part, shown):
    html = drawn(sheet, tex, part)
    (changed,) = html.select(".kz-changed")
    assert changed.text == shown
    assert str(html).replace(" kz-changed", "").replace(' class="kz-changed"', "") == str(drawn(sheet, tex))


@pytest.mark.parametrize(("tex", "part"), [(r"\left( a \right)", r"\left("), (r"\frac{a}{b}", "a}{b")])
def test_a_highlight_that_would_break_or_alter_its_formula_is_left_out(sheet, tex, part):
    assert drawn(sheet, tex, part) == drawn(sheet, tex)


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\text{max_iter}", "max_iter"),
        (r"\text{a\_b}", "a_b"),
        (r"a \xlongequal{d} b \unicode{x2A7D}", "a=^db⩽"),
        (r"\left\{ \begin{align} a &= b \\ c &= d \end{align} \right.", "{a =b; c =d"),
        (r"\left\{ \begin{eqnarray*} a &=& b \end{eqnarray*} \right.", "{a = b"),
        (r"\ce{H2O}", "H₂O"),
        (r"\verb|a_b| \texttip{c}{d} \toggle{e}{f}\endtoggle", "a_bce"),
        (r"\R \infin \left\lang \Alpha \right\rang", "R∞⟨A⟩"),
        (r"\require{physics} \abs{x}", "|x|"),
    ],
)
def test_what_a_browser_would_typeset_is_typeset(sheet, tex, text):
    assert (sheet.math(tex).error, sheet.math(tex).text) == (None, text)


def test_a_site_sets_macros_and_packages_for_every_page(mathjax, tmp_path):
    settings = Settings(macros=r"\newcommand{\E}{F} % mean", packages=("physics",))
    sheet = Sheet("page.md", mathjax, Store(tmp_path), settings)
    sheet.preamble = r"\newcommand{\G}{H}"
    assert sheet.math(r"\abs{\E\G}").text == "|FH|"


@pytest.mark.parametrize("settings", [Settings(macros=r"\newcommand{\E}{F"), Settings(packages=("tikz",))])
def test_a_fault_in_the_settings_is_not_blamed_on_a_formula(mathjax, tmp_path, settings):
    with pytest.raises(SetupError) as raised:
        Sheet("page.md", mathjax, Store(tmp_path), settings).math("x")
    assert raised.value.args[0].code == "typesetting.bad-settings"


def test_a_cache_folder_that_cannot_be_made_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr("kenzan.site.math.mathjax.user_cache_path", lambda name: tmp_path / "file" / name)
    with pytest.raises(SetupError) as raised:
        installed()
    assert raised.value.args[0].code == "typesetting.cache-unwritable"


def test_math_in_a_title_stays_text(sheet):
    assert sheet.title("題 $m<n$") == "題 m&lt;n"


def test_inline_math_breaks_at_signs_but_not_inside_short_brackets(sheet):
    pieces = sheet.math(r"\exp(-a) + f(a + b + c)").html.partition("<mjx-assistive")[0].split("<mjx-break")
    assert [re.sub(r"^[^<]*>|<[^>]*>|\s|\u2061", "", piece) for piece in pieces] == ["exp(−𝑎)", "+𝑓(𝑎+𝑏+𝑐)"]


def test_a_long_display_may_wrap_between_factors_but_not_before_an_argument(sheet):
    tex = r"\frac{b^a}{\Gamma(a)} \left( \frac{1}{2\pi} \right)^{2} \exp\left( -a - b - c - d \right) \Gamma(a + b + c)"
    pieces = [piece.text.replace("\u2061", "") for piece in drawn(sheet, tex).select("kz-keep")]
    assert pieces == ["𝑏𝑎Γ(𝑎)", "(12𝜋)2", "exp(−𝑎−𝑏−𝑐−𝑑)", "Γ(𝑎+𝑏+𝑐)"]


@pytest.mark.parametrize(
    "tex", [r"\typo", r"\text{\typo}", r"\frac{1}", r"\left( x", r"\require{texhtml}", r"\def\x{\x\x}\x", "{" * 20000]
)
def test_bad_tex_is_an_error_and_the_next_formula_is_unharmed(sheet, tex):
    assert sheet.math(tex).error
    assert sheet.math("x").text == "x"


def test_a_formula_that_exhausts_mathjax_is_refused_and_not_remembered(sheet, tmp_path):
    assert sheet.math(r"\begin{alignedat}{999999999}x\end{alignedat}").error.code == "typesetting.too-large"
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
    html = BeautifulSoup(
        sheet.prose(r"<i>a</i> `<b>$x$` $\text{<u>} < \mmlToken{mi}[href=javascript:x]{y}$"), "html.parser"
    )
    assert not html.select("i, b, u, a")
    assert html.code.text == "<b>$x$"
    assert html.select_one("math mtext").text == "<u>"
