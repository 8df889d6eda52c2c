"""The page's own operators, functionals and phrases: `\\mathbb{E}_w[f(w)]` and `\\mathcal{L}(q, \\theta)`.

These come before every other form, since the page's own meaning wins over the customary one.
"""

from kenzan.core.op import Op
from kenzan.core.tree import Node, var
from kenzan.meaning.letters.calls import BRACKETS
from kenzan.meaning.letters.heads import operator_name, phrase_of
from kenzan.meaning.letters.names import family_of
from kenzan.meaning.letters.unfolding import apply_definition, refuse_unusable, unfold
from kenzan.meaning.scope import Reader
from kenzan.syntax.names import is_name
from kenzan.syntax.parser import FIRST, Form


def _defined_by_the_page(parser: Reader) -> Node | None:
    scope = parser.scope
    if not is_name(parser.token):
        return None
    name, end = operator_name(parser.tokens, parser.at, scope)
    bracket = parser.peek(end - parser.at)
    if bracket.text not in BRACKETS or name.rest:
        return None
    if f"{name.text()}()" in parser.bound:
        parser.at = end + 1
        return Node(Op.CALL, parser.arguments(bracket), name.text() + "{}")
    has_phrases = any(key.startswith(name.text() + bracket.text.split()[0]) for key in scope.definitions)
    phrase, letters = phrase_of(scope, bracket) if has_phrases else ("", ())
    stated = scope.definitions.get(name.text() + phrase)
    if phrase and stated and len(stated.parameters) == len(letters) and not scope.joints.has(name.base):
        parser.at = end + 1
        return unfold(parser, name.token, name.text() + phrase, [var(letter) for letter in letters])
    key, indices = family_of(name, scope, parser.bound)
    if key in scope.unusable and key not in parser.bound:
        refuse_unusable(scope, name.token, key)
    if key not in scope.definitions or not any(each.spelling for each in scope.definitions[key].patterns):
        return None
    parser.at = end + 1
    return apply_definition(parser, name, key, [parser.read(index) for index in indices], bracket)


FUNCTIONALS: dict[str, Form] = {FIRST: _defined_by_the_page}
