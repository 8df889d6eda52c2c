"""The manual's examples work as they are printed."""

import re
import shlex
import shutil
from textwrap import dedent

import pytest
from click.testing import CliRunner

from kenzan.cli import check, main
from kenzan.plugin import KenzanConfig
from sites import CONFIG, ROOT, Site, notebook

BLOCK = re.compile(r"^( *)```(\w+)(?: title=\"(.*?)\")?\n(.*?)^\1```", re.M | re.S)


def manual(name):
    return (ROOT / "docs/manual" / name).read_text("utf-8")


def blocks(name, language):
    return [dedent(code) for _, kind, _, code in BLOCK.findall(manual(name)) if kind == language]


def titled(name):
    return {title: dedent(code) for _, _, title, code in BLOCK.findall(manual(name)) if title}


@pytest.mark.parametrize("name", ["start.md", "english.md"])
def test_the_first_page(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site = Site(tmp_path)
    (tmp_path / "mean.md").write_text(blocks(name, "markdown")[0], "utf-8")
    command, _, printed = blocks(name, "console")[0].partition("\n")

    def run():
        return CliRunner().invoke(main, shlex.split(command)[2:], env={"LANGUAGE": "ja"})

    assert run().stdout == printed
    for program in blocks(name, "python"):
        assert re.findall(r"^\d+ (\w+)", site.python("-c", program).stdout, re.M) == ["definition", "proved", "proved"]
    site.edit("mean.md", r"\frac{a}{b}", r"\frac{b}{a}")
    assert "mean.md:9:4: refuted" in run().stdout


@pytest.mark.parametrize("name", ["site.md", "adopting.md", "english.md"])
def test_a_configuration_builds(name, tmp_path):
    files = titled(name)
    macro = r"\bx" if "macros" in files["mkdocs.yml"] else "x"
    Site(tmp_path).write(files | {"docs/index.md": f"# Notes\n\n${macro}$"}).build()


def test_every_option_and_flag_is_in_the_manual():
    assert {name for name, _ in KenzanConfig._schema} <= set(re.findall(r"^\| `(\w+)` \|", manual("site.md"), re.M))
    assert [flag for option in check.params for flag in option.opts if f"`{flag}" not in manual("start.md")] == [
        "paths",
        "-h",
        "--help",
    ]


def test_figures_and_notebooks(tmp_path):
    """The book's pages are there for `formula`, but are not published, and so not checked again."""
    files, programs = titled("figures.md"), blocks("figures.md", "python")
    cells = [f">>> {code}" for code in programs if code not in files.values()]
    for part in ("t", "partition"):
        shutil.copytree(ROOT / "docs" / part, tmp_path / "docs" / part)
    site = Site(tmp_path).write(
        {
            "mkdocs.yml": CONFIG + "exclude_docs: |\n  t/\n  partition/",
            "docs/mine/page.md": files["docs/t/mixture.md"],
            "docs/trial.ipynb": notebook(">>> import matplotlib.pyplot as plt", *cells),
            "scripts/figures/student.py": files["scripts/figures/student.py"],
            "scripts/figures/models.py": "",
        }
    )
    site.build()
    assert [bool(site.page(url).select("figcaption mjx-container")) for url in ("mine/page", "trial")] == [True, True]
    shutil.copytree(ROOT / "scripts/figures", tmp_path / "scripts/figures", dirs_exist_ok=True)
    (command,) = blocks("figures.md", "sh")
    site.python(*shlex.split(command)[1:]).check_returncode()
    assert list(tmp_path.glob("*.png"))
