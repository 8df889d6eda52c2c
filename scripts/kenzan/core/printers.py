"""How each operation is printed. `operations.OPERATIONS` says which of these belongs to which."""

from collections.abc import Callable
from typing import Protocol

from kenzan.core.op import Op
from kenzan.core.template import written
from kenzan.core.tree import HALF, INTEGERS, ONE, REALS, TRUE, Node
from kenzan.core.vocabulary import PRIMITIVES

SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly a printed form holds together
Printed = tuple[str, int]


class Show(Protocol):
    """Prints a part, in brackets if it holds together less tightly than the level."""

    def __call__(self, node: Node, level: int = SUM) -> str: ...


Printer = Callable[[Node, Show], Printed]


def template(text: str, level: int = ATOM, parts: int = SUM) -> Printer:
    """`%(0)s` stands for the first argument, and so on."""

    def printer(node: Node, show: Show) -> Printed:
        values = {str(index): show(arg, parts) for index, arg in enumerate(node.args)}
        return text % {**values, "name": node.name}, level

    return printer


def number(node: Node, show: Show) -> Printed:
    top, bottom = node.value.as_integer_ratio()
    if top < 0:
        return "-" + show(-node), SUM
    return (str(top), ATOM) if bottom == 1 else (rf"\frac{{{top}}}{{{bottom}}}", POWER)


def application(node: Node, show: Show) -> Printed:
    return written(node.name, [show(arg) for arg in node.args]), ATOM


def addition(node: Node, show: Show) -> Printed:
    terms = [show(arg, PRODUCT if arg.op == Op.ADD else SUM) for arg in node.args]
    return " + ".join(terms).replace("+ -", "- "), SUM


def product(node: Node, show: Show) -> Printed:
    negative = node.body == -ONE and len(node.args) > 1
    text, *others = (show(factor, PRODUCT) for factor in (node.args[1:] if negative else node.args))
    for part in others:
        # A dot keeps digits apart, and a letter before a bracket from looking like a function.
        text += (r" \cdot " if part[0].isdigit() or part.startswith(r"\left(") else " ") + part
    return ("-" + text, SUM) if negative else (text, PRODUCT)


def power(node: Node, show: Show) -> Printed:
    base, exponent = node.args
    if exponent == HALF:
        return rf"\sqrt{{{show(base)}}}", POWER
    return f"{show(base, ATOM)}^{{{show(exponent)}}}", POWER


def primitive(node: Node, show: Show) -> Printed:
    if node.op == Op.EXP and node.body == ONE:
        return "e", ATOM
    return rf"{PRIMITIVES[node.op].latex}\left({show(node.body)}\right)", POWER


def absolute(node: Node, show: Show) -> Printed:
    """Two bars in a row would read as a norm."""
    inside = show(node.body)
    doubled = inside.startswith(r"\left|") or inside.endswith(r"\right|")
    return rf"\left|\left({inside}\right)\right|" if doubled else rf"\left|{inside}\right|", ATOM


def cases(node: Node, show: Show) -> Printed:
    tests = [r"\text{otherwise}" if test == TRUE else show(test) for test in node.args[1::2]]
    rows = (f"{show(value)} & {test}" for value, test in zip(node.args[::2], tests, strict=True))
    return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", SUM


def listing(before: str, between: str, after: str) -> Printer:
    return lambda node, show: (before + between.join(map(show, node.args)) + after, ATOM)


def entry(node: Node, show: Show) -> Printed:
    return f"{show(node.body, ATOM)}_{{{', '.join(map(show, node.args[1:]))}}}", POWER


def connective(sign: str) -> Printer:
    def printer(node: Node, show: Show) -> Printed:
        compound = (Op.AND, Op.OR, Op.IMPLIES, Op.IFF)
        return f" {sign} ".join(f"({show(arg)})" if arg.op in compound else show(arg) for arg in node.args), SUM

    return printer


def negation(node: Node, show: Show) -> Printed:
    text = show(node.body)
    return text.replace(r"\in ", r"\notin ") if node.body.op == Op.MEMBER else rf"\neg({text})", SUM


def interval(node: Node, show: Show) -> Printed:
    low, high = map(show, node.args)
    return r"\mathbb{R}" if node == REALS else f"{node.name[0]}{low}, {high}{node.name[1]}", SUM


def integers(node: Node, show: Show) -> Printed:
    low, high = map(show, node.args)
    return r"\mathbb{Z}" if node == INTEGERS else rf"\{{{low}, \dots, {high}\}}", SUM


def matrices(node: Node, show: Show) -> Printed:
    sizes = node.args[:1] if node.args[1] == ONE else node.args
    return r"\mathbb{R}^{" + r" \times ".join(map(show, sizes)) + "}", ATOM


def approach(node: Node, show: Show) -> Printed:
    return show(node.body) + (f"^{node.name}" if node.name in ("+", "-") else ""), SUM


def _where(node: Node, show: Show) -> str:
    return "" if node.condition == TRUE else f", {show(node.condition)}"


def operator(sign: str, *, bracketed: bool = False) -> Printer:
    def printer(node: Node, show: Show) -> Printed:
        name, domain, where = node.name, node.domain, _where(node, show)
        body = rf"\left({show(node.body)}\right)" if bracketed else show(node.body, PRODUCT)
        if domain.op == Op.RANGE:
            return f"{sign}_{{{name} = {show(domain.args[0])}{where}}}^{{{show(domain.args[1])}}} {body}", SUM
        return rf"{sign}_{{{name} \in {show(domain)}{where}}} {body}", SUM

    return printer


def integral(node: Node, show: Show) -> Printed:
    name, domain = node.name, node.domain
    if where := _where(node, show):
        scripts = rf"_{{{name} \in {show(domain)}{where}}}"
    elif domain.op == Op.INTERVAL:
        scripts = f"_{{{show(domain.args[0])}}}^{{{show(domain.args[1])}}}"
    else:
        scripts = f"_{{{show(domain)}}}"
    return rf"\int{scripts} {show(node.body, PRODUCT)} \, d{name}", SUM


def limit(node: Node, show: Show) -> Printed:
    return rf"\lim_{{{node.name} \to {show(node.domain)}}} {show(node.body, PRODUCT)}", SUM


def derivative(node: Node, show: Show) -> Printed:
    name, point = node.name, node.domain
    at = "" if point.op == Op.VAR and point.name == name else rf" \Big|_{{{name} = {show(point)}}}"
    return rf"\frac{{d}}{{d{name}}}\left({show(node.body)}\right){at}", SUM
