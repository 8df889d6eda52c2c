from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from canvas import GREY, legend_above, panels
from kenzan import formula
from partition import edge, log_integral, threshold

log_integrand = formula("partition/hypotheses.md", "12.1").log_numpy("w", "n", "beta", "z")


def _log_ratio(n: float, epsilon: float | None = None, beta: float = 1, z: float = 0) -> float:
    """The logarithm of the non-main part of model R over exp(-√n)."""
    low = edge(threshold(n) if epsilon is None else epsilon)

    def side(sign: int) -> float:
        return log_integral(lambda w: log_integrand(sign * w, n, beta, z), low, 1, sign * z / np.sqrt(n), n * beta)

    return float(np.sqrt(n) + np.logaddexp(side(-1), side(1)))


def hypotheses() -> Figure:
    cases: list[tuple[str, str, Callable[[float], float]]] = [
        ("仮定をすべて満たす", "-", _log_ratio),
        (r"$\epsilon_n = 1/(2\sqrt{n})$", "--", lambda n: _log_ratio(n, epsilon=1 / (2 * np.sqrt(n)))),
        (r"$\beta = 1/\sqrt{n}$", "-.", lambda n: _log_ratio(n, beta=1 / np.sqrt(n))),
        (r"$z = \sqrt{n}/2$", ":", lambda n: _log_ratio(n, z=np.sqrt(n) / 2)),
    ]
    sizes = np.logspace(2, 6, 41)
    figure, axes = panels(height=4.2)
    for label, style, case in cases:
        axes.plot(sizes, [case(n) for n in sizes], style, label=label, linewidth=2)
    axes.axhline(0, color=GREY, linewidth=0.5)
    axes.set_yscale("symlog", linthresh=1, linscale=0.3)
    axes.set(xscale="log", xlabel="$n$", ylabel=r"$\sqrt{n} + \log Z_n^{(2)}$", xlim=(sizes[0], sizes[-1]))
    axes.set_yticks([-1e4, -1e2, 0, 1e2, 1e4])
    legend_above(figure, 2)
    return figure
