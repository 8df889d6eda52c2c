"""Whatever is wrong fails the build at its line, all at once; `serve` shows it and recovers."""

import re

import pytest

from sites import CONFIG, Site, notebook, served

PLOT = "import matplotlib.pyplot as plt\nfrom matplotlib.figure import Figure\n\n"
# The file, its text, what stands on the line to blame, and what the message must say.
BROKEN = [
    ("docs/false.md", "# 題\n\n$$\\begin{align}\nx + x &= 2x \\\\\n&= 3x\n\\end{align}$$", "3x", "3x"),
    ("docs/typo.md", "# 題\n\n$a +\n\\alhpa$", "alhpa", "`\\alhpa` という命令はありません"),
    ("docs/brace.md", "# 題\n\n文\n$\\frac{1}$", "frac", "組版できません"),
    ("docs/unclosed.md", "# 題\n\n$$ x = x\n\n文です。", "$$", "閉じていません"),
    ("docs/front.md", "---\ngiven:\n  - a > 0\n---\n# 題", "a > 0", "given: |"),
    ("docs/dead.md", "# 題\n\n文\n式 (77) より", "77", "`(77)` に当たる式がありません"),
    ("docs/label.md", "# 題\n\n\n$\\eqref{none}$", "none", "に当たる式がありません"),
    ("docs/hint.md", "# 題\n\n$$\nx = x \\quad \\because (78)\n$$", "78", "78"),
    ("docs/link.md", "# 題\n\n[式 (9)](one.md)", "(9)", "`one.md` にありません"),
    ("docs/which.md", "# 題\n\n式 (1)", "(1)", "`one.md`、`two.md`"),
    ("docs/missing.md", "# 題\n\n![図](figures/plots/none.svg)", "none", "def none() -> Figure"),
    ("docs/alt.md", "# 題\n\n![](figures/plots/fine.svg)", "fine", "代替テキスト"),
    ("docs/json.ipynb", '{"cells": [\n oops', "oops", "JSON"),
    ("docs/cell.ipynb", notebook("# 題", ">>> #| fig-alt: 図\nx = 1\nassert x == 2\nx"), "assert", "AssertionError"),
    ("docs/dies.ipynb", notebook(">>> x = 1", ">>> import os; os._exit(1)"), "_exit", "セル 2"),
    ("scripts/figures/syntax.py", "x = 1\ndef (:\n", "def", "Python として読めません"),
    (
        "scripts/figures/plots.py",
        PLOT + "def fine() -> Figure:\n    return plt.figure()\ndef bad() -> Figure:\n    return 1 / 0\n",
        "1 / 0",
        "ZeroDivisionError",
    ),
    (
        "scripts/figures/glyph.py",
        PLOT + "def boxes() -> Figure:\n    plt.title('한글 $x$')\n    return plt.gcf()\n",
        "def boxes",
        "フォントにある文字",
    ),
]


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    files = {f"docs/{name}.md": "$$1 = 1 \\tag{1}$$" for name in ("one", "two")}
    site = Site(tmp_path_factory.mktemp("broken")).write(files | {name: text for name, text, *_ in BROKEN})
    (site.root / "docs/sjis.md").write_bytes("# 題\n".encode("shift_jis"))
    return site, site.fail()


@pytest.mark.parametrize(("name", "culprit", "message"), [(name, *rest) for name, _, *rest in BROKEN])
def test_a_failure_is_told_at_its_line(broken, name, culprit, message):
    site, output = broken
    place = f"{name}:{site.line(name, culprit)}:"
    assert message in "".join(entry for entry in output.split("\n\n") if entry.startswith(place))


def test_another_encoding_is_named(broken):
    assert re.search(r"docs/sjis\.md:1:.*?UTF-8", broken[1], re.S)


def test_warm_caches_hide_no_failure(broken):
    site, output = broken
    assert site.fail() == output


def test_code_that_never_ends_is_stopped(tmp_path):
    config = CONFIG.replace("kenzan]", "kenzan: {timeout: 1}]")
    figure = "def slow() -> 'Figure':\n    while True: pass\n"
    site = Site(tmp_path).write({"mkdocs.yml": config, "docs/index.md": "# 題", "scripts/figures/slow.py": figure})
    assert "1 秒たっても終わりません" in site.fail()


def test_a_machine_without_node_is_told_so(tmp_path):
    assert "Node.js" in Site(tmp_path).write({"docs/index.md": "$x$"}).fail(PATH="")


@pytest.mark.parametrize(
    ("plugins", "message"),
    [
        ("[kenzan: {timeout: soon}]", "timeout"),
        ("[kenzan: {tally: index.md}]", "集計ページの名前"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, plugins, message):
    config = CONFIG.replace("[search, kenzan]", plugins)
    assert message in Site(tmp_path).write({"mkdocs.yml": config, "docs/index.md": "# 題"}).fail()


def test_serve_shows_a_failure_at_its_row_and_recovers(tmp_path):
    site = Site(tmp_path).write({"docs/index.md": "# 題\n\n$$x + x = 3x \\tag{1}$$ <i>文</i>"})
    with site.serve() as url:
        page = served(url, "kz-refuted")
        assert page.select("#eq-1 + .kz-note.kz-refuted")
        assert page.select_one(".kz-failures a")["href"] == "#eq-1"
        assert "<i>文</i>" in page.select_one(".kz-failures").text
        site.edit("docs/index.md", "3x", "2x")
        assert not served(url, "kz-proved").select(".kz-failures, .kz-note")
        site.write({"docs/index.md": "# 題\n\n$\\oops$"})
        assert "oops" in served(url, "kz-failures").select_one(".kz-failures").text
        site.write({"docs/index.md": "# 題", "docs/other.md": "# 別のページ\n\n$\\oops$"})
        assert served(url, "別のページ</a>").select_one(".kz-failures a")["href"] == "other/"


def test_serve_watches_a_new_figures_folder_and_what_a_figure_reads(tmp_path):
    figure = PLOT + "def f() -> Figure:\n    return plt.figure().set(gid=open('data/id.txt').read()) and plt.gcf()\n"
    site = Site(tmp_path).write({"docs/index.md": "# 題", "data/id.txt": "first"})
    with site.serve() as url:
        served(url, "題")
        site.write({"scripts/figures/a.py": figure})
        assert served(url + "figures/a/f.svg", 'id="first"')
        site.write({"data/id.txt": "second"})
        assert served(url + "figures/a/f.svg", 'id="second"')
