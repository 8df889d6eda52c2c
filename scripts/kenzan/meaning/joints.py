"""What a page says of its distributions, and how a density such as p(x | y) stands in a tree until it is posed."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

from kenzan.core.latex import latex
from kenzan.core.linear import as_node, linear
from kenzan.core.op import Op
from kenzan.core.tree import BINDERS, Node, bind, substitute, var
from kenzan.core.verdict import Need
from kenzan.syntax.tokens import Tokens

MARK = r"\mathrm{density}:"  # opens the name of a call that is written out only when its step is posed
HOLE = r"\bullet"  # where a variable's index stands
NEXT = "^{+}"  # tells the state after a transition from the one before it, in T(z' | z)
SELECTOR = r"\mathrm{index}"  # the j of q_j(z), which is read as one more condition
PROBABILITY_OF = r"\Pr"  # the letter of the joint distribution of the random variables, however it is spelled


@dataclass(frozen=True)
class Variable:
    """Which variable a density is of, as opposed to the value that it is taken at."""

    stem: str
    indices: tuple[Node, ...] = ()

    @property
    def kind(self) -> str:
        """Variables of one kind have one range."""
        return self.stem.removesuffix(NEXT)

    @property
    def text(self) -> str:
        text = self.stem
        for index in self.indices:
            text = text.replace(HOLE, latex(index), 1)
        return text

    def at(self, values: Mapping[str, Node]) -> "Variable":
        return Variable(self.stem, tuple(tidied(substitute(index, values)) for index in self.indices))

    @property
    def letters(self) -> frozenset[str]:
        """Those in its indices."""
        return free_in(self.indices)

    def __lt__(self, other: "Variable") -> bool:
        return self._rank < other._rank

    @cached_property
    def _rank(self) -> tuple[object, ...]:
        return bool(self.indices), self.stem, [offset_of(index)[::-1] for index in self.indices]


Values = dict[Variable, Node]


@dataclass(frozen=True)
class Density:
    letter: str
    heads: Values  # before the bar
    conditions: Values

    @property
    def values(self) -> Values:
        return self.heads | self.conditions

    @property
    def text(self) -> str:
        """With a space, so that it is no phrase that a page could define."""
        sides = [", ".join(variable.text for variable in side) for side in (self.heads, self.conditions) if side]
        return self.letter + " (" + r" \mid ".join(sides) + ")"

    def node(self) -> Node:
        """The letter is an argument, so that a functional of q can be taken at another letter."""
        sides = [sorted(self.heads), sorted(self.conditions)]
        name = MARK + " | ".join(" ; ".join(variable.stem for variable in side) for side in sides)
        args = [part for side in sides for variable in side for part in (self.values[variable], *variable.indices)]
        return Node(Op.CALL, (var(self.letter), *args), name)

    def with_values(self, change: Callable[[Variable, Node], Node]) -> "Density":
        heads, conditions = (
            {variable: change(variable, value) for variable, value in side.items()}
            for side in (self.heads, self.conditions)
        )
        return replace(self, heads=heads, conditions=conditions)


def is_density(node: Node) -> bool:
    return node.op == Op.CALL and node.name.startswith(MARK) and " | " in node.name


def density_of(node: Node) -> Density:
    args = iter(node.args[1:])
    sides: list[Values] = []
    for side in node.name.removeprefix(MARK).split(" | "):
        sides.append({})
        for stem in filter(None, side.split(" ; ")):
            value = next(args)
            indices = [tidied(next(args)) for _ in range(stem.count(HOLE))]
            sides[-1][Variable(stem, tuple(indices))] = value
    return Density(node.body.name, *sides)


def is_outside_densities(name: str, node: Node) -> bool:
    """Whether a formula does more with a letter than hand it to a density."""
    if is_density(node):
        return any(name in arg.free and arg != var(name) for arg in node.args)
    return node == var(name) or any(is_outside_densities(name, arg) for arg in node.args if name in arg.free)


def free_values(node: Node, bound: frozenset[str] = frozenset()) -> dict[tuple[Variable, Node], None]:
    """The variables of its densities with those of their values that no binder reaches."""
    found: dict[tuple[Variable, Node], None] = {}
    if is_density(node):
        found = dict.fromkeys(pair for pair in density_of(node).values.items() if not pair[1].free & bound)
    inner = bound | {node.name} if node.op in BINDERS else bound
    for arg in node.args if node.has(Op.CALL) else ():
        found |= free_values(arg, inner)
    return found


def bound_in(node: Node) -> frozenset[str]:
    return frozenset(part.name for part in node.parts if part.op in BINDERS)


def free_in(nodes: Iterable[Node]) -> frozenset[str]:
    return frozenset(name for node in nodes for name in node.free)


def pairs_in(*nodes: Node) -> list[tuple[Variable, Node]]:
    """The variables of all their densities, each with the value that it is taken at."""
    return [pair for density in densities_in(*nodes) for pair in density.values.items()]


def densities_in(*nodes: Node) -> list[Density]:
    found = dict.fromkeys(part for node in nodes for part in node.parts if is_density(part))
    return [density_of(part) for part in found]


def offset_of(index: Node) -> tuple[Fraction, str]:
    """`n - 1` is -1 from n. Two indices can be compared if they start from the same."""
    terms = linear(index)
    if terms is None:
        return Fraction(0), repr(index)
    return terms.get("", Fraction(0)), repr([term for term in terms.items() if term[0]])


def tidied(index: Node) -> Node:
    """One tree for `n + 1 - 1` and `n`."""
    terms = linear(index)
    return index if terms is None else as_node(terms)


@dataclass(frozen=True)
class Factor:
    """A density that the page states. Its values are the parameters of its body."""

    density: Density
    name: str  # of its definition
    body: Node


@dataclass
class Usage:
    """How the whole page writes one letter, which settles what a single call leaves open."""

    merged: set[str] = field(default_factory=set)  # letters whose decorated forms, such as x_n, are values of them
    primed: set[str] = field(default_factory=set)  # letters whose primed form is a variable of its own
    sampled: set[str] = field(default_factory=set)  # one draw X_i is a value of the variable too
    random: set[str] = field(default_factory=set)  # a random X is a value of the variable x
    families: set[str] = field(default_factory=set)  # letters that have a letter for an index somewhere
    heads: set[Variable] = field(default_factory=set)  # without their indices
    shapes: list[tuple[tuple[Variable | None, ...], ...]] = field(default_factory=list)
    written: list[Tokens] = field(default_factory=list)  # its arguments, wherever they are plain variables
    pickers: list[Tokens] = field(default_factory=list)  # the subscripts of q_j or p_theta, which pick one of many
    is_kernel: bool = False  # every call is a transition between two values of one variable
    is_normalised: bool = False  # a lone q(z) may be just a weight, until the page uses it as a distribution

    @property
    def variables(self) -> set[Variable]:
        return {variable for shape in self.shapes for side in shape for variable in side if variable}


@dataclass
class Joints:
    usages: dict[str, Usage] = field(default_factory=dict)  # by letter
    factors: list[Factor] = field(default_factory=list)
    ranges: dict[str, Node] = field(default_factory=dict)  # by kind, where the page gives one
    fixed: set[str] = field(default_factory=set)  # the kinds whose range is a support, which no given changes
    guessed: dict[str, Node] = field(default_factory=dict)  # where it only uses the variable in a formula
    counted: dict[str, Node] = field(default_factory=dict)  # the first range such as 1..K that it is summed over
    places: set[int] = field(default_factory=set)  # where the page writes a density, and not an event
    stating: frozenset[str] = frozenset()  # the parameters of the latest stated factor
    discrete: set[str] = field(default_factory=set)  # kinds
    summed: set[str] = field(default_factory=set)  # the letters that stand under a sum's sign
    defined: set[str] = field(default_factory=set)  # the names that the page defines as functions, anywhere
    sampled: set[str] = field(default_factory=set)  # the densities that independent draws come from
    follows: dict[str, str] = field(default_factory=dict)  # the letter that `z \sim q` gives a variable
    observed: set[str] = field(default_factory=set)  # random variables that are conditioned on at a value
    general: list[tuple[Node, Need]] = field(default_factory=list)  # independence and positivity, for other pages
    classes: dict[str, set[str]] = field(default_factory=dict)  # the subscripts that C_k is written with
    has_events: bool = False
    is_jointly_read: bool = False  # the page needs the joint distribution of its random variables

    def has(self, letter: str) -> bool:
        return letter in self.usages

    def adopt(self, other: "Joints") -> None:
        self.usages = {letter: replace(usage) for letter, usage in other.usages.items()} | self.usages
        self.factors += [factor for factor in other.factors if factor not in self.factors]
        self.ranges = other.ranges | self.ranges
        self.guessed = other.guessed | self.guessed
        self.fixed |= other.ranges.keys()
        self.follows = other.follows | self.follows
        self.general += [each for each in other.general if each not in self.general]
        self.discrete |= other.discrete
        self.observed |= other.observed
        self.is_jointly_read |= other.is_jointly_read

    def range_of(self, variable: Variable) -> Node:
        return self.ranges.get(variable.kind) or self.guessed.get(variable.kind) or unstated_range(variable.kind)

    def total(self, variable: Variable, name: str, body: Node) -> Node:
        """The sum or the integral over the variable's whole range."""
        return totalled(name, body, self.range_of(variable), is_discrete=variable.kind in self.discrete)


