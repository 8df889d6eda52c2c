"""What a whole page says about its names: which are vectors, matrices or random, and what they range over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kenzan.core.op import Op
from kenzan.core.tree import CONVERSE, ONE, Node, rel
from kenzan.infer.atoms import MOMENTS, is_bold, is_capital, is_quantity, letter_of, quantities
from kenzan.infer.notes import Notes
from kenzan.meaning.operators import SOME_COUNT

INDEPENDENCE = re.compile(r"independen|i\.?i\.?d|uncorrelated|独立|無相関", re.I)
SYMMETRY = re.compile(
    r"covariance|precision|symmetr|definite|normal|projection|diagonal|共分散|精度|対称|正定値|ガウス|正規|射影|対角|ヘッセ|グラム",
    re.I,
)
MATRICES = re.compile(r"matri|行列", re.I)
SCALARS = {r"\sigma", r"\tau", r"\nu", r"\lambda", "n", "N", "D"}
OF_MATRICES = {"transpose", "trace", "det"}
Extent = tuple[bool, bool]  # whether there is more than one row, and more than one column
NUMBER, COLUMN, MATRIX = (False, False), (True, False), (True, True)


@dataclass(frozen=True)
class Kinds:
    """Sorted tuples, since this is part of the cache's key."""

    indices: tuple[str, ...] = ()
    arrays: tuple[str, ...] = ()  # a capital is a matrix, any other letter a column
    symmetric: tuple[str, ...] = ()  # wherever they are square
    transposed: tuple[str, ...] = ()
    shapes: tuple[tuple[str, Node], ...] = ()
    random: tuple[str, ...] = ()
    independent: bool = False
    defined: tuple[str, ...] = ()  # on the left of some equation
    ranges: tuple[tuple[str, Node], ...] = ()  # of the variables of sums, where the page writes only one
    bounds: tuple[Node, ...] = ()


@dataclass
class Arrays:
    """Spreads "is no number" from the names that show it to those that are added or equated to them."""

    numbers: set[str]
    found: set[str] = field(default_factory=set)

    def extent(self, node: Node) -> Extent:
        if is_quantity(node):
            return NUMBER if node.name not in self.found else MATRIX if is_capital(node.name) else COLUMN
        if node.op in (Op.ADD, Op.REL):
            extent = min((each for each in map(self.extent, node.args) if each != NUMBER), default=NUMBER)
            for arg in node.args if extent != NUMBER else ():
                self.force(arg)
            return extent
        if node.op == Op.MUL:
            return self._product(node.args)
        if node.op == Op.TRANSPOSE:
            self.force(node.body)
        extents = [self.extent(arg) for arg in node.args]
        if node.op == Op.MATRIX:
            return len(node.args) > 1, len(node.body.args) > 1
        if node.op == Op.TRANSPOSE:
            return extents[0][::-1]
        return extents[0] if node.op in (Op.DIV, Op.POW, "mean", Op.SUM, Op.INT, "sized") else NUMBER

    def _product(self, factors: tuple[Node, ...]) -> Extent:
        found: list[Extent] = []
        for position, factor in enumerate(factors, 1):
            if found and found[-1][1] and position == len(factors):
                self.force(factor)  # a matrix is followed by what it acts on; numbers stand before it
            if (extent := self.extent(factor)) != NUMBER:
                found.append(extent)
        return (found[0][0], found[-1][1]) if found else NUMBER

    def force(self, node: Node) -> None:
        if is_quantity(node):
            if node.name not in self.numbers and letter_of(node.name) not in SCALARS:
                self.found.add(node.name)
        elif node.op == Op.ADD:
            for arg in node.args:
                self.force(arg)
        elif node.op in (Op.TRANSPOSE, "mean", Op.DIV, Op.SUM):
            self.force(node.body)
        elif node.op == Op.MUL and self.extent(node) == NUMBER and not quantities(node) & self.found:
            self.force(node.args[-1])


def _number_places(node: Node) -> Iterator[Node]:
    if node.op in (Op.DIV, Op.POW):
        yield from node.args[1].args if node.args[1].op in (Op.MUL, Op.ADD) else node.args[1:]
    elif node.op in (Op.RANGE, Op.IDENTITY, "ones", Op.ROW, Op.GAMMA, Op.LOG) or (
        node.op == Op.CALL and is_quantity(node)
    ):
        yield from node.args


