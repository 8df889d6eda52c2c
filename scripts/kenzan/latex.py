"""Print a tree as LaTeX that reads back as the same formula."""

from kenzan.tree import HALF, INTEGERS, ONE, REALS, TRUE, Node
from kenzan.vocabulary import PRIMITIVES

SUM, PRODUCT, POWER, ATOM = range(4)
OPERATORS = {"sum": r"\sum", "prod": r"\prod", "sup": r"\sup", "inf": r"\inf", "greatest": r"\max", "least": r"\min"}
CONNECTIVES = {"and": r" \land ", "or": r" \lor ", "implies": r" \implies ", "iff": r" \iff "}
TEMPLATES = {
    "pi": r"\pi",
    "infinity": r"\infty",
    "div": r"\frac{{{}}}{{{}}}",
    "abs": r"\left|{}\right|",
    "floor": r"\lfloor {} \rfloor",
    "binom": r"\binom{{{}}}{{{}}}",
    "max": r"\max({}, {})",
    "min": r"\min({}, {})",
    "det": r"\det({})",
    "trace": r"\mathrm{{tr}}({})",
    "identity": "I",
    "expect": r"\mathbb{{E}}[{}]",
    "member": r"{} \in {}",
    "matrices": r"\mathbb{{R}}^{{{} \times {}}}",
}


def latex(node: Node, level: int = SUM) -> str:
    text, own = _print(node)
    return text if own >= level else rf"\left({text}\right)"


def _print(node: Node) -> tuple[str, int]:
    op, args = node.op, node.args
    match op:
        case "num":
            top, bottom = node.value.as_integer_ratio()
            text = str(top) if bottom == 1 else rf"{'-' * (top < 0)}\frac{{{abs(top)}}}{{{bottom}}}"
            return text, SUM if top < 0 else ATOM if bottom == 1 else POWER
        case "var" | "set":
            return node.name, ATOM
        case "call":
            return call(node.name, [latex(arg) for arg in args]), ATOM
        case "add":
            return " + ".join(latex(arg, PRODUCT if arg.op == "add" else SUM) for arg in args).replace("+ -", "- "), SUM
        case "mul" | "scale" | "matmul":
            return _product(args)
        case "pow" if args[1] == HALF:
            return rf"\sqrt{{{latex(args[0])}}}", POWER
        case "pow" | "inverse" | "transpose":
            exponent = latex(args[1]) if op == "pow" else {"inverse": "-1", "transpose": r"\top"}[op]
            return f"{latex(args[0], ATOM)}^{{{exponent}}}", POWER
        case "entry":
            return f"{latex(args[0], ATOM)}_{{{', '.join(latex(arg) for arg in args[1:])}}}", POWER
        case "exp" if args == (ONE,):
            return "e", ATOM
        case _ if op in TEMPLATES:
            return TEMPLATES[op].format(*map(latex, args)), POWER if op == "div" else ATOM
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
        case "rel":
            return f"{latex(args[0])} {node.name} {latex(args[1])}"
        case "named" | "norm" | "differential" | "order symbol":  # only in a message about a formula being read
            return {"norm": r"\|%s\|", "differential": "d%s", "order symbol": "O(%s)"}.get(op, "%s") % latex(args[0])
        case "any size":
            return ""
        case "not":
            return latex(args[0]).replace(r"\in ", r"\notin ") if args[0].op == "member" else rf"\neg({latex(args[0])})"
        case _ if op in CONNECTIVES:
            return CONNECTIVES[op].join(f"({latex(arg)})" if arg.op in CONNECTIVES else latex(arg) for arg in args)
        case "interval":
            return r"\mathbb{R}" if node == REALS else f"{node.name[0]}{latex(args[0])}, {latex(args[1])}{node.name[1]}"
        case "range":
            return r"\mathbb{Z}" if node == INTEGERS else rf"\{{{latex(args[0])}, \dots, {latex(args[1])}\}}"
        case "cases":
            conditions = [r"\text{otherwise}" if arg == TRUE else latex(arg) for arg in args[1::2]]
            rows = (f"{latex(value)} & {when}" for value, when in zip(args[::2], conditions, strict=True))
            return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
        case "matrix":
            rows = (" & ".join(map(latex, row.args)) for row in args)
            return r"\begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"
    return _binder(node)


def _binder(node: Node) -> str:
    name, domain, body = node.name, node.domain, latex(node.body, PRODUCT)
    where = "" if node.condition == TRUE or node.op == "order" else f", {latex(node.condition)}"
    if node.op == "all":
        return latex(node.body)
    if node.op == "order":
        return rf"{latex(node.body)} = {node.condition.name}(1)"
    if node.op == "diff":
        point = "" if domain.op == "var" and domain.name == name else rf" \Big|_{{{name} = {latex(domain)}}}"
        return rf"\frac{{d}}{{d{name}}}\left({latex(node.body)}\right){point}"
    if node.op == "lim":
        side = f"^{domain.name}" if domain.name in ("+", "-") else ""
        return rf"\lim_{{{name} \to {latex(domain.body)}{side}}} {body}"
    if node.op == "int":
        if domain.op == "interval" and not where:
            return rf"\int_{{{latex(domain.args[0])}}}^{{{latex(domain.args[1])}}} {body} \, d{name}"
        return rf"\int_{{{f'{name} ' + chr(92) + 'in ' if where else ''}{latex(domain)}{where}}} {body} \, d{name}"
    if node.op == "prod":
        body = rf"\left({latex(node.body)}\right)"
    if domain.op == "range":
        return f"{OPERATORS[node.op]}_{{{name} = {latex(domain.args[0])}{where}}}^{{{latex(domain.args[1])}}} {body}"
    return rf"{OPERATORS[node.op]}_{{{name} \in {latex(domain)}{where}}} {body}"
