"""Read means, variances and covariances, however they are spelled."""

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import Node, bind, var
from kenzan.infer.lenient import UNSTATED, usage_in
from kenzan.meaning.calls import BRACKETS
from kenzan.meaning.scope import Reader
from kenzan.syntax.parser import Form
from kenzan.syntax.tokens import Token, Tokens, descend, spell, split

MEANS = (r"\mathbb{E}", "E", r"\boldsymbol{E}")
COVARIANCES = (r"\mathrm{Var}", r"\mathrm{Cov}", "V")


def _moment(parser: Reader) -> Node | None:
    token, scripted = parser.token, parser.peek(1).text == "_"
    powered = parser.peek(1 + scripted).text == "^"
    bracket = parser.peek(1 + scripted + powered)
    if bracket.text not in BRACKETS or (token.text in "EV" and not _is_plain_moment(parser, bracket)):
        return None
    parser.take()
    below, above = parser.scripts()
    body, *conditions = split(parser.take().inside, r"\mid")
    args = [parser.read(piece) for piece in split(body, ",")]
    if len(args) > 1 + (token.text not in MEANS):
        raise Fault(token.offset, f"`{token.text}` の引数が多すぎます。")
    measure = [*below, *(token for condition in conditions for token in condition)]
    value = (
        _mean(parser, args[0], measure) if token.text in MEANS else _under(parser, "cov", [args[0], args[-1]], measure)
    )
    return value ** parser.read(above) if above else value


def _is_plain_moment(parser: Reader, bracket: Token) -> bool:
    """E(X) is a mean, but E(w) may be an error function and V (X - Y) a product."""
    texts, letter = [token.text for token in bracket.inside], parser.token.text
    capital = any(len(text) == 1 and text.isupper() for text in texts)
    if letter in usage_in(parser).bare:
        return bracket.text == "[ ]" or (capital and (letter == "E" or len(texts) == 1))
    return (
        bracket.text == "[ ]" or capital or not any(text.startswith((r"\boldsymbol", "w", r"\theta")) for text in texts)
    )


def _under(parser: Reader, op: Op, args: list[Node], measure: Tokens) -> Node:
    letters = sorted({token.text for part in descend(measure) for token in part} & parser.bound)
    return Node(op, [*args, *map(var, letters)], spell(measure))


def _mean(parser: Reader, body: Node, measure: Tokens) -> Node:
    """Under a density that is written out, a mean is its integral."""
    if len(measure) == 2 and measure[1].text == "( )" and (law := parser.read(measure)).op == "density":
        outcomes = [slot.body for slot in law.args if slot.op == "outcome"]
        if all(outcome.op == Op.VAR for outcome in outcomes):
            body = law * body
            for outcome in outcomes:
                body = bind(Op.INT, outcome.name, body, UNSTATED)
            return body
    return _under(parser, "mean", [body], measure)


def _angles(parser: Reader) -> Node:
    body = parser.read(parser.take().inside)
    return _mean(parser, body, parser.take().inside if parser.token.text == "_" else ())


MOMENT_FORMS: dict[str, Form] = {**dict.fromkeys((*MEANS, *COVARIANCES), _moment), r"\langle \rangle": _angles}
