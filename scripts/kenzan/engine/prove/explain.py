"""Tell a reader the moves of a proof, each with the row's own parts in it. No verdict waits for this."""

from contextlib import suppress
from functools import partial

import sympy as sp

from kenzan.core import tree
from kenzan.core.diagnostic import message
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.problem import SAMPLE_SPACE, Problem
from kenzan.core.verdict import Move
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import assume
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
    algebra = start(problem, Work())
    printer, sides = _printer(algebra), _sides(algebra)
    found: dict[Move, str] = {}
    for note in _worth_telling(attempt(problem, closed_form=False).notes or (), problem):
        move = Move(note.rule, _formula(note, printer, algebra))
        if sum(other.rule == move.rule for other in found) < MOST_OF_A_RULE and move not in found:
            result = _result(note, sides, printer, algebra)
            found[move] = result if len(result) <= min(LONGEST, len(latex(problem.claim))) else ""
    with_formula = {move.rule for move in found if move.formula}
    shown = [move for move in found if move.formula or move.rule not in with_formula]
    return tuple(Move(move.rule, move.formula, found[move] if len(shown) > 1 else "") for move in shown)


def _worth_telling(notes: tuple[Note, ...], problem: Problem) -> list[Note]:
    """Of the bounds on a supremum the last is the one used. A sign says nothing beside the result that gives it."""
    bounds = [note for note in notes if note.rule == message("rule.supremum-bounds")]
    signs = [note for note in notes if note.rule == message("rule.signs") and problem.facts]
    return [note for note in notes if note not in bounds[:-1] and note not in signs]


def _printer(algebra: Algebra) -> Printer:
    problem, totals, ranges = algebra.context.problem, [], []
    statements = (problem.claim, *problem.givens)
    for node in (part for statement in statements for part in statement.parts if part.op in tree.BINDERS):
        if "_" in node.name:  # made up while the row was read
            continue
        with suppress(Stuck, OutOfWork):
            ranges.append((lower(node.domain, problem, {}), node.name))
            if node.op in (Op.SUM, Op.INT) and node.free <= problem.claim.free:
                totals += [(atom, node.name) for atom in t.parts(algebra.normal(lower(node, problem, {})), t.Binder)]
    return Printer((*totals, *ranges), problem.claim.free, partial(_folded, algebra, _own_sums(algebra)))


def _own_sums(algebra: Algebra) -> dict[Expr, tuple[Expr, Expr]]:
    """The irreducible sums of the row, each as a multiple of what the author wrote."""
    problem, found = algebra.context.problem, {}
    for node in problem.claim.parts:
        if node.op == Op.ADD and not node.has(*tree.BINDERS):
            with suppress(Stuck, OutOfWork):
                written = lower(node, problem, {})
                scale, powers = algebra.factored(algebra.normal(written))
                for base in powers if list(powers.values()) == [1] else ():
                    found[base] = 1 / scale, written
    return found


def _folded(algebra: Algebra, own: dict[Expr, tuple[Expr, Expr]], total: Expr) -> Expr:
    factors: list[Expr] = []
    with suppress(Stuck, OutOfWork):
        scale, powers = algebra.factored(algebra.normal(total))
        if any(base in own or (base.is_Add and count > 1) for base, count in powers.items()):
            for base, count in powers.items():
                factor, written = own.get(base, (t.ONE, base))
                scale, factors = scale * factor**count, [*factors, written**count]
            return sp.Mul(scale, *factors)
    return total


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
                        return printer.text(sides[number]) if sides[0] != sides[1] else ""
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
        gap = t.instance(_plainly_signed(algebra, _deciding(algebra, piece.statement.args[0])), values)
        return f"{printer.unfolded.text(gap)} {SIGNS[piece.statement.func]} 0"
    if isinstance(piece, Change):
        atoms = [t.instance(atom, values) for atom in (piece.old, piece.new)]
        old, new = (printer.letter(atom, atom.domain) for atom in atoms)
        new = printer.taking(old).letter(atoms[1], atoms[1].domain) if new == old else new
        values = {**values, piece.variable: sp.Symbol(new)}
        image, slope = (printer.text(t.instance(part, values)) for part in (piece.image, piece.slope))
        slope = {"1": "", "-1": "-"}.get(slope, rf"\left({slope}\right)" if piece.slope.is_Add else slope + r" \,")
        return rf"{old} = {image}, \quad d{old} = {slope} d{new}"
    return printer.text(t.instance(_over_one_denominator(algebra, piece), values))


def _over_one_denominator(algebra: Algebra, expr: Expr) -> Expr:
    return min(expr, algebra.canonical(expr), key=lambda form: len(t.terms(form)))


def _deciding(algebra: Algebra, gap: Expr) -> Expr:
    """What the sign comes from: the branch that is not zero, or the difference of two exponents."""
    if choices := t.parts(gap, t.When):
        return algebra.normal(gap.xreplace({choice: choice.args[2] for choice in choices})) or gap
    terms = sorted(t.terms(gap), key=lambda term: term.as_coeff_Mul()[0])
    if len(terms) == 2 and isinstance(ratio := algebra.normal(-terms[1] / terms[0]), t.Exp):
        return ratio.args[0]
    return gap


def _plainly_signed(algebra: Algebra, gap: Expr) -> Expr:
    """In factors, or with a square completed. A root such as that of n counts as a variable of its own."""
    roots = [log.args[0] for power in t.parts(gap, t.Exp) for log in t.parts(power, t.Log) if log.args[0].is_Symbol]
    if roots and not gap.has(t.When):
        root, n = sp.Symbol("?root"), roots[0]
        hidden = {atom: sp.Symbol(f"?atom{k}") for k, atom in enumerate(t.parts(gap, t.Call, t.Binder))}
        inner = assume(algebra, t.Pos(root))
        found = _in_factors(inner, inner.normal(t.subst(gap.xreplace(hidden), n, root**2)))
        return found.xreplace({root: t.Exp(t.Log(n) / 2), **{name: atom for atom, name in hidden.items()}})
    return _in_factors(algebra, gap)


def _in_factors(algebra: Algebra, gap: Expr) -> Expr:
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
