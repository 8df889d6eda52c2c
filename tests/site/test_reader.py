"""Previews, heads and panels, from pages to HTML without a site."""

import re
from dataclasses import replace
from textwrap import dedent

import pytest
from bs4 import BeautifulSoup
from markdown import Markdown

from kenzan.checking.store import Store
from kenzan.core.settings import Explain, Settings
from kenzan.core.verdict import Finding, Outcome, Verdict
from kenzan.site.math import head, places, styles, theme
from kenzan.site.math.anchors import HeadingAnchors
from kenzan.site.math.display import Formulas
from kenzan.site.math.evidence import Evidence
from kenzan.site.math.page import Page
from kenzan.site.math.references import References
from kenzan.site.math.slots import Slots
from kenzan.site.math.typeset import Sheet
from kenzan.syntax.source import from_text

GIVEN = "---\ngiven: |\n  a, b > 0\n  n \\in \\mathbb{N}\n---\n"


@pytest.fixture
def unchecked(mathjax, tmp_path):
    def page(text, name="page", settings=None):
        settings = settings or Settings()
        source = from_text(tmp_path / f"{name}.md", text, settings)
        return Page(f"{name}.md", f"{name}/", source, Sheet(name, mathjax, Store(tmp_path / "store"), settings))

    return page


@pytest.fixture
def checked(unchecked, checker):
    def pages(**texts):
        made = [unchecked(dedent(text).lstrip("\n"), name) for name, text in texts.items()]
        for page in made:
            page.source.path.write_text(page.source.text, "utf-8")
        reports = checker.check([page.source.path for page in made], explain=Explain.MOVES)
        for page, report in zip(made, reports, strict=True):
            page.report = report
        return made[-1], References(made)

    return pages


def soup(html):
    return BeautifulSoup(html, "html.parser")


def composed(page, references):
    formulas = Formulas(page, references)
    shown = [formulas.display(span) if span.display else formulas.inline(span).html for span in page.spans]
    return soup("".join(shown) + formulas.appendix())


def formulas_in(node):
    return [math.text.replace("\u2061", "").replace("\xa0", "") for math in node.select("math")]


def displays(*bodies):
    return "".join(f"\n$$\n\\begin{{align}} {body} \\end{{align}}\n$$\n" for body in bodies)


@pytest.mark.parametrize(
    ("bodies", "statement"),
    [
        ([r"a &\le a + b \\ &= b + a \tag{1}"], r"a \le b + a"),
        ([r"a &= 1a \\ &< a + b \\ &\le a + 2b \\ &= 2b + a \tag{1}"], "a < 2b + a"),
        ([r"2a &\ge a", r"&= 1a \tag{1}"], r"2a \ge 1a"),
        ([r"c &:= a + a \\ &= 2a \tag{1}"], "c = 2a"),
        ([r"a &\le 3a \\ &\ge 2a \\ &= a + a \tag{1}"], None),
        ([r"ax &= b \\ \iff x &= b / a \\ &= 1b / a \tag{1}"], None),
        ([r"|x| &= x \quad (x > 0) \\ &= 1x \tag{1}"], r"|x| = 1x \quad (x > 0)"),
        ([r"\newcommand{\atmost}{\le} a &\atmost 2a \\ &= a + a \tag{1}"], r"a \le a + a"),
        ([r"2a &= a \quad \because \text{誤り} \\ &= 1a \tag{1}"], None),
        ([r"a + b &= b \\ &\quad + a \tag{1}"], "a + b = b+a"),
        ([r"a + b &= b + a \tag{1}"], None),
    ],
)
def test_a_preview_states_what_its_chain_has_established(checked, bodies, statement):
    page, references = checked(page=GIVEN + displays(*bodies))
    assert not page.report.failures
    assert references.chains(page).statement(page.numbered["1"]) == statement
    shown = [formulas_in(result) for result in composed(page, references).select("#eq-1 + .kz-result")]
    assert shown == ([formulas_in(soup(page.sheet.math(statement).html))] if statement else [])


