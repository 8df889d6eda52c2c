"""Whatever MkDocs publishes is checked and typeset, on an English site that was not written for the checker."""

import re

import pytest

from sites import Site, notebook

CONFIG = r"""
site_name: old
theme: {name: material, font: false}
hooks: [hook.py]
draft_docs: later.md
markdown_extensions: [pymdownx.snippets, pymdownx.arithmatex: {generic: true}]
extra_javascript: [js/mathjax.js]
plugins:
  - search
  - blog
  - meta
  - tags
  - kenzan:
      tags: ams
      macros: |
        \newcommand{\two}{2}
"""
HOOK = r"""
import os
from bs4 import BeautifulSoup
from mkdocs.structure.files import File

def row():
    return f"$$x + x = {3 if os.environ.get('WRONG') else 2}x$$"

def on_files(files, config):
    files.append(File.generated(config, "made.md", content=f"# Made\n\n$$g(x) := 5x$$\n\n{row()}"))

def on_page_markdown(markdown, **_):
    return markdown.replace("ROW", row())

def on_page_content(html, page, **_):
    if page.file.name == "hooked":  # as plugins do that work on the tree
        html = str(BeautifulSoup(html, "html.parser"))
    return html.replace("LATE", row())
"""
FIGURE = """
from matplotlib.figure import Figure
from kenzan import formula

def line() -> Figure:
    assert formula("made.md", "g").numpy("x")(1) == 5
    return Figure()
"""
POST = r"""
---
date: 2024-01-02
tags: [sums]
---
# On $\mu$

Lead, with \eqref{double}.

$$x + x = 2x$$

<!-- more -->

\begin{equation} y + y = \two y \label{double} \end{equation}
"""
FILES = {
    "mkdocs.yml": CONFIG,
    "hook.py": HOOK,
    "part.txt": "$$x + x = 2x$$",
    "outside/linked.md": "ROW",
    "docs/js/mathjax.js": r'window.MathJax = {tex: {tags: "ams", macros: {two: "2", half: ["\\frac{#1}{2}", 1]}}};',
    "docs/index.md": "# Home\n\nIt costs \\$5 or $6, as \\[1\\] says of $HOME.\n\n<!-- material/tags -->",
    "docs/hooked.markdown": "# Hooked\n\nROW",
    "docs/late.md": "# Late\n\nLATE",
    "docs/included.md": '# Included\n\n--8<-- "part.txt"\n\n```\n;--8<-- "part.txt"\n```',
    "docs/user.md": "---\nuses: [made.md]\n---\n$$g(1) = 5$$",
    "docs/cells.ipynb": notebook("$$x + x = 2x$$").replace('"markdown"', '"raw"'),
    "docs/later.md": "# Secret\n\n$$1 = 2$$",
    "docs/old/.meta.yml": "check: none",
    "docs/old/notes.md": "# Notes\n\n$$1 = 2$$\n\n$\\nosuch$ and \\eqref{gone}",
    "docs/blog/index.md": "# Blog",
    "docs/blog/posts/one.md": POST,
    "docs/blog/posts/two.md": "---\ndate: 2024-01-03\ndraft: true\n---\n# Secret\n\n$$1 = 2$$",
    "scripts/figures/made.py": FIGURE,
}
POST_URL = "blog/2024/01/02/on-mu"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("published")).write(FILES)
    (site.root / "docs/shared").symlink_to("../outside")
    done = site.python("-m", "mkdocs", "build")
    assert done.returncode == 0, done.stderr
    return site, done.stderr


@pytest.mark.parametrize("url", ["made", "hooked", "late", "included", "user", "cells", "shared/linked", POST_URL])
def test_a_row_is_checked_wherever_it_came_from(built, url):
    assert built[0].page(url).select(".kz-mark.kz-proved")


def test_text_stays_text(built):
    assert "It costs $5 or $6, as [1] says of $HOME." in built[0].page().text
    assert built[0].page("included").select_one("article code").text.strip() == '--8<-- "part.txt"'


def test_a_post_is_linked_at_its_final_address(built):
    site, _ = built
    excerpt = site.page("blog").select_one(".md-post")
    assert excerpt.select("h2 mjx-container") and excerpt.select(".kz-display")
    assert excerpt.select_one(".kz-ref")["href"] == "2024/01/02/on-mu/#eq-double"
    assert site.page("tally").select(f".kz-table a[href='../{POST_URL}/']")
    assert site.page().select_one(f"article a[href='{POST_URL}/']").text.split() == ["On", "μ"]


def test_the_site_has_no_draft_no_slot_and_no_japanese(built):
    for path in [*(built[0].root / "site").rglob("*.html"), built[0].root / "site/search/search_index.json"]:
        assert not re.search("Secret|kz-m i=|[ぁ-んァ-ヶ]", path.read_text("utf-8")), path


def test_an_unchecked_page_only_warns(built):
    site, output = built
    assert len(re.findall(r"WARNING.*docs/old/notes\.md:5:", output)) == 2
    assert site.page("old/notes").select(".kz-display")
    assert not site.page("old/notes").select(".kz-mark")


def test_the_sites_own_mathjax_settings_are_to_be_moved(built):
    assert r"\newcommand{\half}[1]{\frac{#1}{2}}" in built[1]
    assert r"\newcommand{\two}" not in built[1]


def test_a_false_row_fails_wherever_it_came_from_even_in_a_dirty_build(built, tmp_path):
    site = built[0].copy(tmp_path)
    site.write({"part.txt": "$$x + x = 3x$$"})
    output = site.fail("--dirty", WRONG="1")
    places = ("made.md:5", "hooked.markdown:3", "late.md:3", "included.md:3", "shared/linked.md:1")
    assert set(re.findall(r"^docs/(\S+):\d+: refuted", output, re.M)) == set(places)
    assert "check: audit" in output


def test_a_kept_rendering_follows_the_page_that_it_refers_to(tmp_path):
    files = {"docs/a.md": "$$c := 1 \\label{one} \\tag{1}$$", "docs/b.md": "$$d := 2 \\quad \\because \\eqref{one}$$"}
    site = Site(tmp_path).write(files | {"docs/b.md": "---\ncheck: none\n---\n" + files["docs/b.md"]})
    site.build()
    site.edit("docs/a.md", "tag{1}", "tag{7}")
    site.build()
    assert site.page("b").select_one(".kz-display .kz-ref").text == "(7)"
