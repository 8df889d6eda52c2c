"""Print a tree as LaTeX that reads back as the same formula."""

from kenzan.core.op import Op
from kenzan.core.tree import HALF, INTEGERS, ONE, REALS, TRUE, Node
from kenzan.core.vocabulary import PRIMITIVES

SUM, PRODUCT, POWER, ATOM = range(4)
OPERATORS = {
    Op.SUM: r"\sum",
    Op.PROD: r"\prod",
    Op.SUP: r"\sup",
    Op.INF: r"\inf",
    Op.GREATEST: r"\max",
    Op.LEAST: r"\min",
}
CONNECTIVES = {Op.AND: r" \land ", Op.OR: r" \lor ", Op.IMPLIES: r" \implies ", Op.IFF: r" \iff "}
TEMPLATES = {
    Op.PI: r"\pi",
    Op.INFINITY: r"\infty",
    Op.DIV: r"\frac{{{}}}{{{}}}",
    Op.ABS: r"\left|{}\right|",
    Op.FLOOR: r"\lfloor {} \rfloor",
    Op.BINOM: r"\binom{{{}}}{{{}}}",
    Op.MAX: r"\max({}, {})",
    Op.MIN: r"\min({}, {})",
    Op.DET: r"\det({})",
    Op.TRACE: r"\mathrm{{tr}}({})",
    Op.IDENTITY: "I",
    Op.EXPECT: r"\mathbb{{E}}[{}]",
    Op.MEMBER: r"{} \in {}",
    Op.MATRICES: r"\mathbb{{R}}^{{{} \times {}}}",
}


def latex(node: Node, level: int = SUM) -> str:
    text, own = _print(node)
    return text if own >= level else rf"\left({text}\right)"


def _print(node: Node) -> tuple[str, int]:
    op, args = node.op, node.args
    match op:
        case Op.NUM:
            top, bottom = node.value.as_integer_ratio()
            text = str(top) if bottom == 1 else rf"{'-' * (top < 0)}\frac{{{abs(top)}}}{{{bottom}}}"
            return text, SUM if top < 0 else ATOM if bottom == 1 else POWER
        case Op.VAR | Op.SET:
            return node.name, ATOM
        case Op.CALL:
            return call(node.name, [latex(arg) for arg in args]), ATOM
        case Op.ADD:
            return " + ".join(latex(arg, PRODUCT if arg.op == Op.ADD else SUM) for arg in args).replace(
                "+ -", "- "
            ), SUM
        case Op.MUL | Op.SCALE | Op.MATMUL:
            return _product(args)
        case Op.POW if args[1] == HALF:
            return rf"\sqrt{{{latex(args[0])}}}", POWER
        case Op.POW | Op.INVERSE | Op.TRANSPOSE:
            exponent = latex(args[1]) if op == Op.POW else {Op.INVERSE: "-1", Op.TRANSPOSE: r"\top"}[op]
            return f"{latex(args[0], ATOM)}^{{{exponent}}}", POWER
        case Op.ENTRY:
            return f"{latex(args[0], ATOM)}_{{{', '.join(latex(arg) for arg in args[1:])}}}", POWER
        case Op.EXP if args == (ONE,):
            return "e", ATOM
        case _ if op in TEMPLATES:
            return TEMPLATES[op].format(*map(latex, args)), POWER if op == Op.DIV else ATOM
        case _ if op in PRIMITIVES:
            return rf"{PRIMITIVES[op].latex}\left({latex(args[0])}\right)", POWER
    return _statement(node), SUM


def call(name: str, args: list[str]) -> str:
    """`K_{#}` with n and w is `K_{n}(w)`."""
    indices = name.count("#")
    for index in args[:indices]:
        name = name.replace("#", index, 1)
    return f"{name}({', '.join(args[indices:])})" if args[indices:] else name


