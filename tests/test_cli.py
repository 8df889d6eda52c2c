"""The `kenzan` command, as a user runs it."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import kenzan
from pages import page

COMMAND = [sys.executable, "-c", "from kenzan.cli import main; main()"]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(kenzan.__file__).parents[1])}


def run(folder, *args, **options):
    return subprocess.run([*COMMAND, *args], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, **options)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "正しい ページ.md").write_text(page("a + a = 2a"), encoding="utf-8")
    (tmp_path / "wrong.md").write_text(page("1 + 1 = 3"), encoding="utf-8")
    return tmp_path


def test_docs_is_the_default_and_a_clean_run_exits_0(folder):
    result = run(folder, "check")
    assert (result.returncode, result.stderr) == (0, "")
    assert "証明済み 1" in result.stdout


def test_a_failure_shows_the_place_a_caret_and_both_values_without_colour(folder):
    result = run(folder, "check", "wrong.md")
    assert result.returncode == 1
    place, excerpt, caret, cause = result.stdout.splitlines()[:4]
    assert place.startswith("wrong.md:3:7: refuted")
    assert excerpt[caret.index("^")] == "="
    assert "左辺は 2、右辺は 3" in cause


def test_one_bad_page_does_not_stop_the_others(folder):
    (folder / "docs" / "bad.md").write_bytes("数式".encode("shift_jis"))
    steps = json.loads(run(folder, "check", "--format", "json", "--no-cache").stdout)["steps"]
    assert [(step["line"], step["relation"], step["verdict"]) for step in steps] == [
        (1, "", "unreadable"),
        (3, "=", "proved"),
    ]
    assert not (folder / ".cache").exists()


def test_github_annotations(folder):
    assert run(folder, "check", "--format", "github", "wrong.md").stdout.startswith(
        "::error file=wrong.md,line=3,col=7,"
    )


@pytest.mark.parametrize("args", [["check", "missing"], ["check", "--format", "xml"], ["prove"]])
def test_a_wrong_call_exits_2(folder, args):
    result = run(folder, *args)
    assert (result.returncode, result.stdout) == (2, "")
    assert "Traceback" not in result.stderr


def test_version_and_help(folder):
    assert run(folder, "--version").stdout.startswith("kenzan ")
    assert "--no-cache" in run(folder, "check", "--help").stdout


OVERSIZED = {
    "page": "x" * 2_100_000,
    "braces": page("{" * 5000 + "x" + "}" * 5000 + " = x"),
    "brackets": page("(" * 5000 + "x" + ")" * 5000 + " = x"),
    "functions": page(r"\exp " * 5000 + "x = x"),
    "macros": page(r"\newcommand{\a}[1]{#1#1} " + r"\a{" * 40 + "x" + "}" * 40 + " = x"),
    "definitions": page("a_{0} := x", *(f"a_{{{k + 1}}} := a_{{{k}}} + a_{{{k}}}" for k in range(40))),
    "power": page("10^{10^{10}} = 1"),
    "factorial": page("(10^9)! = 1"),
    "digits": page("9" * 20_000 + " = 1"),
    "work": page(r"\sum_{k=1}^{10^9} \sin(k^2) = (a+b+c+d+e+f+g+h)^{60}"),
    "aliases": "---\na: &a [x, x]\n"
    + "".join(f"{'a' * (k + 2)}: &{'a' * (k + 2)} [*{'a' * (k + 1)}, *{'a' * (k + 1)}]\n" for k in range(40))
    + "given: *a\n---\n",
}


def test_oversized_input_is_refused_within_a_gigabyte(tmp_path):
    for name, text in OVERSIZED.items():
        (tmp_path / f"{name}.md").write_text(text, encoding="utf-8")
    result = run(
        tmp_path,
        "check",
        "--format",
        "json",
        ".",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )
    assert (result.returncode, result.stderr) == (1, "")
    failing = [step for step in json.loads(result.stdout)["steps"] if step["verdict"] in ("unreadable", "unknown")]
    assert {Path(step["path"]).stem for step in failing} == set(OVERSIZED)
    assert not any("不具合" in step["detail"] or "打ち切り" in step["detail"] for step in failing)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers through /proc")
def test_an_interrupt_leaves_no_worker_and_no_partial_entry(tmp_path):
    (tmp_path / "long.md").write_text(page(*(rf"\cosh x \le e^{{x^2}} + {k}" for k in range(300))), encoding="utf-8")
    process = subprocess.Popen(
        [*COMMAND, "check", "long.md"], cwd=tmp_path, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True
    )
    while not list(tmp_path.glob(".cache/kenzan/checks/*")):
        assert process.poll() is None
        time.sleep(0.05)
    children = [
        pid for task in Path(f"/proc/{process.pid}/task").iterdir() for pid in (task / "children").read_text().split()
    ]
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert children
    assert not any(Path(f"/proc/{pid}").exists() for pid in children)
    assert not list(tmp_path.glob(".cache/kenzan/checks/.*"))
