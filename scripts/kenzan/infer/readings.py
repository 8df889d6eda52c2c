"""The plausible readings of a step, each a problem with declarations and givens like those of a strict page."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import Declaration, Problem
from kenzan.core.tree import CONVERSE, INTEGERS, ONE, REALS, Node, apply, conjuncts, is_endless, rel, substitute, var
from kenzan.infer import binders, chance
from kenzan.infer.atoms import (
    MOMENTS,
    is_bold,
    is_capital,
    letter_of,
    quantities,
    signature,
    transform,
)
from kenzan.infer.binders import SIZE_LETTERS
from kenzan.infer.kinds import Kinds
from kenzan.infer.lenient import function
from kenzan.infer.ranges import Ranges, for_all, is_scale
from kenzan.infer.sizes import LooseShapes, Sizes, is_open
from kenzan.meaning.claims import Unevaluable
from kenzan.meaning.shapes import Shape

MOST_SIZINGS = 8
OF_ARRAYS = {"transpose", "matrix", "identity", "trace", "det", "norm", "entry"}
UNREADY = {"ones", "order symbol", "differential"}


@dataclass(frozen=True)
class Reading:
    any_measure: bool = False
    joint: bool = False
    independent: bool = False
    constants: bool = False  # only what the page shows to be random is
    sizing: int = 0  # which way of naming the open sizes after the step's letters; 0 leaves them open
    # These are too generous to confirm a step. They only keep it from being called false.
    generous: str = ""  # "positive", "fractions", "whole" or "numbers"


def readings(claim: Node, kinds: Kinds) -> Iterator[Reading]:
    """The most general come first."""
    ops, nodes = claim.ops, claim.parts
    integrals = any(is_endless(node) or (node.op == Op.INT and node.domain.op == Op.SET) for node in nodes)
    densities = {signature(node) for node in nodes if node.op == "density"}
    for any_measure in (True, False)[: 1 + integrals]:
        yield Reading(any_measure)
        if len(densities) > 1 or (densities and ops & {"sum", "int"}):
            yield from [Reading(any_measure, joint=True)] * any_measure
    if ops & set(MOMENTS) and quantities(claim) & set(kinds.random) and quantities(claim) - set(kinds.random):
        yield Reading(any_measure=True, constants=True)
    if ops & set(MOMENTS) and kinds.independent:
        yield Reading(any_measure=True, independent=True)
    if quantities(claim) & set(kinds.arrays) and claim.free & set(SIZE_LETTERS) - set(kinds.arrays):
        yield from (Reading(any_measure=True, sizing=number + 1) for number in range(MOST_SIZINGS))


def _written_out(claim: Node, kinds: Kinds) -> tuple[Node, dict[str, Node]]:
    """The claim at the sizes at which its dots leave nothing out."""
    stated = [size.args for node in claim.parts if node.op == "sized" for size in node.args[1:]]
    sizes = {letter.name: size for letter, size in stated}
    if any(sizes[letter.name] != size for letter, size in stated):
        raise Unevaluable

    def plain(node: Node) -> Node:
        if node.op == Op.IDENTITY and not kinds.arrays and not claim.has(Op.MATRIX):
            return function("I_{#}" if node.args else "I", list(node.args))
        return node.body if node.op == "sized" else node

    return substitute(transform(claim, plain), sizes), sizes


def _with_entries(claim: Node, kinds: Kinds) -> Node:
    """Beside a vector z, z_i is its entry."""
    present = claim.free & set(kinds.arrays)

    def entry(node: Node) -> Node:
        if node.op == Op.CALL and node.name.endswith(("_{#}", "_{#,#}")) and node.name not in kinds.arrays:
            letter = node.name.rpartition("_")[0]
            for name in sorted(present & {letter, rf"\boldsymbol{{{letter}}}"}):
                if len(node.args) == 2 or not is_capital(name) or name in kinds.random:
                    return apply(Op.ENTRY, var(name), *node.args)
        return node

    return transform(claim, entry)


def _shapes(claim: Node, kinds: Kinds, reading: Reading) -> dict[str, Shape]:
    sizes = Sizes(kinds.arrays, {name: shape.args for name, shape in kinds.shapes if name in quantities(claim)})
    for part in conjuncts(claim):
        sizes.of(part)
    shapes = sizes.settled()
    # A missing transposition fits if every size is 1, and then the step would pass.
    for name in (name for name in sizes.shapes if name in kinds.transposed or is_bold(name)):
        matrix = is_capital(name) and name not in kinds.random
        if name not in shapes or (matrix and ONE in shapes[name]):
            raise Unevaluable
    if not reading.sizing:
        return shapes
    open_sizes = list(dict.fromkeys(size for shape in shapes.values() for size in shape if is_open(size)))
    letters = [var(letter) for letter in SIZE_LETTERS if letter in claim.free and letter not in kinds.arrays]
    choice = next(islice(product(letters, repeat=len(open_sizes)), reading.sizing - 1, None), None)
    if not choice:
        raise Unevaluable
    named = dict(zip(open_sizes, choice, strict=True))
    return {name: tuple(named.get(size, size) for size in shape) for name, shape in shapes.items()}


def _prepared(claim: Node, kinds: Kinds, reading: Reading) -> Node:
    ops = claim.ops
    if ops & UNREADY:
        raise Unevaluable
    claim = binders.with_dependence(claim, kinds) if "diff" in ops else claim
    claim = binders.with_ranges(claim, kinds) if ops & set(binders.SUMMING) else claim
    claim = claim if reading.any_measure else binders.on_the_line(claim)
    if "density" in ops:
        claim = chance.joined_densities(claim) if reading.joint else chance.separate_densities(claim)
    claim = chance.without_covariances(claim) if "cov" in ops else claim
    return _with_entries(claim, kinds) if kinds.arrays else claim


def pose(original: Node, kinds: Kinds, reading: Reading) -> Problem | None:
    """The original is a relation, or an `and` of one and its constraints. None if the reading does not fit it."""
    try:
        return _pose(original, replace(kinds, arrays=()) if reading.generous == "numbers" else kinds, reading)
    except (Unevaluable, Fault):
        return None


def _pose(original: Node, kinds: Kinds, reading: Reading) -> Problem:
    claim, fixed = _written_out(original, kinds) if original.has("sized", Op.IDENTITY) else (original, {})
    claim = _prepared(claim, kinds, reading)
    shaped = bool(quantities(claim) & set(kinds.arrays) or claim.has(*OF_ARRAYS))
    shapes = _shapes(claim, kinds, reading) if shaped else {}
    cells = binders.Cells(kinds.arrays, reading.any_measure)
    cells.ranges.note(claim, terms=False)
    outcomes = _outcomes(claim, kinds, reading, cells.ranges.counts)
    claim = cells.spread(claim) if claim.has(*binders.SUMMING) else claim
    claim = outcomes.averaged(claim) if outcomes.random else claim
    origins, subjects = cells.renamed | outcomes.renamed, _subjects(claim, shapes)
    declared = _arrays(subjects, shapes, origins, kinds) | outcomes.declarations
    claim = LooseShapes(declared, 0).settle(claim) if shaped else claim
    numbers, ranges = [subject for subject in subjects if subject.name not in declared], cells.ranges
    ranges.positive |= chance.weights(claim, original)
    ranges.counts.update(*(size.free for shape in shapes.values() for size in shape))
    _widen(ranges, claim, numbers, reading)
    whole = [each for each in numbers if each.name in ranges.counts | ranges.whole]
    declared |= {each.name: Declaration(each.name, INTEGERS, (REALS,) * len(each.args)) for each in whole}
    relation, *constraints = conjuncts(claim)
    givens = [given for subject in numbers for given in ranges.givens(subject)]
    givens += [rel(var(letter), "=", size) for letter, size in fixed.items()]
    givens += [*_stated(kinds, numbers, origins), *_ordered(claim), *outcomes.givens, *constraints]
    return Problem(relation, tuple(dict.fromkeys(givens)), tuple(declared.values()))


def _outcomes(claim: Node, kinds: Kinds, reading: Reading, whole: set[str]) -> chance.Outcomes:
    random = chance.random_names(claim, kinds, whole, fewest=reading.constants) if claim.has("mean") else set()
    if reading.independent and random & set(kinds.defined) and not reading.generous:
        raise Unevaluable  # what is defined from the others is not independent of them
    return chance.Outcomes(random, reading.independent)


def _ordered(claim: Node) -> Iterator[Node]:
    """A range runs upwards, and an index that is also free stays inside it."""
    for total in (part for part in claim.parts if part.op in (Op.SUM, Op.PROD) and part.domain.op == Op.RANGE):
        low, high = total.domain.args
        if high.op == Op.VAR and high.name in claim.free:
            letters = [name for name in (low.name * (low.op == Op.VAR), total.name) if name in claim.free]
            yield from (rel(var(name), r"\le", high) for name in letters)


def _subjects(claim: Node, shapes: dict[str, Shape]) -> list[Node]:
    sizes = [size for shape in shapes.values() for size in shape if size.op == Op.VAR]
    found = [node for node in claim.parts if node.op == Op.CALL or (node.op == Op.VAR and node.name in claim.free)]
    return list({node.name: node for node in (*found, *sizes)}.values())


def _arrays(
    subjects: list[Node], shapes: dict[str, Shape], origins: dict[str, str], kinds: Kinds
) -> dict[str, Declaration]:
    found = {}
    for subject in subjects:
        if shape := shapes.get(origin := origins.get(subject.name, subject.name)):
            definite = shape[0] == shape[1] and origin in kinds.symmetric
            values = Node(Op.MATRICES, shape, "definite" * definite)
            found[subject.name] = Declaration(subject.name, values, (REALS,) * len(subject.args))
    return found


def _widen(ranges: Ranges, claim: Node, numbers: list[Node], reading: Reading) -> None:
    """An equation is not made true by keeping to positive values, unless it takes a modulus; an inequality is."""
    equation, names = conjuncts(claim)[0].name == "=", {subject.name for subject in numbers}
    ranges.note(claim, terms=equation)
    ranges.positive |= {name for name in names if is_scale(name) and (equation or letter_of(name) in (r"\sigma", "n"))}
    if reading.generous or (equation and any(map(is_endless, claim.parts)) and not claim.has(Op.ABS)):
        ranges.positive |= names
    if reading.generous == "fractions":
        ranges.fractions |= names
    if reading.generous == "whole":
        ranges.counts |= names - ranges.fractions


def _stated(kinds: Kinds, numbers: list[Node], origins: dict[str, str]) -> Iterator[Node]:
    for bound in kinds.bounds:
        for (subject, limit), sign in ((bound.args, bound.name), (bound.args[::-1], CONVERSE[bound.name])):
            if limit.op == Op.NUM:
                yield from (
                    for_all(each, sign, limit) for each in numbers if origins.get(each.name, each.name) == subject.name
                )
        if all(arg.op == Op.VAR and arg in numbers for arg in bound.args):
            yield bound
