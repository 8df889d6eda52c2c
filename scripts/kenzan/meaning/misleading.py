"""Refuse a claim that would be true as the checker takes its letters, but not as a reader takes them."""

import re
from collections.abc import Iterator

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import Node, names
from kenzan.meaning.scope import Scope

SCRIPT_LETTER = re.compile(r"\\(?:mathrm|text)\{[^{}]*\}|(\\[a-zA-Z]+|[a-zA-Z])")


def refuse_misleading(claim: Node, scope: Scope, offset: int) -> None:
    for node in claim.parts:
        if cause := next(_hidden_dependence(node), None) or next(_commuting_matrices(node, scope), None):
            raise Fault(offset, cause)


def _hidden_dependence(node: Node) -> Iterator[str]:
    """The derivative of p_theta(x) by theta would be 0, since the subscript is only part of the name."""
    if node.op in (Op.DIFF, Op.INT) and node.name not in node.body.free:
        for name in sorted(names(node.body)):
            if node.name in SCRIPT_LETTER.findall(name.partition("_")[2]):
                cause = f"`{name}` の添字は名前の一部なので、`{node.name}` によらない量になってしまいます。"
                yield cause + f"`{node.name}` を括弧の中の引数にするか、`:=` で定義してください。"


def _commuting_matrices(node: Node, scope: Scope) -> Iterator[str]:
    factors = [arg.body if arg.op == Op.POW else arg for arg in node.args] if node.op == Op.MUL else []
    bold = sorted({each.name for each in factors if each.name.startswith(r"\boldsymbol") and each.op == Op.VAR})
    if len(undeclared := [name for name in bold if not scope.knows(name)]) > 1:
        cause = f"`{undeclared[0]}` と `{undeclared[1]}` は宣言がないので、順序を交換できる数になってしまいます。"
        yield cause + rf"`given:` に `{undeclared[0]} \in \mathbb{{R}}^{{n \times n}}` のように書いてください。"
