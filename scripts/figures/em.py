import numpy as np
from matplotlib.figure import Figure

from canvas import GREY, legend_above, panels
from kenzan import formula

DATA = np.array([-1.2, -0.6, -0.2, 0.1, 0.5, 1.1, 8, 9])
PRECISION, NU, START = 1, 3, 4.0


def climb() -> Figure:
    log_density = formula("t/em.md", "16.3").log_numpy("x", "mu", "lambda", "nu")
    weight = formula("t/em.md", "16.9").numpy("x", "mu", "lambda", "nu")
    bound = formula("t/em.md", "16.10").numpy("mu", "lambda", "N", "x_n", "w_n")
    centre = formula("t/em.md", "16.11").numpy("N", "x_n", "w_n")
    grid = np.linspace(-2, 6, 161)
    figure, axes = panels(height=3.8)
    axes.plot(grid, log_density(DATA[:, None], grid, PRECISION, NU).sum(0), color=GREY, linewidth=3, label="対数尤度")
    mu = START
    for turn in range(3):
        weights = weight(DATA, mu, PRECISION, NU)
        data = len(DATA), lambda n: DATA[n - 1], lambda n, weights=weights: weights[n - 1]
        height = log_density(DATA, mu, PRECISION, NU).sum()
        # Q lacks the terms without μ. They are what makes the bound touch at the present μ.
        curve = bound(grid, PRECISION, *data) - bound(mu, PRECISION, *data) + height
        axes.plot(grid, curve, color=f"C{turn}", linewidth=1.2, label=f"{turn + 1} 回目の下界")
        axes.plot(mu, height, "o", color=f"C{turn}")
        mu = float(centre(*data))
    axes.set(xlabel=r"$\mu$", ylabel="対数尤度と下界", xlim=(-2, 6), ylim=(-42, -20))
    legend_above(figure, 2)
    return figure