def _arrays(formulas: list[Node], declared: set[str], suspected: set[str]) -> set[str]:
    nodes = [part for formula in formulas for part in formula.parts]
    turned = {node.body.name for node in nodes if node.op == Op.TRANSPOSE and is_quantity(node.body)}
    arrays = Arrays({place.name for node in nodes for place in _number_places(node) if is_quantity(place)} - turned)
    bold = {node.name for node in nodes if is_quantity(node) and is_bold(node.name)}
    arrays.found = declared | turned | bold | (set() if bold else suspected - arrays.numbers)
    for _ in range(3):
        for formula in formulas:
            if not bold and (formula.has(*OF_MATRICES) or quantities(formula) & arrays.found):
                capitals = {part.name for part in formula.parts if is_quantity(part) and is_capital(part.name)}
                arrays.found |= {name for name in capitals - arrays.numbers if letter_of(name) not in SCALARS}
            if arrays.found:
                arrays.extent(formula)
    return arrays.found


def _multiplied(formulas: list[Node]) -> set[str]:
    """The capitals that are multiplied by one another or inverted, outside any moment or matrix."""
    found = set()
    cells = {name for formula in formulas for part in formula.parts if part.op == Op.ROW for name in part.free}
    for node in (part for formula in formulas if not formula.has(*MOMENTS) for part in formula.parts):
        capitals = {arg.name for arg in node.args if arg.op == Op.VAR and is_capital(arg.name)} - SCALARS
        if (node.op == Op.MUL and len(capitals) > 1) or (node.op == Op.POW and node.args[1] == -ONE):
            found |= capitals
    return found - cells


def _random(notes: Notes, nodes: list[Node], indices: set[str]) -> set[str]:
    """What is said to follow a distribution, and what stands alone in a moment."""
    found = {link.left.name for link in notes.links if link.sign == r"\sim" and link.left and is_quantity(link.left)}
    for node in (node for node in nodes if node.op in MOMENTS):
        for arg in node.args[: 1 + (node.op == "cov")]:
            inside = {part.name for part in arg.parts if is_quantity(part)} - indices
            found |= inside if len(inside) == 1 else set()
    return found


def _bounds(statements: list[Node]) -> tuple[Node, ...]:
    """The stated bounds, without those that another place on the page turns round: they belong to one case."""
    stated = [node for node in statements if node.op == Op.REL and node.name in ("<", ">", r"\le", r"\ge")]
    rising = [
        node if node.name in ("<", r"\le") else rel(node.args[1], CONVERSE[node.name], node.body) for node in stated
    ]
    simple = [node for node in rising if all(is_quantity(arg) or arg.op == Op.NUM for arg in node.args)]

    def clash(one: Node, other: Node) -> bool:
        (low, subject), (same, high) = one.args, other.args
        return subject == same and (low == high or (low.op == high.op == Op.NUM and low.value >= high.value))

    return tuple(
        dict.fromkeys(one for one in simple if not any(clash(one, other) or clash(other, one) for other in simple))
    )


def _ranges(nodes: list[Node]) -> tuple[tuple[str, Node], ...]:
    written: dict[str, set[Node]] = {}
    for node in nodes:
        if node.op in (Op.SUM, Op.PROD) and SOME_COUNT not in node.domain.free:
            written.setdefault(node.name, set()).add(node.domain)
    return tuple((name, domains.pop()) for name, domains in sorted(written.items()) if len(domains) == 1)


def _stated_shapes(statements: list[Node]) -> dict[str, Node]:
    shapes = {
        node.body.name: node.args[1]
        for node in statements
        if node.op == Op.MEMBER and node.args[1].op == Op.MATRICES and is_quantity(node.body)
    }
    return {name: shape for name, shape in shapes.items() if shape.args != (ONE, ONE)}


def kinds_of(notes: Notes) -> Kinds:
    text, shapes = notes.source.text[notes.source.body :], _stated_shapes(notes.statements)
    equations = [
        rel(link.left, "=", link.right) for link in notes.links if link.sign == "=" and link.left and link.right
    ]
    nodes = list(dict.fromkeys(part for formula in notes.mentions for part in formula.parts))
    arrays = _arrays(
        [*dict.fromkeys([*notes.mentions, *equations])],
        set(shapes),
        _multiplied(notes.mentions) if MATRICES.search(text) else set(),
    )
    turned = {node.body.name for node in nodes if node.op == Op.TRANSPOSE}
    symmetric = {name for name in arrays if name not in turned or letter_of(name) in (r"\Sigma", r"\Lambda")}
    return Kinds(
        indices=tuple(sorted(notes.usage.indices)),
        arrays=tuple(sorted(arrays)),
        symmetric=tuple(sorted(symmetric)) if SYMMETRY.search(text) else (),
        transposed=tuple(sorted(turned & arrays)),
        shapes=tuple(sorted(shapes.items())),
        random=tuple(sorted(_random(notes, nodes, notes.usage.indices | notes.usage.counts))),
        independent=bool(INDEPENDENCE.search(text)),
        defined=tuple(
            sorted({link.left.name for link in notes.links if link.sign == "=" and link.first and link.left})
        ),
        ranges=_ranges(nodes),
        bounds=_bounds(notes.statements),
    )
