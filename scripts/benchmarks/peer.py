"""The baseline checker: latex2sympy2_extended and SymPy's `simplify`, with 5 s of CPU a step.

It is handed the sides of each step, so finding them costs it nothing. Prints how many steps it confirms.
"""

import json
import re
import signal
import sys
from pathlib import Path

import sympy
from latex2sympy2_extended import latex2sympy

SPELLINGS = {r"\\[,;:! ]|\\q?quad|\\(?:left|right|[Bb]igg?[lr]?)\b": " ", r"\\[dt]frac": r"\\frac", r"\\mid": ","}


class OutOfTime(BaseException):
    """Not an `Exception`, which SymPy would swallow."""


def _give_up(*_: object) -> None:
    raise OutOfTime


def _read(tex: str) -> sympy.Expr:
    for pattern, spelling in SPELLINGS.items():
        tex = re.sub(pattern, spelling, tex)
    tree = latex2sympy(tex)
    return tree.xreplace({name: sympy.Symbol(name.name, positive=True) for name in tree.atoms(sympy.Symbol)})


def confirms(left: str, relation: str, right: str) -> bool:
    try:
        signal.setitimer(signal.ITIMER_PROF, 5, 0.5)
        gap = sympy.simplify(_read(left) - _read(right))
        if relation == "=":
            return bool(gap == 0 or gap.equals(0))
        return bool((gap if relation.startswith((">", r"\g")) else -gap).is_nonnegative)
    except (OutOfTime, Exception):
        return False
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


if __name__ == "__main__":
    signal.signal(signal.SIGPROF, _give_up)
    print(sum(confirms(*step) for step in json.loads(Path(sys.argv[1]).read_text("utf-8"))))