def test_a_chain_that_shows_no_one_relation_is_previewed_as_printed(checked):
    html = composed(*checked(page=GIVEN + displays(r"a &\le 3a \tag{1}", r"&\ge 2a \\ &= a + a \tag{2}")))
    assert html.find(id="eq-2")["data-from"] == "eq-1"


def test_an_unchecked_row_is_previewed_with_all_the_rows_that_it_needs(unchecked):
    page = unchecked(displays(r"z &= 0 \\ a &\le b \tag{1}", r"&= c \tag{2} \\ &\quad + d \tag{3} \\ &= e"))
    html = composed(page, References([page]))
    assert not html.select(".kz-result")
    assert (html.find(id="eq-2")["data-from"], html.find(id="eq-2")["data-to"]) == ("eq-1", "eq-3")


BASE = r"""
    ---
    given: |
      \varphi : W \to [0, \infty)
      \int_W \varphi(w) \, dw = 1
      u > 0
    ---
    # 設定

    $$Z := \int_W 2 \varphi(w) \, dw \tag{1}$$
"""
USER = r"""
    ---
    uses: [base.md]
    given: |
      k > 0
    cite:
      和の公式:
        source: 教科書
        conditions: |
          $k < 7$ のとき
    ---
    $$k Z = 2k \tag{2}$$

    $$\sum_{j=1}^\infty \frac{\sin j}{j} = \frac{\pi - 1}{2} \quad \because \text{和の公式}$$
"""


def test_the_head_shows_the_givens_of_used_pages_and_the_conditions_of_citations(checked):
    page, references = checked(base=BASE, page=USER)
    givens, cited, *_ = soup(head.head(page, references, None, None)).select("dd")
    assert formulas_in(givens) == ["k>0", "φ:W→[0,∞)", "∫Wφ(w)dw=1"]
    assert givens.a["href"] == "../base/"
    assert formulas_in(cited) == ["k<7"]


def test_a_quoted_result_takes_its_hypothesis_along(checked):
    html = composed(*checked(page=GIVEN + displays(r"a b &= 1 \quad \because \text{仮定}", r"2ab &= 2 \tag{1}")))
    assert formulas_in(html.select_one("#eq-1 + .kz-supposing")) == ["ab=1"]


def test_a_panel_opens_with_what_the_step_needs_each_linked(checked):
    page, references = checked(base=BASE, page=USER)
    card = composed(page, references).select_one(".kz-card")
    items = [item for item in card.select_one("dd").select("li") if not item.ul]
    needs = {formulas_in(item)[0]: item.a["href"] for item in items}
    assert needs["Z:=∫W2φ(w)dw"] == "../base/#eq-1"
    assert needs["∫Wφ(w)dw=1"].startswith("../base/#given-")
    assert "k>0" not in needs


def test_an_english_page_has_no_japanese(checked, mathjax, tmp_path):
    page, references = checked(base=BASE.replace("設定", "Base"), page=USER.partition("$$\\sum")[0])
    page.sheet.language = "en"
    shown = [str(composed(page, references)), head.head(page, references, "tally/", None)]
    shown += [data.decode() for name, data in styles.shared(set(), mathjax, Store(tmp_path), "en").items()]
    assert re.findall("[ぁ-んァ-ヶ一-龠]+", "".join(shown)) == []


def test_the_404_page_is_in_the_sites_language():
    assert "ページが見つかりません" in theme.not_found(theme.NOT_FOUND, "ja")


def test_a_wrong_formula_links_to_its_correction(checked):
    wrong = r"(a + b)^2 &= a^2 + b^2 \quad \because \text{誤り}"
    rights = [r"2a &= a + a \tag{1}", r"(a+b)^2 &= (a + b)(a + b) \\ &= a^2 + 2ab + b^2 \tag{2}"]
    html = composed(*checked(page=GIVEN + displays(wrong, *rights, wrong + ", (1)")))
    assert [link["href"] for link in html.select(".kz-note .kz-correction")] == ["#eq-2", "#eq-1"]


