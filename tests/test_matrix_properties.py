"""On generated formulas, the prover's normal form of a matrix has the value that the evaluator gives the formula."""

from pathlib import Path
from random import Random

import numpy as np
import pytest
from flint import arb_mat, fmpq

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.lower import lower
from kenzan.engine.prove.matrix_tactics import with_other_inverses
from kenzan.engine.prove.prover import start
from kenzan.engine.prove.terms import Stuck
from kenzan.engine.prove.work import OutOfWork, Work
from kenzan.engine.refute.evaluate import Budget
from kenzan.engine.refute.models import Model
from kenzan.engine.refute.numbers import Inconclusive, precision
from kenzan.engine.refute.palette import Palette, Style
from kenzan.meaning.library import Library
from kenzan.syntax.source import from_text
from pages import page

SIZES = {"n": 3, "m": 2, "1": 1}
LETTERS = {"A": "nn", "P": "nn", "Q": "nn", "R": "mm", "B": "nm", "C": "mn", "x": "n1", "y": "n1", "z": "m1"}
GIVENS = [
    *(rf"{name} \in \mathbb{{R}}^{{{rows} \times {columns}}}" for name, (rows, columns) in LETTERS.items()),
    r"P, Q, R \succ 0",
    "c > 0",
]


def number(rng, depth):
    size = rng.choice("nm")
    forms = [
        lambda: rf"\mathrm{{tr}}({matrix(rng, size, size, depth)})",
        lambda: rf"\det({matrix(rng, size, size, depth)})",
        lambda: rf"\det({definite(rng, size, depth)})",
        lambda: f"({matrix(rng, size, '1', depth)})^T ({matrix(rng, size, '1', depth)})",
        lambda: f"({matrix(rng, size, 'n', depth)})_{{1,1}}",
        lambda: rf"\det {blocks(rng, depth)}",
    ]
    return rng.choice(forms)()


def definite(rng, size, depth):
    other = rng.choice("nm")
    core, side = rng.choice(["R", "R^{-1}"] if other == "m" else ["P", "Q^{-1}"]), matrix(rng, size, other, depth - 1)
    first = rng.choice([f"c I_{size}", *(["R", "R^{-1}"] if size == "m" else ["P", "c P^{-1}", "Q"])])
    return rf"{first} + ({side}) {core} \cdot ({side})^T"


def blocks(rng, depth):
    upper, lower_, corner = matrix(rng, "n", "m", depth - 1), matrix(rng, "m", "n", depth - 1), rng.choice(["R", "C B"])
    return rf"\begin{{pmatrix}} {rng.choice('PA')} & {upper} \\ {lower_} & {corner} \end{{pmatrix}}"


def matrix(rng, rows, columns, depth):
    plain = [name for name, shape in LETTERS.items() if shape == rows + columns]
    plain += [f"{name}^T" for name, shape in LETTERS.items() if shape == columns + rows]
    if depth <= 0:
        return rng.choice(plain)
    inner, below = rng.choice("nm"), depth - 1
    forms = [
        lambda: rf"{matrix(rng, rows, columns, below)} - c \cdot ({matrix(rng, rows, columns, below)})",
        lambda: f"({matrix(rng, rows, inner, below)}) ({matrix(rng, inner, columns, below)})",
        lambda: f"({definite(rng, rows, below)})^{{-1}} ({matrix(rng, rows, columns, below)})",
        lambda: rf"\mathrm{{diag}}({matrix(rng, rows, '1', 0)}) ({matrix(rng, rows, columns, below)})",
        lambda: rf"\nabla_{{{rng.choice([name for name in plain if len(name) == 1])}}} [{number(rng, below)}]",
    ]
    if columns != "1":
        forms.append(lambda: f"({matrix(rng, rows, '1', below)}) ({matrix(rng, columns, '1', below)})^T")
    return rng.choice(forms)()


def product(factors):
    found = 1.0
    for factor in factors:
        found = found @ factor if np.ndim(found) and np.ndim(factor) else found * factor
    return found


def total(terms):
    shape = next((np.shape(term) for term in terms if np.ndim(term)), None)
    return sum(term * np.eye(*shape) if shape and not np.ndim(term) else term for term in terms)


def value(term, at):
    """Of a normal form, in which a number also stands for that multiple of the identity."""
    if term.is_Atom:
        return float(term) if term.is_Rational else at[term.name]
    if isinstance(term, t.Matrix):
        name, kind, *sizes = term.args
        sizes = [int(value(size, at)) for size in sizes][:: -1 if kind.name == "transposed" else 1]
        found = np.eye(*sizes, -int(value(name.args[0], at))) if name.func is t.Place else at[name.args[0].name]
        return found.T if kind.name == "transposed" else found
    if isinstance(term, t.Sum | t.Prod):
        low, high = (int(value(end, at)) for end in term.domain.args)
        points = [{**at, term.args[3].name: index} for index in range(low, high + 1)]
        items = [value(term.args[0], point) for point in points if value(term.args[1], point)]
        return total(items) if isinstance(term, t.Sum) else product(items)
    args = [value(arg, at) for arg in term.args]
    if term.is_Pow:
        return np.linalg.matrix_power(args[0], int(args[1])) if np.ndim(args[0]) else args[0] ** args[1]
    return total(args) if term.is_Add else product(args) if term.is_Mul else HEADS[term.func](*args)


HEADS = {
    t.Trace: lambda inside, *sizes: np.trace(inside),
    t.Det: lambda inside, *sizes: np.linalg.det(inside),
    t.Inverse: lambda inside, *sizes: np.linalg.inv(inside),
    t.Entry: lambda inside, row, column, *sizes: inside[int(row) - 1, int(column) - 1],
    t.Exp: np.exp,
    t.Log: np.log,
    t.Power: pow,
    t.When: lambda test, then, otherwise: then if test else otherwise,
    t.Zero: lambda gap: gap == 0,
    t.NonNeg: lambda gap: gap >= 0,
    t.Pos: lambda gap: gap > 0,
    t.Not: lambda test: not test,
    t.And: lambda *tests: all(tests),
}


def floats(found):
    return np.array(found.tolist(), dtype=float) if isinstance(found, arb_mat) else float(found)


def forms_and_value(seed):
    """The normal form, the same after each use of Woodbury's identity, and the values to compare them by."""
    rng = Random(seed)
    formula = number(rng, 1) if seed % 2 else matrix(rng, "n", rng.choice("nm1"), 2)
    text = page(f"{formula} = 0", given=GIVENS)
    problem = Library(lambda path: from_text(path, text)).page(Path("page.md")).steps[0].problem
    fixed = {(name, (), ""): fmpq(size) for name, size in SIZES.items()}
    with precision(200):
        model = Model(problem, Palette(Style.GENERIC, rng), Budget(10**7), fixed)
        expected = floats(model.evaluator.value(problem.claim.body, {}))
    algebra = start(problem, Work(5_000))
    normal = algebra.normal(lower(problem.claim.body, problem, {}))
    forms = [normal, *(with_other_inverses(algebra, normal, shared=shared) for shared in (True, False))]
    return forms, {name: floats(found) for (name, _, _), found in model.table.items()}, expected


def test_the_normal_form_keeps_the_value(seeds=range(60)):
    compared = 0
    for seed in seeds:
        try:
            forms, at, expected = forms_and_value(seed)
        except (Stuck, OutOfWork, Inconclusive):
            continue
        compared += 1
        for form in forms:
            found = total([value(form, at), 0 * expected])
            assert found == pytest.approx(expected, rel=1e-5, abs=1e-5 * (1 + np.abs(expected).max())), seed
    assert compared > len(seeds) / 2
