"""Notebooks, run by the plugin or under the options of mkdocs-jupyter."""

import json

import pytest

from sites import CONFIG, Site, notebook

CELLS = (
    "# 題\n\n$$c := 1 \\tag{4}$$",
    ">>> 1 / 0  # tag: skip-execution",
    ">>> raise KeyError('shown')  # tag: raises-exception",
    ">>> print('GONE')  # tag: remove-cell",
    ">>> from IPython.display import Latex, Markdown  # tag: remove-input\nMarkdown('**太字** $a_1 * b_1$ 式 (4)')",
    ">>> Latex('Euler: $x^2$ <and> $y$')",
)
SAVED = json.loads(notebook("# Saved\n\n$$c := 1$$", ">>> open('ran', 'w')", ">>> hidden  # tag: private"))
SAVED["cells"][1]["metadata"] = {"executionInfo": {"user": "Ann Author"}}
SAVED["cells"][1]["outputs"] = [
    {"output_type": "stream", "name": "stdout", "text": "saved in /home/ann/data.csv\n"},
    {"output_type": "stream", "name": "stderr", "text": "/home/ann/lib.py: a warning\n"},
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("notebooks")).write({"docs/run.ipynb": notebook(*CELLS)})
    site.build()
    return site


def test_tags_are_honoured(site):
    text = site.page("run").select_one("article").text
    assert [word in text for word in ("1 / 0", "KeyError: 'shown'", "GONE", "IPython")] == [True, True, False, False]


def test_markdown_and_latex_outputs_are_typeset(site):
    _, markdown, latex = site.page("run").select(".kz-output")
    assert (markdown.strong.text, markdown.select_one(".kz-ref")["href"]) == ("太字", "#eq-4")
    assert [len(output.select("mjx-container")) for output in (markdown, latex)] == [1, 2]
    assert [text.strip() for text in latex.find_all(string=True, recursive=False)] == ["Euler:", "<and>"]


def with_jupyter(tmp_path, options, kenzan="kenzan", saved=SAVED):
    config = CONFIG.replace("search, kenzan", f"search, mkdocs-jupyter: {options}, {kenzan}")
    return Site(tmp_path).write({"mkdocs.yml": config, "docs/saved.ipynb": json.dumps(saved, indent=1)})


def test_the_options_of_mkdocs_jupyter_are_honoured(tmp_path):
    options = "{include_source: true, ignore: ['left*'], remove_tag_config: {remove_cell_tags: [private]}}"
    script = "# %% [markdown]\n# $$d := 2$$\n\n# %%\nprint(1)"
    site = with_jupyter(tmp_path, options).write({"docs/script.py": script, "docs/left.ipynb": notebook("$$1 = 2$$")})
    site.build()
    page = site.page("saved")
    assert not (tmp_path / "docs/ran").exists()
    assert page.select(".kz-mark") and site.page("script").select(".kz-mark")
    assert page.select_one(".kz-output").text == "saved in ~/data.csv"
    assert "hidden" not in page.select_one("article").text
    download = (tmp_path / "site/saved" / page.select_one("a[download]")["href"]).read_text("utf-8")
    assert [word in download for word in ("data.csv", "/home", "Ann")] == [True, False, False]


def test_faults_in_outputs_and_captions_name_their_cell(tmp_path):
    saved = json.loads(notebook("# 題", ">>> a", ">>> #| fig-cap: 式 (9)\nb"))
    for cell, data in zip(saved["cells"][1:], ({"text/latex": r"$\nosuch$"}, {"image/png": ""}), strict=True):
        cell["outputs"] = [{"output_type": "display_data", "metadata": {}, "data": data}]
    tex, reference = with_jupyter(tmp_path, "{}", saved=saved).fail().split("\n\n")[1:3]
    assert "セル 2" in tex and "nosuch" in tex
    assert "セル 3" in reference and "(9)" in reference


def test_notebooks_that_are_left_to_mkdocs_jupyter_are_checked_but_not_run(tmp_path):
    site = with_jupyter(tmp_path, "{}", "kenzan: {notebooks: false}")
    site.edit("docs/saved.ipynb", "c := 1", "c := (")
    assert "saved.ipynb" in site.fail()
    assert not (tmp_path / "docs/ran").exists()
