"""Tell a reader the moves of a proof, each with the row's own parts in it. No verdict waits for this."""

from contextlib import suppress

import sympy as sp

from kenzan.core import tree
from kenzan.core.op import Op
from kenzan.core.problem import SAMPLE_SPACE, Problem
from kenzan.core.verdict import Move
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.lower import lower
from kenzan.engine.prove.prover import attempt, start
from kenzan.engine.prove.show import OUTCOME, SIGNS, Printer
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.trace import Change, Note, Sign
from kenzan.engine.prove.work import OutOfWork, Work

LONGEST = 400  # characters of LaTeX; a longer formula explains nothing
MOST_OF_A_RULE = 3


def moves(problem: Problem) -> tuple[Move, ...]:
    """Nothing if the problem cannot be proved."""
    notes = attempt(problem, closed_form=False).notes or ()
    algebra = start(problem, Work())
    printer, sides = _printer(algebra), _sides(algebra)
    found: dict[Move, str] = {}
    for note in notes:
        move = Move(note.rule, _formula(note, printer, algebra))
        if sum(other.rule == move.rule for other in found) < MOST_OF_A_RULE and move not in found:
            found[move] = _result(note, sides, printer, algebra)
    shown = [
        move for move in found if move.formula or not any(other.formula for other in found if other.rule == move.rule)
    ]
    return tuple(Move(move.rule, move.formula, found[move] if len(shown) > 1 else "") for move in shown)


def _printer(algebra: Algebra) -> Printer:
    problem, totals, ranges = algebra.context.problem, [], []
    statements = (problem.claim, *problem.givens)
    for node in (part for statement in statements for part in statement.parts if part.op in tree.BINDERS):
        if "*" in node.name:  # no letter of the author's
            continue
        with suppress(Stuck, OutOfWork):
            ranges.append((lower(node.domain, problem, {}), node.name))
            if node.op in (Op.SUM, Op.INT) and node.free <= problem.claim.free:
                totals += [(atom, node.name) for atom in t.parts(algebra.normal(lower(node, problem, {})), t.Binder)]
    return Printer((*totals, *ranges), problem.claim.free)


def _sides(algebra: Algebra) -> list[Expr]:
    problem = algebra.context.problem
    with suppress(Stuck, OutOfWork):
        if problem.claim.op == Op.REL:
            return [algebra.normal(lower(side, problem, {})) for side in problem.claim.args]
    return []


def _result(note: Note, sides: list[Expr], printer: Printer, algebra: Algebra) -> str:
    """What a side becomes by an equation that the proof has shown. The sides are brought up to date."""
    match note.formula:
        case (Change(old=atom, total=value),) | (atom, "=", value) if isinstance(atom, t.Binder) and not note.ranges:
            for number, side in enumerate(sides):
                if side != atom and atom in t.parts(side, t.Binder):
                    with suppress(Stuck, OutOfWork):
                        sides[number] = algebra.normal(side.xreplace({atom: value}))
                        text = printer.text(sides[number])
                        return text if len(text) <= LONGEST and sides[0] != sides[1] else ""
    return ""


def _formula(note: Note, printer: Printer, algebra: Algebra) -> str:
    values = {}
    for depth, domain in enumerate(note.ranges, 1):
        is_outcome = isinstance(domain, t.Set) and domain.args[0].name == SAMPLE_SPACE.name
        name = OUTCOME.name if is_outcome else printer.letter(domain)
        values[sp.Symbol(f"@{depth}")], printer = sp.Symbol(name), printer.taking(name)
    with suppress(Stuck, OutOfWork):
        text = " ".join(_piece(piece, values, printer, algebra) for piece in note.formula)
        return text if len(text) <= LONGEST else ""
    return ""


def _piece(piece: Expr, values: dict[Expr, Expr], printer: Printer, algebra: Algebra) -> str:
    if isinstance(piece, str):
        return piece
    if isinstance(piece, Sign):
        gap = _plainly_signed(algebra, t.instance(piece.statement.args[0], values))
        return f"{printer.text(gap)} {SIGNS[piece.statement.func]} 0"
    if isinstance(piece, Change):
        atoms = [t.instance(atom, values) for atom in (piece.old, piece.new)]
        old, new = (printer.letter(atom, atom.domain) for atom in atoms)
        new = printer.taking(old).letter(atoms[1], atoms[1].domain) if new == old else new
        values = {**values, piece.variable: sp.Symbol(new)}
        image, slope = (printer.text(t.instance(part, values)) for part in (piece.image, piece.slope))
        slope = {"1": "", "-1": "-"}.get(slope, rf"\left({slope}\right)" if piece.slope.is_Add else slope + r" \,")
        return rf"{old} = {image}, \quad d{old} = {slope} d{new}"
    return printer.text(t.instance(piece, values))


def _plainly_signed(algebra: Algebra, gap: Expr) -> Expr:
    """In factors, or with a square completed."""
    scale, powers = algebra.factored(gap)
    factors = [_with_a_square(algebra, base) if count == 1 else base**count for base, count in powers.items()]
    turned = [number for number, factor in enumerate(factors) if factor.is_Add and scale < 0][:1]
    for number in turned:
        scale, factors[number] = -scale, -factors[number]
    return scale * factors[0] if len(factors) == 1 else sp.Mul(scale, *factors)


def _with_a_square(algebra: Algebra, total: Expr) -> Expr:
    for x in sorted(t.parts(total, sp.Symbol), key=t.ORDER) if total.is_Add else ():
        degrees = t.degrees(total, x) or {}
        if degrees.keys() - {0} == {1, 2} and algebra.context.evident(t.Pos(degrees[2])):
            centre = algebra.normal(degrees[1] / (2 * degrees[2]))
            rest = algebra.normal(total - degrees[2] * (x + centre) ** 2)
            return degrees[2] * (x + centre) ** 2 + _with_a_square(algebra, rest)
    return total
