"""On generated formulas, the printer, the parser, the evaluator and the prover agree with one another."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from random import Random

import sympy as sp
from flint import arb, fmpq
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kenzan.core import tree
from kenzan.core.diagnostic import say
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.problem import Declaration, Problem
from kenzan.core.tree import apply, bind, num, rel, var
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.context import Context
from kenzan.engine.prove.facts import know_givens
from kenzan.engine.prove.lower import lift, lower
from kenzan.engine.prove.prover import RULES, attempt
from kenzan.engine.prove.terms import Stuck
from kenzan.engine.prove.trace import Trace
from kenzan.engine.prove.work import GLANCE, OutOfWork, Work
from kenzan.engine.refute.evaluate import Budget
from kenzan.engine.refute.models import Model
from kenzan.engine.refute.numbers import Inconclusive, precision
from kenzan.engine.refute.palette import Palette
from kenzan.engine.refute.search import Search
from kenzan.export.symbolic import to_sympy
from kenzan.meaning.library import Library
from kenzan.syntax.source import from_text
from pages import page, rows

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=["filter_too_much", "too_slow"],
)
A, X, N = var("a"), var("x"), var("n")
SCOPE = Problem(tree.TRUE, (rel(A, ">", 0), rel(N, r"\ge", 1)), (Declaration("n", tree.INTEGERS),))
POINT = {"a": Fraction(5, 3), "x": Fraction(-7, 4), "n": Fraction(3)}


def compound(parts):
    exponents = st.sampled_from([num(2), num(-1), tree.HALF, num(Fraction(-3, 2)), N, A])
    return st.one_of(
        st.builds(apply, st.sampled_from([Op.ADD, Op.MUL, Op.DIV, Op.MAX]), parts, parts),
        st.builds(apply, st.sampled_from([Op.EXP, Op.LOG, Op.ABS, Op.SIN, Op.COS, Op.GAMMA]), parts),
        st.builds(pow, parts, exponents),
        parts.map(lambda part: -part),
        st.builds(
            lambda op, body: bind(op, "k", tree.substitute(body, {"a": var("k")}), apply(Op.RANGE, tree.ONE, N)),
            st.sampled_from([Op.SUM, Op.PROD]),
            parts,
        ),
    )


formulas = st.recursive(
    st.sampled_from([A, X, N, num(1), num(2), num(Fraction(-1, 2)), tree.PI]), compound, max_leaves=6
)


def value(node):
    fixed = {(name, (), ""): fmpq(str(number)) for name, number in POINT.items()}
    with precision(200):
        try:
            found = arb(Model(SCOPE, Palette("small", Random(0)), Budget(10**6), fixed).evaluator.value(node, {}))
        except Inconclusive:
            found = None
    return found if found is not None and abs(found) < 10**30 and found.rad() < 1e-25 else None


def read(text):
    return Library(lambda path: from_text(path, text)).page(Path("page.md"))


@seeded
@given(formulas)
def test_what_is_printed_reads_back_with_the_same_value(formula):
    assume(value(formula) is not None)
    (step,) = read(page(f"{latex(formula)} = 0", given=["a > 0", r"n \in \mathbb{N}", r"x \in \mathbb{R}"])).steps
    assert step.fault is None, (latex(formula), step.fault)
    assert value(step.problem.claim.body).overlaps(value(formula))


@seeded
@given(formulas)
def test_the_evaluator_agrees_with_sympy(formula):
    assume(value(formula) is not None)
    expression = to_sympy(tree.substitute(formula, {name: num(number) for name, number in POINT.items()}))
    expected = complex(sp.N(expression.doit(), 30))
    assert abs(expected - float(value(formula))) <= 1e-12 * (1 + abs(expected))


@seeded
@given(formulas)
def test_the_normal_form_keeps_the_value(formula):
    formula = tree.substitute(formula, {"n": num(3)})
    assume(
        value(formula) is not None
        and attempt(SCOPE.asking(rel(formula, "=", formula)), steps=GLANCE, closed_form=False).rules is not None
    )
    try:
        normal = lift(know_givens(Algebra(Context(SCOPE, Work()), RULES, Trace())).normal(lower(formula, SCOPE, {})))
    except (Stuck, OutOfWork):
        normal = None
    assume(normal is not None and value(normal) is not None)
    assert value(normal).overlaps(value(formula)), (latex(formula), latex(normal))


@seeded
@given(formulas, st.sampled_from(["=", "<", r"\le", r"\ne"]), formulas)
def test_nothing_is_both_proved_and_refuted(left, sign, right):
    problem = SCOPE.asking(rel(left, sign, right))
    if attempt(problem, steps=GLANCE, closed_form=False).rules is not None:
        search = Search(problem)
        search.thoroughly()
        assert (search.counterexample, search.undefined) == (None, None), latex(problem.claim)


@settings(seeded, max_examples=1500)
@given(st.sampled_from([row.text for row in rows()]), st.data())
def test_a_damaged_page_gets_a_message_at_a_place_in_it(text, data):
    start = data.draw(st.integers(0, len(text)))
    junk = data.draw(
        st.sampled_from(["", "{", "}", "$", "\\", "^", "_", "&", "|", ",", ":=", r"\left(", r"\int", "\n", "¥"])
    )
    text = text[:start] + junk + text[start + data.draw(st.integers(0, 4)) :]
    for step in read(text).steps:
        assert 0 <= step.offset <= len(text)
        assert step.fault is None or say(step.fault.message, "ja").endswith("。")


@seeded
@given(formulas)
def test_a_remembered_result_costs_as_much_work_as_a_new_one(formula):
    def steps_left():
        work = Work()
        with suppress(Stuck, OutOfWork):
            know_givens(Algebra(Context(SCOPE, work), RULES, Trace())).normal(lower(formula, SCOPE, {}))
        return work.steps

    assert steps_left() == steps_left()
