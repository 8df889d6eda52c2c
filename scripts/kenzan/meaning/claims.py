"""Turn the relations that are not plain comparisons into ones that are: differentials, `\\propto`, orders."""

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import ONE, ZERO, Node, apply, bind, fresh, joined, names, rel, substitute, var
from kenzan.syntax.names import whole_name
from kenzan.syntax.tokens import Token, Tokens, split


class Unevaluable(Exception):
    """The statement is well formed, but no computation can settle it."""


def without_differentials(claim: Node) -> Node:
    """`dz` for a defined z becomes its derivative times `d\\tau`, which is one more free variable."""
    found = {node.name: node.body for node in claim.parts if node.op == Op.DIFFERENTIAL}
    if not found:
        return claim
    defined = {name: value for name, value in found.items() if value.op == Op.NAMED and len(found) > 1}
    bases = sorted(found.keys() - defined.keys())
    if (len(bases) > 1 and not defined) or any(not value.free & set(bases) for value in defined.values()):
        raise Unevaluable

    def slope(name: str, base: str) -> Node:
        return bind(Op.DIFF, base, defined[name], var(base)) if name in defined else ONE if name == base else ZERO

    def rewrite(node: Node) -> Node:
        if node.op == Op.DIFFERENTIAL:
            return joined(Op.ADD, (slope(node.name, base) * var(f"d{base}") for base in bases))
        factors = [arg.name for arg in node.args if arg.op == Op.DIFFERENTIAL] if node.op == Op.MUL else []
        if len(factors) < 2:
            return node.map(rewrite)
        if len(factors) != 2 or len(bases) != 2:
            raise Unevaluable
        (a, b), (c, d) = ([slope(name, base) for base in bases] for name in factors)
        area = apply(Op.ABS, a * d - b * c) * var(f"d{bases[0]}") * var(f"d{bases[1]}")
        return joined(Op.MUL, [*(rewrite(arg) for arg in node.args if arg.op != Op.DIFFERENTIAL), area])

    return rewrite(claim)


def arguments_of(head: Tokens, sign: Token) -> list[str]:
    """The variables before the bar, in the function that a chain with `\\propto` opens with."""
    calls = [token.inside for before, token in zip(head, head[1:], strict=False) if token.text == "( )"]  # noqa: RUF007
    lists = [[whole_name(piece) for piece in split(split(inside, r"\mid", ";")[0], ",")] for inside in calls]
    choices = {tuple(name.text() for name in found if name) for found in lists if all(found)}
    if len(choices) != 1:
        cause = "何の関数として比例するのか分かりません。"
        raise Fault(
            sign.offset, cause + r"`p(\theta \mid x) \propto \dots` のように、関数を 1 つ左端に置いてください。"
        )
    return list(choices.pop())


def proportional(left: Node, right: Node, arguments: list[str]) -> tuple[Node, dict[str, Node]]:
    """The ratio is the same at a second point. Returns that point too, since it must meet the same givens."""
    ratio = left / right
    other = {name: var(fresh(name, names(ratio) | {name})) for name in arguments}
    return rel(ratio, "=", substitute(ratio, other)), other


def order(left: Node, right: Node, sign: Token, approach: tuple[str, Node] | None) -> Node:
    """Solve `left = right` for the one o or O in it, and divide by its argument."""
    symbols = [node for node in right.parts if node.op == Op.ORDER_SYMBOL]
    if sign.text != "=" or len(symbols) != 1 or left.has(Op.ORDER_SYMBOL) or not _is_linear(right):
        cause = "ランダウの記号は、式の最後の等号の右辺に 1 つだけ置けます。"
        raise Fault(sign.offset, cause + "`A = B + o(…)` の形にして、続きは別の式に分けてください。")
    if approach is None:
        raise Fault(sign.offset, r"どの極限での評価か分かりません。行末に `\quad (n \to \infty)` と書いてください。")
    symbol = symbols[0]

    def at(value: Node, node: Node = right) -> Node:
        return value if node == symbol else node.map(lambda arg: at(value, arg))

    remainder = left if right == symbol else (left - at(ZERO)) / (at(ONE) - at(ZERO))
    ratio = remainder if symbol.body == ONE else remainder / symbol.body
    if symbol.name == "o":
        return rel(bind(Op.LIM, approach[0], ratio, approach[1]), "=", ZERO)
    return bind(Op.ORDER, approach[0], ratio, approach[1], Node(Op.KIND, name=symbol.name))


def _is_linear(node: Node) -> bool:
    holders = [arg for arg in node.args if arg.has(Op.ORDER_SYMBOL)]
    carries = len(holders) == 1 and (node.op in (Op.ADD, Op.MUL) or (node.op == Op.DIV and holders[0] == node.body))
    return node.op == Op.ORDER_SYMBOL or (carries and _is_linear(holders[0]))
