"""Say what a verdict of the audit rests on."""

from kenzan.core.latex import latex
from kenzan.core.problem import Problem
from kenzan.infer.derive import State
from kenzan.infer.notes import Link
from kenzan.infer.readings import Reading


def premises_of(state: State) -> list[Link]:
    return list(dict.fromkeys(rule.premise for rule in (*state.used, *state.constraints) if rule.premise))


def resting_on(state: State, reading: Reading) -> str:
    used = [f"{line} 行目の式" for line in sorted({premise.line for premise in premises_of(state)})]
    used += dict.fromkeys(rule.title for rule in state.used if rule.title)
    used += ["確率変数の独立性"] * reading.independent + ["確率の加法定理と乗法定理"] * reading.joint
    return f"{'、'.join(used)}を前提とすると、" if used else ""


def conditions(problem: Problem) -> tuple[str, ...]:
    definite = [rf"{entry.name} \succ 0" for entry in problem.declarations if entry.values.name == "definite"]
    return tuple(text.replace("{}", "").replace("#", "i") for text in (*map(latex, problem.givens), *definite))