def _product(factors: tuple[Node, ...]) -> tuple[str, int]:
    if factors[0] == -ONE and len(factors) > 1:
        return "-" + (latex(factors[1], PRODUCT) if len(factors) == 2 else _product_text(factors[1:])), SUM
    return _product_text(factors), PRODUCT


def _product_text(factors: tuple[Node, ...]) -> str:
    text = ""
    for factor in factors:
        part = latex(factor, PRODUCT)
        # A dot keeps digits apart, and a letter before a bracket from looking like a function.
        text += part if not text else (r" \cdot " if part[0].isdigit() or part.startswith(r"\left(") else " ") + part
    return text


def _statement(node: Node) -> str:
    op, args = node.op, node.args
    match op:
        case Op.REL:
            return f"{latex(args[0])} {node.name} {latex(args[1])}"
        case Op.NAMED | Op.NORM | Op.DIFFERENTIAL | Op.ORDER_SYMBOL:  # only in a message about a formula being read
            return {Op.NORM: r"\|%s\|", Op.DIFFERENTIAL: "d%s", Op.ORDER_SYMBOL: "O(%s)"}.get(op, "%s") % latex(args[0])
        case Op.ANY_SIZE:
            return ""
        case Op.NOT:
            return (
                latex(args[0]).replace(r"\in ", r"\notin ") if args[0].op == Op.MEMBER else rf"\neg({latex(args[0])})"
            )
        case _ if op in CONNECTIVES:
            return CONNECTIVES[op].join(f"({latex(arg)})" if arg.op in CONNECTIVES else latex(arg) for arg in args)
        case Op.INTERVAL:
            return r"\mathbb{R}" if node == REALS else f"{node.name[0]}{latex(args[0])}, {latex(args[1])}{node.name[1]}"
        case Op.RANGE:
            return r"\mathbb{Z}" if node == INTEGERS else rf"\{{{latex(args[0])}, \dots, {latex(args[1])}\}}"
        case Op.CASES:
            conditions = [r"\text{otherwise}" if arg == TRUE else latex(arg) for arg in args[1::2]]
            rows = (f"{latex(value)} & {when}" for value, when in zip(args[::2], conditions, strict=True))
            return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
        case Op.MATRIX:
            rows = (" & ".join(map(latex, row.args)) for row in args)
            return r"\begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"
    return _binder(node)


def _binder(node: Node) -> str:
    name, domain, body = node.name, node.domain, latex(node.body, PRODUCT)
    where = "" if node.condition == TRUE or node.op == Op.ORDER else f", {latex(node.condition)}"
    if node.op == Op.ALL:
        return latex(node.body)
    if node.op == Op.ORDER:
        return rf"{latex(node.body)} = {node.condition.name}(1)"
    if node.op == Op.DIFF:
        point = "" if domain.op == Op.VAR and domain.name == name else rf" \Big|_{{{name} = {latex(domain)}}}"
        return rf"\frac{{d}}{{d{name}}}\left({latex(node.body)}\right){point}"
    if node.op == Op.LIM:
        side = f"^{domain.name}" if domain.name in ("+", "-") else ""
        return rf"\lim_{{{name} \to {latex(domain.body)}{side}}} {body}"
    if node.op == Op.INT:
        if domain.op == Op.INTERVAL and not where:
            return rf"\int_{{{latex(domain.args[0])}}}^{{{latex(domain.args[1])}}} {body} \, d{name}"
        return rf"\int_{{{f'{name} ' + chr(92) + 'in ' if where else ''}{latex(domain)}{where}}} {body} \, d{name}"
    if node.op == Op.PROD:
        body = rf"\left({latex(node.body)}\right)"
    if domain.op == Op.RANGE:
        return f"{OPERATORS[node.op]}_{{{name} = {latex(domain.args[0])}{where}}}^{{{latex(domain.args[1])}}} {body}"
    return rf"{OPERATORS[node.op]}_{{{name} \in {latex(domain)}{where}}} {body}"
