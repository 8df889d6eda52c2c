"""What the build makes of the sample site."""

import json
import re

import pytest

from sample_site import FILES, NOTEBOOK
from sites import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("日本語 site")).write(FILES)
    site.build()
    return site


@pytest.fixture(scope="module")
def gamma(site):
    return site.page("part/gamma")


def verdicts(node):
    return [mark["class"][1].removeprefix("kz-") for mark in node.select(".kz-mark")]


def links(node):
    return [(link.text, link["href"]) for link in node.select("a.kz-ref")]


def sources(notebook):
    return ["".join(cell["source"]) for cell in json.loads(notebook)["cells"]]


def test_each_row_has_its_verdict(gamma):
    expected = [*["proved"] * 5, "definition", "proved", "exhibit", "assumed"]
    assert [verdicts(row) for row in gamma.select(".kz-row")] == [[verdict] for verdict in expected]


def test_a_mark_opens_its_evidence(gamma):
    card = gamma.find(id=gamma.select_one("#eq-2 .kz-mark")["popovertarget"])
    assert "証明済み" in card.text
    assert card.select(".kz-changed")
    assert card.select_one("header a")["href"] == "#eq-2"


def test_the_page_opens_with_its_givens_and_tally(site, gamma):
    head = gamma.select_one("h1 + .kz-head")
    assert next(math.text for math in head.select("math")) == "a,b>0"
    assert "証明済み 6" in head.text
    assert site.page("part/next").select_one('.kz-head a[href="../gamma/"]').text == "ガンマ関数と Γ(a)²"


def test_an_exhibit_shows_its_counterexample(gamma):
    (note,) = gamma.select(".admonition .kz-note")
    assert re.search(r"a=.+左辺は .+右辺は ", note.text)


def test_references_look_on_the_page_then_in_used_pages_then_on_the_site(site, gamma):
    assert links(gamma.select_one("article p")) == [
        ("(2)", "#eq-2"),
        ("(4)", "#eq-eq-double"),
        ("(1)", "#eq-1"),
        ("(2)", "#eq-2"),
    ]
    assert links(gamma.select_one(".kz-hint")) == [("(1)", "#eq-1")] * 2
    assert links(site.page("part/next")) == [("(1)", "#eq-1"), ("(2)", "../gamma/#eq-2")]
    assert links(site.page()) == [
        ("(2.159)", "part/gamma/#eq-2.159"),
        ("式 (1)", "part/gamma/#eq-1"),
        ("続きの式 (1)", "part/next/#eq-1"),
    ]


def test_prose_is_left_as_prose(gamma):
    assert "使って事後分布" in gamma.text
    assert "$5 と $6" in gamma.text
    assert gamma.select_one("article p code").text == "式 (99)"
    assert [math.text for math in gamma.select("td math")] == ["p(x|w)"]
    assert not gamma.select("article em, article i, article b, kz-m")


def test_titles_anchors_and_search_hold_no_tex(site, gamma):
    assert gamma.title.text.startswith("ガンマ関数と Γ(a)²")
    assert gamma.select_one("h2")["id"] == "平均の計算"
    index = json.loads((site.root / "site/search/search_index.json").read_text("utf-8"))
    assert not re.search(r"\\|kz-|mjx", "".join(entry["title"] + entry["text"] for entry in index["docs"]))


def test_a_figure_has_its_text_size_and_caption(site, gamma):
    figure = gamma.select_one("figure")
    assert (figure.img["alt"], figure.img["width"]) == ("密度 f(x) の曲線", "576")
    assert figure.figcaption.math.text == "a=2"
    assert "<path" in (site.root / "site/part/gamma" / figure.img["src"]).read_text("utf-8")


def test_the_tally_lists_each_cited_theorem_with_what_rests_on_it(site):
    tally = site.page("tally")
    assert tally.select_one(".kz-citations .kz-theorem").text == "和の公式 <i>"
    assert "教科書 <b>3 章</b>" in tally.select_one(".kz-citations .kz-source").text
    assert links(tally) == [("式 (5)", "../part/gamma/#eq-5")]
    *pages, total = [int(row.select("td")[-1].text) for row in tally.select(".kz-table tbody tr")]
    assert (len(pages), sum(pages)) == (4, total)


def test_a_notebook_is_a_page_like_the_others(site):
    page = site.page("part/trial")
    assert verdicts(page) == ["proved"]
    assert page.select('.md-nav a[href="#準備の節"]')
    assert [output.text for output in page.select(".kz-output")] == ["<b> ./scripts/figures/gamma.py"]
    assert (page.figure.img["alt"], page.figcaption.math.text) == ("右上がりの直線", "y=x")
    assert "fig-alt" not in page.text
    download = (site.root / "site/part/trial" / page.select_one("a[download]")["href"]).read_text("utf-8")
    assert sources(download) == sources(NOTEBOOK)


def test_an_unchanged_build_starts_nothing_and_writes_the_same_site(site):
    def pages():
        return {path: path.read_bytes() for path in (site.root / "site").rglob("*.*") if path.suffix != ".gz"}

    before = pages()
    watch = """if True:
        import sys
        from mkdocs.__main__ import cli
        sys.addaudithook(lambda event, details: event in ("subprocess.Popen", "os.fork") and print(details))
        cli(["build", "--strict"], standalone_mode=False)
        print(sorted({"sympy", "matplotlib", "nbconvert", "z3"} & set(sys.modules)))
    """
    assert site.python("-c", watch).stdout == "[]\n"
    assert pages() == before


def test_a_damaged_cache_is_rebuilt(site, gamma):
    for entry in (site.root / ".cache/kenzan/site").rglob("*"):
        if entry.is_file():
            entry.write_bytes(entry.read_bytes()[:50])
    site.build()
    assert site.page("part/gamma") == gamma


def test_formulas_are_at_hand_outside_the_build(site):
    code = "import kenzan; f = kenzan.formula('part/gamma.md', '2'); print(f.sympy(), f.numpy('a', 'b')(1, 2) == 9)"
    assert site.python("-c", code, folder="docs/part").stdout == "a**2 + 2*a*b + b**2 True\n"
