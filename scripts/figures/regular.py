import numpy as np
from matplotlib.figure import Figure

from canvas import GREY, panels
from kenzan import formula

VALLEYS = {"$c = (1, 1, 1)$": (1, 1, 1), "$c = (1, 10^{-3}, 10^{-6})$": (1, 1e-3, 1e-6)}


def penalty() -> Figure:
    exact = formula("partition/regular.md", "17.15").numpy("n", "d", "alpha", "c_j")
    n = np.logspace(0, 9, 73)
    figure, axes = panels(height=3.8)
    for label, curvatures in VALLEYS.items():
        axes.plot(n, exact(n, 3, 1, lambda j, curvatures=curvatures: curvatures[j - 1]), label=label)
    axes.plot(n, 3 / 2 * np.log(n), "--", color=GREY, label=r"BIC：$\frac{3}{2} \log n$")
    axes.set(xscale="log", xlabel="$n$", ylabel="罰則", xlim=(n[0], n[-1]), ylim=(0, None))
    axes.legend()
    return figure