def test_tex_cannot_end_the_element_that_holds_its_panel(unchecked):
    page = unchecked("")
    outcome = Outcome(Verdict.PROVED, "", conditions=(r"\mmlToken{mi}[class='</noscript><i>']{y}", "z"))
    html = Evidence(page, References([page])).card(Finding(0, 1, 1, "", "=", outcome), "card", "row")
    assert html.lower().count("</noscript") == 1


@pytest.mark.parametrize(("mode", "mark", "notes"), [("audit", "kz-undecided", 0), ("strict", "kz-unknown", 1)])
def test_an_undecided_row_is_quiet_on_an_audited_page(unchecked, mode, mark, notes):
    page = unchecked(f"---\ncheck: {mode}\n---\n$$a = b$$")
    finding = Finding(page.source.text.index("="), 4, 5, "", "=", Outcome(Verdict.UNKNOWN, ""))
    page.report = replace(page.report, findings=(finding,))
    html = composed(page, References([page]))
    assert (html.select_one(".kz-mark")["class"][1], len(html.select(".kz-note"))) == (mark, notes)


def test_a_page_that_is_not_checked_says_so(unchecked):
    page = unchecked("---\ncheck: none\n---\n$$a = b$$")
    assert soup(head.head(page, References([page]), None, None)).select(".kz-notice")


def test_rows_are_numbered_as_latex_numbers_them(unchecked):
    text = r"""
        \begin{equation} \begin{split} a &= b \\ &= c \end{split} \end{equation}

        \begin{align} d &= e \nonumber \\ &= e \non \\ &= f \label{f} \\ &= g \tag{9} \\ &= h \\ \end{align}

        $$ i = j $$

        \begin{align*} k &= l \end{align*}

        $$ \begin{gather} m = n \end{gather} $$
    """
    page = unchecked(dedent(text), settings=Settings(ams=True, macros=r"\newcommand{\non}{\nonumber}"))
    assert [equation.number for equation in page.equations] == ["", "1", "", "", "2", "9", "3", "", "", "4"]
    assert page.labelled["f"].number == "2"


def test_a_row_without_a_number_is_named_by_what_the_page_shows(unchecked):
    page = unchecked("## 節\n" + displays(r"a &= b \\ &= c \\ &= d \tag{5}", r"e &= f \\ &= g"))
    names = [page.sheet.say(places.row_name(page, equation)) for equation in page.equations]
    assert names[0] == "式 (5) の 2 行上"
    assert names[-1] == "「節」の 2 番目の式の 2 行目"


def test_an_english_mention_is_linked_only_if_it_is_the_pages_own(unchecked):
    page = unchecked(displays(r"a &= b \tag{1}"))
    html = soup(References([page]).in_html(page, "By Eq. (1) and equation (3.5) of the book"))
    assert ([link.text for link in html.select("a")], page.problems) == (["(1)"], [])


def test_an_excerpt_links_to_its_own_page(unchecked):
    page = unchecked("", "blog/post")
    html = (
        '<a href="#eq-1"></a><a href="../other/#eq-2"></a><button class="kz-mark kz-proved" popovertarget="x"></button>'
    )
    links = soup(theme.excerpt(html, page, "blog/")).select("a")
    assert [link["href"] for link in links] == ["post/#eq-1", "other/#eq-2", "post/"]


def test_a_heading_keeps_markdowns_own_id_and_one_with_its_letters():
    slots = Slots()
    _, formula = slots.reserve("α", r"\alpha")
    text = f"# Itô\n\n# 平均\n\n# 分散 2\n\n# The {formula} rule\n\n# Plain\n\n# Own {{#mine}}"
    html = soup(Markdown(extensions=["toc", "attr_list", HeadingAnchors(slots)]).convert(text))
    ids = [[node["id"] for node in (heading, *heading.select("span"))] for heading in html.select("h1")]
    assert ids == [
        ["ito", "itô"],
        ["平均", "_1"],
        ["分散-2", "2"],
        ["the-alpha-rule", "the-α-rule"],
        ["plain"],
        ["mine"],
    ]
