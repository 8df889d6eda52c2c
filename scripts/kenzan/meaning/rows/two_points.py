"""Claims that compare two values of a variable: `\\propto`, `+ const.` and `\\arg\\max`."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME
from kenzan.core.tree import BINDERS, TRUE, Node, apply, fresh, joined, names, rel, substitute, var
from kenzan.meaning.rows.steps import Assumption, Claim
from kenzan.meaning.scope import Given, Scope
from kenzan.meaning.trees import parts_of, replaced
from kenzan.syntax.names import placed_names
from kenzan.syntax.tokens import SEPARATORS, Token, Tokens, spell, split, text_at, texts

COLLECTION = re.compile(r"\\(?:boldsymbol|mathcal|vec)\{(\\?[A-Za-z]+)\}")
MEMBER = re.compile(r"(?:\\boldsymbol\{)?(\\?[A-Za-z]+)\}?[_^]\{\(?(?:#|[1-9])")


def arguments_of(head: Tokens, sign: Token) -> list[Tokens]:
    """What stands before the bar in a chain's first side. Of a likelihood times a prior, what both speak of."""
    calls = list(_calls(head))
    lists = {spell(before): split(before, ",") for before in (split(call, r"\mid", ";")[0] for call in calls)}
    spoken = [{spell(piece) for piece in split(call, *SEPARATORS)} for call in calls]
    shared = [found for found in lists.values() if all({*map(spell, found)} <= each for each in spoken)]
    if len(shared) != 1 or not all(shared[0]):
        raise Fault(sign, "claims.no-variable")
    return [*shared[0]]


def _calls(tokens: Tokens) -> Iterator[Tokens]:
    called = {end for _, _, end in placed_names(tokens) if text_at(tokens, end) == "( )"}
    for at, token in enumerate(tokens):
        if at in called and {"+", "-"}.isdisjoint(texts(split(token.inside, r"\mid", ";")[0])):
            yield token.inside
        elif token.kind == "bracket" or token.text == r"\frac":
            yield from (call for part in token.parts for call in _calls(part))


def unchanging(scope: Scope, quantity: Node, variables: Sequence[Node], under: Assumption, sign: Token) -> Claim:
    """The quantity is the same at a second value of the variables."""
    taken = {*names(quantity), *under.names, *scope.seen, *scope.declarations}
    moved, primed = quantity, dict[str, str]()
    for variable in variables:
        own = {name: fresh(name, taken) for name in _varied_names(scope, variable, quantity, sign)}
        moved = _with_element(moved, variable, own, sign) if _is_element(variable) else _renamed(moved, own)
        primed |= own
    if moved == quantity:
        raise Fault(sign, "claims.variable-absent", variables=tuple(f"${latex(each)}$" for each in variables))
    under += second_point(scope, primed, quantity, under, sign)
    return Claim(rel(quantity, "=", moved), under, varied=(*primed, *primed.values()), written=quantity)


def _is_element(variable: Node) -> bool:
    return variable.op == Op.CALL or (variable.op == Op.ENTRY and variable.body.op == Op.VAR)


def _varied_names(scope: Scope, variable: Node, quantity: Node, sign: Token) -> list[str]:
    if variable.op == Op.VAR:
        return [variable.name, *_members(scope, variable.name, quantity)]
    if _is_element(variable):
        return [variable.name or variable.body.name]
    # To vary `\sigma^2` or a defined name is to vary what it is made of. With several parts, it is not said which.
    parts = {name for name in names(variable) if not _is_size(scope, name)}
    elsewhere = names(replaced(quantity, variable, TRUE))
    if not parts or (len(parts) > 1 and parts & elsewhere):
        raise Fault(sign, "claims.cannot-vary", variable=variable.name if variable.op == Op.NAMED else latex(variable))
    return sorted(parts)


def _is_size(scope: Scope, name: str) -> bool:
    return scope.is_integer(name) and not scope.declarations[name].domain


def _members(scope: Scope, name: str, quantity: Node) -> list[str]:
    """An undeclared bold Z stands for all the `z_{nk}`."""
    whole = COLLECTION.fullmatch(name)
    if not whole or scope.shape(name):
        return []
    found = {other: member[1] for other in names(quantity) if (member := MEMBER.match(other))}
    is_capital = whole[1] != whole[1].lower()
    alike = [other for other, letter in found.items() if letter.lower() == whole[1].lower()]
    return sorted(other for other in alike if is_capital or other.startswith(whole[1]))


def _renamed(node: Node, primed: Mapping[str, str]) -> Node:
    def calls(part: Node) -> Node:
        if primed.keys().isdisjoint(names(part)):
            return part
        part = part.map(calls)
        return Node(Op.CALL, part.args, primed.get(part.name, part.name)) if part.op == Op.CALL else part

    return substitute(calls(node), {name: var(other) for name, other in primed.items()})


def _with_element(quantity: Node, element: Node, primed: Mapping[str, str], sign: Token) -> Node:
    """Move one element of a family: every x_i becomes "the new value if i is its index"."""
    head = int(element.op == Op.ENTRY)
    slots = {f"<{position}>": index for position, index in enumerate(element.args[head:])}
    slots["<new>"] = _renamed(element, primed)

    def moved(node: Node, bound: frozenset[str]) -> Node:
        if head and node == element.body:
            raise Fault(sign, "claims.cannot-vary", variable=latex(element))
        if (node.op, node.name, node.args[:head]) != (element.op, element.name, element.args[:head]):
            inner = bound | {node.name} if node.op in BINDERS else bound
            return node.map(lambda arg: moved(arg, inner))
        if OUTCOME.name in bound & node.free:
            return node  # an expectation is a number
        if node == element and not bound & node.free:
            return var("<new>")
        same = (rel(index, "=", var(slot)) for index, slot in zip(node.args[head:], slots, strict=False))
        return apply(Op.CASES, var("<new>"), joined(Op.AND, same), node, TRUE)

    return substitute(moved(quantity, frozenset()), slots)


def _refuse_law_parameter(scope: Scope, varied: Collection[str], quantity: Node, sign: Token) -> None:
    """An expectation over samples depends on the parameters of their law, which are not among its parts."""
    drawn = {name for part in parts_of(quantity, Op.EXPECT) for name in names(part)}
    for law in filter(None, map(scope.law, sorted(drawn))):
        if hidden := sorted(law.free.intersection(varied)):
            raise Fault(sign, "claims.law-parameter", variable=hidden[0])


def second_point(scope: Scope, primed: Mapping[str, str], quantity: Node, under: Assumption, sign: Token) -> Assumption:
    """The primed names range over the same values. An equation that would pin them down is not theirs."""
    _refuse_law_parameter(scope, primed, quantity, sign)
    known = scope.background(primed, under.givens)
    givens: list[Given] = []
    for given in known.givens:
        spoken = names(given.statement)
        if spoken.isdisjoint(primed):
            continue
        is_equation = given.statement.op == Op.REL and given.statement.name == "="
        others = {name for name in spoken - primed.keys() if not _is_size(scope, name)}
        if is_equation and others & given.statement.free & quantity.free:
            raise Fault(sign, "claims.tied-variable", given=given.text)
        is_number = any(name in given.statement.free and not scope.shape(name) for name in primed)
        if not (is_equation and (others or is_number)):
            givens.append(replace(given, statement=_renamed(given.statement, primed), written=None))
    kinds = [replace(entry, name=primed[entry.name]) for entry in known.declarations if entry.name in primed]
    return Assumption(tuple(givens), tuple(kinds))
