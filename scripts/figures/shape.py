import numpy as np
from matplotlib.figure import Figure

from canvas import legend_above, panels
from kenzan import formula


def student() -> Figure:
    density = formula("t/shape.md", "St").numpy("x", "mu", "lambda", "nu")
    limit = formula("t/shape.md", "4.8").numpy("x", "mu", "lambda")
    x = np.linspace(-20, 20, 1601)
    figure, (centre, tails) = panels(2, height=5.2)
    for axes in (centre, tails):
        for nu in (0.1, 1, 5):
            axes.plot(x, density(x, 0, 1, nu), label=rf"$\nu = {nu}$")
        axes.plot(x, limit(x, 0, 1), "--", color="black", label=r"$\nu \to \infty$（ガウス分布）")
        if axes is centre:
            legend_above(figure, 2)
    centre.set(xlabel="$x$", ylabel="密度", xlim=(-5, 5), ylim=(0, None))
    tails.set(xlabel="$x$", ylabel="密度（対数目盛）", xlim=(-20, 20), yscale="log", ylim=(1e-6, 1))
    tails.set_xticks(range(-20, 21, 10))
    return figure
