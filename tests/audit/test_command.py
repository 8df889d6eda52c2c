"""`kenzan check --audit` as an author meets it."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from kenzan.cli import main
from pages import page

NOTE = r"""# ガンマ分布

$$
m = \int_0^\infty x \, \mathrm{Gam}(x \mid a, b) \, dx
$$

$c = a + 1$ とおきます。

$$
\begin{aligned}
m &= \frac{b^a}{\Gamma(a)} \int_0^\infty x^a e^{-bx} \, dx \\[4pt]
  &= \frac{b^a}{\Gamma(a)} \cfrac{\Gamma(c)}{b^c} \\
  &= \frac{a}{b}
\end{aligned}
$$
"""
SLIP = "$$\nS = (a + b)^2 + c = a^2 + ab + b^2 + c\n$$\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *flags):
        Path("note.md").write_bytes(text if isinstance(text, bytes) else text.encode())
        return CliRunner().invoke(main, ["check", *flags, "note.md"], catch_exceptions=False)

    return run


def steps(run, text):
    return json.loads(run(text, "--audit", "--format", "json").output)["steps"]


def test_a_confirmed_step_names_its_premises(run):
    premise, continued, substituted, _ = steps(run, NOTE)
    assert premise["verdict"] == "assumed"
    assert "4 行目の式" in continued["detail"]
    assert [need["line"] for need in continued["needs"]] == [4]
    assert "7 行目の式" in substituted["detail"]


def test_the_printed_givens_make_the_page_pass_strictly(run):
    assert run(NOTE).exit_code == 1
    block = re.search(r"^given: \|\n(  .*\n)+", run(NOTE, "--audit").output, re.M)[0]
    assert run(f"---\n{block}---\n{NOTE}").exit_code == 0


def test_only_a_refuted_step_fails(run):
    unsettled = run("$$ a = b = \\unknown{c} $$\n\n$x\\$ です。\n", "--audit")
    assert unsettled.exit_code == 0
    assert "note.md:3:3: unreadable" in unsettled.output
    assert "unknown" not in unsettled.output
    wrong = run(SLIP, "--audit")
    assert wrong.exit_code == 1
    assert "note.md:2:19: refuted" in wrong.output


def test_two_equations_never_confirm_each_other(run):
    found = steps(run, "$$ u = 2v $$\n\n$$ v = \\frac{u}{2} $$\n")
    assert "assumed" in [step["verdict"] for step in found]


def test_nothing_is_confirmed_from_a_refuted_row(run):
    found = steps(run, SLIP + "$$ S = a \\cdot (a + b) + b^2 + c $$")
    assert [step["verdict"] for step in found] == ["assumed", "refuted", "unknown"]


@pytest.mark.parametrize(("sign", "verdict"), [("-", "proved"), ("+", "refuted")])
def test_a_later_line_is_held_against_the_result_that_was_stated(run, sign, verdict):
    stated = rf"a + \log \Gamma(a) + a \psi(a) {sign} b"
    text = f"$$ h = {stated} $$\n\nIndeed,\n\n$$ h = a (1 + \\psi(a)) - b + \\log \\Gamma(a) $$\n"
    assert steps(run, text)[1]["verdict"] == verdict


def test_a_page_that_declares_is_taken_at_its_word(run):
    rows = [r"\sqrt{s^2} = s", r"\log(s t) = \log s + \log t", "(s + 1)^2 = s^2 + 2s + 1", "2u = s + u"]
    found = steps(run, page(*rows, given=[r"s, t \in \mathbb{R}"]))
    assert [step["verdict"] for step in found] == ["refuted", "unknown", "proved", "unknown"]


def test_the_cache_changes_nothing(run):
    flags = ("--audit", "--format", "json")
    assert run(NOTE, *flags).output == run(NOTE, *flags).output == run(NOTE, *flags, "--no-cache").output


@pytest.mark.parametrize(
    "text",
    [
        "数式".encode("shift_jis"),
        "---\ngiven: [\n---\n$$a = b$$",
        "$$ a = " + "(" * 200 + "b" + ")" * 200 + " $$",
        "$$ a = " + "\\log " * 2000 + "b $$",
        "$$ a = (b $$",
        "$$ = $$",
        "$$ E[] = p(|) = f(,) $$",
        "$$ \\begin{pmatrix} \\cdots \\end{pmatrix} = \\sum $$",
    ],
)
def test_bad_input_is_reported_and_confirms_nothing(run, text):
    found = steps(run, text)
    assert found
    assert {step["verdict"] for step in found} <= {"unknown", "unreadable", "assumed"}