def totalled(name: str, body: Node, domain: Node, *, is_discrete: bool) -> Node:
    """A sum over integers and an integral over an interval. Over any other set, the variable decides."""
    if domain.op == Op.INTERVAL:
        return bind(Op.INT, name, body, Node(Op.INTERVAL, domain.args, "()"))
    return bind(Op.SUM if is_discrete or domain.op == Op.RANGE else Op.INT, name, body, domain)


def unstated_range(kind: str) -> Node:
    return Node(Op.SET, name=rf"\mathrm{{range}}({kind})")


def supported(name: str, value: Node, point: Node, support: Node, *parameters: Node) -> Node:
    """A density that is written out, and that still tells over which range its point runs."""
    return Node(Op.NAMED, (value, point, support, *parameters), name)


def support_of(point: Node, parts: Iterable[Node]) -> Node | None:
    """That of the densities which are written out at this point, if they agree."""
    supports = {part.args[2] for part in parts if part.op == Op.NAMED and part.args[1:2] == (point,)}
    return supports.pop() if len(supports) == 1 else None


def whole_range(joints: Joints, name: str, uses: Iterable[Node]) -> Node | None:
    """The range of `\\sum_y` or `\\int dy`, if y is the variable of a density."""
    parts = [part for use in uses if name in use.free for part in use.parts]
    if (support := support_of(var(name), parts)) and name not in support.free:
        return support
    for variable, value in pairs_in(*filter(is_density, parts)):
        if value == var(name) and variable.stem != SELECTOR:
            return joints.range_of(variable)
    kind = name.rstrip("'")
    return joints.range_of(Variable(kind)) if kind in joints.discrete and kind not in "ijklmn" else None
