"""The name of a family, such as `x^{(#)}_{#}`, has a slot for each letter in its scripts.

What stands in the slots is no part of the name: it leads the arguments of the `call`, where every binder sees it.
"""

from collections.abc import Sequence

from kenzan.core.tree import Node

SLOT = "#"


def slots(name: str) -> int:
    return name.count(SLOT)


def indices(call: Node) -> tuple[Node, ...]:
    """The arguments that are written as scripts."""
    return call.args[: slots(call.name)]


def arguments(call: Node) -> tuple[Node, ...]:
    """The arguments that are written in brackets."""
    return call.args[slots(call.name) :]


def family(letter: str, count: int = 1) -> str:
    """`x_{#}` for x, and `A_{#,#}` for A with two indices."""
    return f"{letter}_{{{','.join(SLOT * count)}}}"


def written(name: str, args: Sequence[str]) -> str:
    """`K_{#}` with n and w is `K_{n}(w)`."""
    first, *pieces = name.split(SLOT)
    text = first + "".join(index + piece for index, piece in zip(args, pieces, strict=False))
    rest = args[len(pieces) :]
    return f"{text}({', '.join(rest)})" if rest else text


def shown(name: str, letters: str = "ijkl") -> str:
    """The name for a reader, with a letter in each slot."""
    return written(name, [letters[position % len(letters)] for position in range(slots(name))])
