"""Expectation, variance, covariance and probability."""

from collections.abc import Callable

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME, PROBABILITY, SAMPLE_SPACE
from kenzan.core.tree import ONE, TRUE, ZERO, Node, apply, bind, renamed, substitute, var
from kenzan.meaning.calls import BRACKETS
from kenzan.meaning.scope import Reader
from kenzan.meaning.statements import read_statement, sides
from kenzan.syntax.chains import is_relation
from kenzan.syntax.parser import Form
from kenzan.syntax.tokens import Token, Tokens, spell, split

Mean = Callable[[Node], Node]
MOMENTS: dict[str, tuple[int, Callable[..., Node]]] = {
    r"\mathbb{E}": (1, lambda mean, x: mean(x)),
    r"\mathrm{Var}": (1, lambda mean, x: mean((x - mean(x)) ** 2)),
    r"\mathrm{Cov}": (2, lambda mean, x, y: mean((x - mean(x)) * (y - mean(y)))),
}
PLAIN = {"E": r"\mathbb{E}", "V": r"\mathrm{Var}"}
EVENTS = (r"\Pr", r"\mathbb{P}", r"\mathrm{Pr}", r"\mathrm{P}", "P")
INDICATORS = (r"\mathbb{1}", r"\boldsymbol{1}", r"\mathbb{I}")


def _bracket_ahead(parser: Reader) -> Token | None:
    """The operator's bracket, unless the page gives the operator or this very phrase its own meaning."""
    scope, text = parser.scope, parser.token.text
    count = 2 if parser.peek(1).text == "_" else 1
    bracket = parser.peek(count)
    phrase = spell([parser.peek(ahead) for ahead in range(count + 1)])
    if scope.knows(text) or text in parser.bound or phrase in scope.definitions:
        return None
    return bracket if bracket.text in BRACKETS else None


def _moment(parser: Reader) -> Node | None:
    token, bracket = parser.token, _bracket_ahead(parser)
    if not bracket or (token.text in PLAIN and (bracket.text != "[ ]" or token.text in parser.scope.numbers)):
        return None
    parser.take()
    letter, law = _one_draw(parser, token, parser.scripts()[0])
    arity, moment = MOMENTS[PLAIN.get(token.text, token.text)]
    pieces = split(parser.take().inside, ",")
    if any(part.text == r"\mid" for part in bracket.inside) or len(pieces) != arity:
        cause = f"`{token.text}{spell([bracket])}` は読めません。"
        raise Fault(
            token.offset, cause + "引数の数を確かめてください。条件付きのものは、積分を使って `:=` で定義します。"
        )
    args = [parser.read(piece, *letter) for piece in pieces]
    return moment(_draw_mean(letter[0], law) if law else _mean(parser, token, apply(Op.ADD, *args)), *args)


def _one_draw(parser: Reader, token: Token, subscript: Tokens) -> tuple[list[str], Node | None]:
    """For `E_x`, the letter and the law of the family x_i."""
    letter = spell(sides(subscript)[0][0])
    if not subscript or parser.scope.is_random(letter):
        return [], None
    if law := parser.scope.law(f"{letter}_{{#}}"):
        return [letter], law
    remedy = rf"`given:` に `{letter}_i \overset{{\text{{iid}}}}{{\sim}} q` と書いてください。"
    raise Fault(token.offset, f"`{letter}` が従う分布が分かりません。{remedy}")


def _draw_mean(letter: str, law: Node) -> Mean:
    density = substitute(renamed(law, []).body, {law.name: var(letter)})
    return lambda body: bind(Op.INT, letter, density * body, law.domain)


def _mean(parser: Reader, token: Token, body: Node) -> Mean:
    scope = parser.scope
    drawn = any(node.op == Op.CALL and scope.law(node.name) for node in body.parts)
    if drawn and OUTCOME.name in body.free:
        cause = r"`\Omega` 上の確率変数と独立な標本の同時分布が分かりません。"
        raise Fault(token.offset, cause + "どちらか一方の書き方にそろえてください。")
    if drawn:
        return lambda node: apply(Op.EXPECT, node)
    if OUTCOME.name in body.free:
        return lambda node: bind(Op.INT, OUTCOME.name, PROBABILITY * node, SAMPLE_SPACE)
    # A letter that the author takes for random must never pass as a constant.
    random = any(entry.law or scope.is_random(name) for name, entry in scope.declarations.items())
    unknown = sorted(name for name in body.free - parser.bound if not scope.knows(name))
    if unknown or not random:
        shown = unknown[0] if unknown else "X"
        remedy = rf"確率変数なら `{shown} : \Omega \to \mathbb{{R}}`、定数なら `{shown} \in \mathbb{{R}}` と"
        raise Fault(token.offset, f"`{token.text}` の中に確率変数がありません。{remedy} `given:` に書いてください。")
    return lambda node: node


def _event(parser: Reader) -> Node | None:
    token, bracket = parser.token, _bracket_ahead(parser)
    if not bracket or parser.peek(1).text == "_" or not any(map(is_relation, bracket.inside)):
        return None
    parser.at += 2
    *given, event = (read_statement(parser, piece) for piece in reversed(split(bracket.inside, r"\mid")))
    both = apply(Op.AND, event, *given) if given else event
    if token.text in INDICATORS:
        return _indicator(both)
    mean = _mean(parser, token, both)
    return mean(_indicator(both)) / mean(_indicator(apply(Op.AND, *given))) if given else mean(_indicator(event))


def _indicator(event: Node) -> Node:
    return apply(Op.CASES, ONE, event, ZERO, TRUE)


PROBABILITY_FORMS: dict[str, Form] = {
    **dict.fromkeys([*MOMENTS, *PLAIN], _moment),
    **dict.fromkeys([*EVENTS, *INDICATORS], _event),
}
