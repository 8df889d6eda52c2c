import numpy as np
from matplotlib.figure import Figure

from canvas import GREY, panels
from kenzan import formula

PRECISION, A, B = 2, 1, 1


def posterior() -> Figure:
    prior = formula("t/gamma.md", "Gam").numpy("tau", "a", "b")
    updated = formula("t/gauss.md", "2.6").numpy("tau", "a", "b", "mu", "N", "x_i")
    data = np.random.default_rng(0).normal(0, PRECISION**-0.5, 200)
    tau = np.linspace(0, 4.5, 451)
    figure, axes = panels()
    axes.plot(tau, prior(tau, A, B), "--", color=GREY, label="事前分布")
    for size in (5, 30, 200):
        axes.plot(tau, updated(tau, A, B, 0, size, lambda i: data[i - 1]), label=f"$N = {size}$")
    axes.axvline(PRECISION, color="black", linestyle=":", linewidth=1, label="真の精度")
    axes.set(xlabel=r"精度 $\tau$", ylabel="密度", xlim=(0, 4.5), ylim=(0, None))
    axes.legend()
    return figure
