"""An edit runs again exactly the figures and notebooks that read what changed."""

import pytest

from sites import Site, notebook

FIGURE = """
from matplotlib.figure import Figure
from kenzan import formula
import helper

def curve() -> Figure:
    print("figure", file=open("runs.log", "a"))
    formula("index.md", "g")
    return Figure()
"""
CODE = """>>> import kenzan
kenzan.prepare()
import helper
print("notebook", file=open("../runs.log", "a"))
assert helper.SIZE < 5, open("data.csv").read()
open("data.csv").read()"""
FILES = {
    "docs/index.md": "---\nuses: [base.md]\n---\n# 題\n\n文\n\n$$g(x) := f(x) + 1$$\n\n$$h(x) := 7x$$",
    "docs/base.md": "$$f(x) := 2x$$",
    "docs/trial.ipynb": notebook("# 実験\n\n説明", CODE),
    "docs/data.csv": "1,2",
    "scripts/figures/index.py": FIGURE,
    "scripts/figures/helper.py": "SIZE = 1",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("reruns")).write(FILES)
    site.build()
    return site


def reruns(site):
    (site.root / "runs.log").write_text("")
    site.build()
    return sorted((site.root / "runs.log").read_text().split())


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("docs/index.md", "7x", "8x", []),
        ("docs/trial.ipynb", "説明", "別の説明", []),
        ("docs/base.md", "2x", "3x", ["figure"]),
        ("scripts/figures/index.py", "Figure()", "Figure((2, 2))", ["figure"]),
        ("docs/data.csv", "2", "3", ["notebook"]),
        ("scripts/figures/helper.py", "1", "2", ["figure", "notebook"]),
    ],
)
def test_an_edit_reruns_what_read_it(site, name, old, new, expected):
    site.edit(name, old, new)
    assert reruns(site) == expected


def test_a_definition_is_followed_to_another_page(site):
    (site.root / "docs/base.md").rename(site.root / "docs/moved.md")
    site.edit("docs/index.md", "base.md", "moved.md")
    assert reruns(site) == []
    site.edit("docs/moved.md", "x$$", "x + 5$$")
    assert reruns(site) == ["figure"]


def test_a_cached_run_does_not_outlive_what_it_needs(site):
    site.edit("scripts/figures/helper.py", "SIZE = ", "SIZE = 9")
    site.edit("docs/index.md", "g(x)", "k(x)")
    output = site.fail()
    site.edit("scripts/figures/helper.py", "SIZE = 9", "SIZE = ")
    site.edit("docs/index.md", "k(x)", "g(x)")
    assert f"docs/trial.ipynb:{site.line('docs/trial.ipynb', 'assert')}:" in output
    assert f"scripts/figures/index.py:{site.line('scripts/figures/index.py', 'formula(')}:" in output
