"""What only a whole page shows: how long a hypothesis lasts, a broken given, the ledger, and the evidence."""

import pytest

from kenzan.core.verdict import Verdict
from kenzan.syntax.ledger import Ledger
from kenzan.syntax.tidy import tidy
from kenzan.syntax.tokens import Lexer, spell
from pages import page

SUPPOSED = page(r"u = 2 \quad \because \text{仮定}")
FOLLOWS = page("u^2 = 4")


def verdicts(findings):
    return [finding.outcome.verdict for finding in findings]


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        ("### Deeper", Verdict.PROVED),
        ("```sh\n## a comment\n```", Verdict.PROVED),
        ("## Next", Verdict.REFUTED),
        ("# Higher", Verdict.REFUTED),
    ],
)
def test_a_hypothesis_lasts_until_the_next_heading_of_its_level(check, between, expected):
    assert verdicts(check(f"## Case\n{SUPPOSED}\n{between}\n{FOLLOWS}")) == [Verdict.HYPOTHESIS, expected]


def test_a_result_does_not_outlive_its_hypothesis(check):
    tagged, again = page(r"u^3 + u = 10 \tag{1}"), page(r"u^3 + u + 1 = 11 \quad \because (1)")
    found = check(f"## Case\n{SUPPOSED}{tagged}\n## Next\n{again}")
    assert verdicts(found) == [Verdict.HYPOTHESIS, Verdict.PROVED, Verdict.REFUTED]


def test_a_step_shows_a_hypothesis_only_if_it_needed_one(check):
    _, needs, independent = check(SUPPOSED + FOLLOWS + page("u + u = 2u"))
    assert (needs.outcome.conditions, independent.outcome.conditions) == (("u = 2",), ())


def test_an_unreadable_given_blocks_only_the_steps_that_it_bears_on(check):
    given = [r"A \in \mathbb{R}^{n \times}", r"c > \oint", "t > 0"]
    found = check(page("AB = BA", "|c| = c", "c + c = 2c", "|t| = t", "t + t = 3t", given=given))[2:]
    assert verdicts(found) == [Verdict.UNKNOWN, Verdict.UNKNOWN, Verdict.PROVED, Verdict.PROVED, Verdict.REFUTED]
    assert {finding.outcome.message.code for finding in found[:2]} == {"reasoning.unsound-scope"}


@pytest.mark.parametrize(
    "display", ["s = u + v", "F(u, v) = u^2", r"\ln p(u \mid v) = -u^2", r"2u = 6 \therefore \hat{u} = 3"]
)
def test_a_new_name_is_told_to_use_a_definition(check, display):
    assert check(page(display))[-1].outcome.message.code == "reasoning.new-name"


@pytest.mark.parametrize("failing", [r"u = \oint \quad \because \text{仮定}", "u = 2"])
def test_a_step_is_not_refuted_for_want_of_a_row_that_failed(check, failing):
    assert check(page(failing) + FOLLOWS)[-1].outcome.message.code == "reasoning.after-failure"


def test_a_row_number_is_a_tag_however_it_is_written(check):
    found = check(page(r"u + u = 2u \cdots (3)", r"u + u = 2u \quad ②", r"u + u = 2u \qquad (1.4)"))
    assert [finding.tags for finding in found] == [("3",), ("②",), ("1.4",)]


def test_the_evidence_shows_how_far_an_operand_reaches(check):
    (finding,) = check(page(r"\log 2\pi s = \log(2\pi) + \log(s)", given=["s > 0"]))
    assert finding.outcome.readings == ((r"\log 2\pi s", r"\log\left(2 \pi s\right)"),)


def test_the_ledger_finds_what_went_nowhere():
    tokens, ledger = tidy(Lexer().tokens(r"a = b, \quad c", 0)), Ledger()
    ledger.displays.append(tokens)
    ledger.enter(tokens[:3])
    assert spell([*ledger.left_over()]) == "c"


def test_markdown_escapes_are_undone_on_request():
    plain, escaped = r"\{ a_1 \} \, b \\ c", r"\\{ a\_1 \\} \\, b \\\ c"
    assert spell(tidy(Lexer(escaped=True).tokens(escaped, 0))) == spell(tidy(Lexer().tokens(plain, 0)))
