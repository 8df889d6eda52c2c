"""The one form of a formula: a small frozen tree."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache

from kenzan.core.op import Op

EXTREMA = {Op.SUP: 1, Op.GREATEST: 1, Op.INF: -1, Op.LEAST: -1}
BINDERS = frozenset({Op.SUM, Op.PROD, Op.INT, *EXTREMA, Op.LIM, Op.DIFF, Op.GRADIENT, Op.ALL, Op.ORDER})
CONVERSE = {"=": "=", r"\ne": r"\ne", "<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}
NEGATION = {"=": r"\ne", r"\ne": "=", "<": r"\ge", ">": r"\le", r"\le": ">", r"\ge": "<"}


class Node:
    __slots__ = ("_hash", "_parts", "_text", "args", "free", "name", "op", "ops", "size")
    _hash: int
    _parts: tuple["Node", ...]
    _text: str
    op: Op
    args: tuple["Node", ...]
    name: str
    size: int
    free: frozenset[str]
    ops: frozenset[Op]  # of all its parts

    def __new__(cls, op: Op, args: Iterable["Node"] = (), name: str = "") -> "Node":
        return _made(op, tuple(args), name)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Node)
            and (self._hash, self.op, self.name) == (other._hash, other.op, other.name)
            and self.args == other.args
        )

    def __repr__(self) -> str:
        self._text = self._text or f"({' '.join([self.op, self.name, *map(repr, self.args)])})"
        return self._text

    def __reduce__(self) -> tuple[type["Node"], tuple[Op, tuple["Node", ...], str]]:
        # String hashes differ between processes, so the cached one must not travel.
        return Node, (self.op, self.args, self.name)

    @property
    def value(self) -> Fraction:
        return _fraction(self.name)

    @property
    def body(self) -> "Node":
        return self.args[0]

    @property
    def condition(self) -> "Node":
        return self.args[1]

    @property
    def domain(self) -> "Node":
        return self.args[2]

    def map(self, change: Callable[["Node"], "Node"]) -> "Node":
        return Node(self.op, map(change, self.args), self.name) if self.args else self

    @property
    def parts(self) -> tuple["Node", ...]:
        """Itself and all that it holds, outermost first. Each comes once, however often a definition repeats it."""
        if not self._parts:
            found: dict[Node, None] = {}
            stack = [self]
            while stack:
                if (node := stack.pop()) not in found:
                    found[node] = None
                    stack.extend(reversed(node.args))
            self._parts = tuple(found)
        return self._parts

    def has(self, *ops: Op) -> bool:
        return not self.ops.isdisjoint(ops)

    def __add__(self, other: "Node | int") -> "Node":
        return Node(Op.ADD, (self, _node(other)))

    def __sub__(self, other: "Node | int") -> "Node":
        return self + -_node(other)

    def __mul__(self, other: "Node | int") -> "Node":
        return Node(Op.MUL, (self, _node(other)))

    def __truediv__(self, other: "Node | int") -> "Node":
        return Node(Op.DIV, (self, _node(other)))

    def __pow__(self, other: "Node | int") -> "Node":
        return Node(Op.POW, (self, _node(other)))

    def __neg__(self) -> "Node":
        return num(-self.value) if self.op == Op.NUM else Node(Op.MUL, (num(-1), self))


@lru_cache(maxsize=100_000)
def _made(op: Op, args: tuple[Node, ...], name: str) -> Node:
    """Equal formulas are mostly one object, which makes comparing them immediate."""
    node = object.__new__(Node)
    node.op, node.args, node.name, node._hash = op, args, name, hash((op, args, name))
    node.size, node._parts, node._text = 1 + sum(arg.size for arg in args), (), ""
    node.ops = frozenset([op]).union(*(arg.ops for arg in args))
    free = frozenset([name] if op == Op.VAR else ()).union(*(arg.free for arg in args))
    node.free = (free - {name}) | node.domain.free if op in BINDERS else free
    return node


_fraction = lru_cache(maxsize=4096)(Fraction)


def num(value: Fraction | int) -> Node:
    return Node(Op.NUM, name=str(value))


def _node(value: Node | int) -> Node:
    return num(value) if isinstance(value, int) else value


def var(name: str) -> Node:
    return Node(Op.VAR, name=name)


def apply(op: Op, *args: Node) -> Node:
    return Node(op, args)


def rel(left: Node, sign: str, right: Node | int) -> Node:
    return Node(Op.REL, (left, _node(right)), sign)


def joined(op: Op, parts: Iterable[Node]) -> Node:
    """`add`, `mul`, `and` or `or` of any number of parts."""
    found = [part for part in parts if not (op == Op.AND and part == TRUE)]
    if not found and op in (Op.ADD, Op.MUL):
        return num(int(op == Op.MUL))
    return found[0] if len(found) == 1 else Node(op, found)


def conjuncts(statement: Node) -> list[Node]:
    return [part for arg in statement.args for part in conjuncts(arg)] if statement.op == Op.AND else [statement]


def negated(statement: Node) -> Node:
    if statement.op == Op.REL:
        return Node(Op.REL, statement.args, NEGATION[statement.name])
    return apply(Op.NOT, statement)


TRUE = Node(Op.AND)
ZERO, ONE, HALF = num(0), num(1), num(Fraction(1, 2))
PI, INFINITY = Node(Op.PI), Node(Op.INFINITY)
E = apply(Op.EXP, ONE)
REALS = Node(Op.INTERVAL, (-INFINITY, INFINITY), "()")
INTEGERS = apply(Op.RANGE, -INFINITY, INFINITY)


def bind(op: Op, name: str, body: Node, domain: Node, condition: Node = TRUE) -> Node:
    return Node(op, (body, condition, domain), name)


def infinite(node: Node) -> int:
    """1 for infinity, -1 for minus infinity, 0 for anything else."""
    if INFINITY.op not in node.ops:
        return 0
    return (node == INFINITY) - (node == REALS.args[0])


def is_endless(node: Node) -> bool:
    """A series, or an integral over real numbers."""
    return node.op in (Op.INT, Op.SUM) and (node.domain.op == Op.INTERVAL or any(map(infinite, node.domain.args)))


def fresh(name: str, taken: Iterable[str]) -> str:
    names = set(taken)
    while name in names:
        name += "'"
    return name


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """Replace free variables, renaming any binder that would capture a variable of the values."""
    values = {name: value for name, value in values.items() if name in node.free}
    if not values:
        return node
    if node.op == Op.VAR:
        return values[node.name]
    if node.op not in BINDERS:
        return node.map(lambda arg: substitute(arg, values))
    inner = {name: value for name, value in values.items() if name != node.name}
    name = fresh(node.name, node.free.difference([node.name]).union(*(value.free for value in inner.values())))
    inner[node.name] = var(name)
    body, condition = substitute(node.body, inner), substitute(node.condition, inner)
    return bind(node.op, name, body, substitute(node.domain, values), condition)


def renamed(binder: Node, taken: Iterable[str]) -> Node:
    """The same binder, with a variable that is none of the taken names."""
    name = fresh(binder.name, binder.free.union(taken))
    values = {binder.name: var(name)}
    return bind(binder.op, name, substitute(binder.body, values), binder.domain, substitute(binder.condition, values))


@lru_cache(maxsize=4096)
def names(node: Node) -> frozenset[str]:
    """The free variables, undefined functions and abstract sets that a formula speaks of."""
    return node.free | {part.name for part in node.parts if part.op in (Op.CALL, Op.SET)}


def within(value: Node, domain: Node) -> list[Node]:
    """Membership of a domain, as statements."""
    if domain.op not in (Op.INTERVAL, Op.RANGE):
        return [apply(Op.MEMBER, value, domain)]
    low, high = domain.args
    found = [apply(Op.MEMBER, value, INTEGERS)] if domain.op == Op.RANGE else []
    if not infinite(low):
        found.append(rel(value, ">" if domain.name.startswith("(") else r"\ge", low))
    if not infinite(high):
        found.append(rel(value, "<" if domain.name.endswith(")") else r"\le", high))
    return found


def match(pattern: Node, node: Node, variables: frozenset[str], found: dict[str, Node]) -> bool:
    """Whether the pattern becomes the node for some values of the variables, which are added to `found`."""
    if pattern.op == Op.VAR and pattern.name in variables:
        return found.setdefault(pattern.name, node) == node
    if (pattern.op, len(pattern.args)) != (node.op, len(node.args)):
        return False
    if pattern.op in BINDERS:
        # The marker is no variable of any page, so a value that holds it would leave its binder.
        marker = f"<{pattern.size}>"
        parts = [[substitute(arg, {side.name: var(marker)}) for arg in side.args[:2]] for side in (pattern, node)]
        pairs = [*zip(*parts, strict=True), (pattern.domain, node.domain)]
        matches = all(match(left, right, variables, found) for left, right in pairs)
        return matches and not any(marker in value.free for value in found.values())
    pairs = list(zip(pattern.args, node.args, strict=True))
    return pattern.name == node.name and all(match(left, right, variables, found) for left, right in pairs)
