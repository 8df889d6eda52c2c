"""Which files the command checks, with which settings, and how it words a long list. No row here needs a worker."""

import json
import re
import shlex

import pytest
import yaml
from click.testing import CliRunner

from kenzan.cli import main
from sites import ROOT, Site, notebook

ROW = "$$c := 1$$"
CONFIG = r"""
INHERIT: base.yml
docs_dir: pages
draft_docs: later/
hooks: [hook.py]
markdown_extensions:
  - pymdownx.emoji: {emoji_index: !!python/name:no.such.module }
  - pymdownx.snippets: {base_path: !relative $config_dir/parts }
"""
BASE = r"""
plugins:
  material/blog: {}
  kenzan:
    check: !ENV [KENZAN_TEST_MODE, strict]
    macros: |
      \newcommand{\one}{1}
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, **environment):
        return CliRunner().invoke(main, arguments, env={"LANGUAGE": "ja"} | environment, catch_exceptions=False)

    return invoke


@pytest.fixture
def site(tmp_path):
    files = {
        "mkdocs.yml": CONFIG,
        "base.yml": BASE,
        "pages/a.markdown": r"$$c := \one$$",
        "pages/b.ipynb": notebook(ROW),
        "pages/c.md": '# C\n\n--8<-- "row.txt"',
        "pages/later/d.md": ROW,
        "pages/blog/posts/e.md": f"---\ndraft: true\n---\n{ROW}",
        "pages/user.md": "---\nuses: [a.markdown]\n---\n$$d := c$$",
        "parts/row.txt": f"\n\n{ROW}",
        "outside/f.md": ROW,
    }
    made = Site(tmp_path).write(files)
    (tmp_path / "pages/linked").symlink_to("../outside")
    (tmp_path / "outside/loop").symlink_to("../pages")
    return made


def checked(result):
    return {step["path"]: step for step in json.loads(result.stdout)["steps"]}


def test_the_command_covers_what_a_build_publishes_and_says_what_it_left_out(site, run):
    result = run("check", "--format", "json")
    steps = checked(result)
    assert list(steps) == [f"pages/{name}" for name in ("a.markdown", "b.ipynb", "c.md", "linked/f.md", "user.md")]
    assert {step["verdict"] for step in steps.values()} == {"definition"}
    assert steps["pages/c.md"]["line"] == 3
    assert all(word in result.stderr for word in ("later/d.md", "posts/e.md", "hooks"))


def test_the_mode_comes_from_the_nearest_configuration(site, run):
    result = run("check", "--lang", "en", "pages/c.md", KENZAN_TEST_MODE="none")
    assert (result.exit_code, "steps 0" in result.stdout, "check: none" in result.stdout) == (0, True, True)


@pytest.mark.parametrize(
    "config", ["plugins: [kenzan: {check: loose}]", "plugins: [", "plugins: [kenzan: {macros: [a]}]"]
)
def test_a_configuration_that_cannot_be_followed_is_a_wrong_call(run, tmp_path, config):
    Site(tmp_path).write({"mkdocs.yml": config, "docs/a.md": ROW})
    assert run("check").exit_code == 2


def test_a_folder_of_drafts_is_no_success(site, run):
    assert run("check", "pages/later").exit_code == 2


def hook(run, *changed):
    """As pre-commit calls it."""
    (entry,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    names = [name for name in changed if re.search(entry["files"], name)]
    assert names or entry["always_run"]
    return run(*shlex.split(entry["entry"])[1:], "--format", "json", *names)


def test_the_pre_commit_hook_checks_the_pages_that_use_a_changed_one(site, run):
    assert set(checked(hook(run, "pages/a.markdown", "pages/later/d.md"))) == {
        "pages/a.markdown",
        "pages/user.md",
        "pages/c.md",  # its snippet may have changed
    }
    assert len(checked(hook(run, "mkdocs.yml"))) == 5
    (site.root / "pages/a.markdown").unlink()
    assert hook(run).exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "environment", "english"),
    [
        ([], {"LANG": None}, False),
        ([], {"LANG": "C.UTF-8"}, False),
        ([], {"LANG": "en_GB.UTF-8"}, True),
        (["--lang", "ja"], {"LANG": "de_DE.UTF-8"}, False),
        (["--lang", "en"], {"LANG": "ja_JP.UTF-8"}, True),
    ],
)
def test_the_language_follows_the_locale_or_the_flag(run, tmp_path, arguments, environment, english):
    (tmp_path / "a.md").write_text("An open $x^2 here.")
    unset = dict.fromkeys(["LANGUAGE", "LC_ALL", "LC_MESSAGES"])
    for last in ("a.md", "--help", "missing.md"):
        assert run("check", *arguments, last, **unset | environment).output.isascii() == english


def test_a_long_list_is_grouped_by_cause_and_names_the_audit(run, tmp_path):
    (tmp_path / "a.md").write_text("An open $x^2 here.\n\n" * 40)
    (tmp_path / "b.md").write_text("---\nuses: [gone.md]\n---\n" + "$$1 = 1$$\n\n" * 5)
    short, full = (run("check", "a.md", "b.md", *flags).stdout for flags in ([], ["--all"]))
    assert [text.count("^\n") for text in (short, full)] == [2, 46]
    assert all(word in short for word in ("39", "a.md:3", "gone.md", "check: audit"))
