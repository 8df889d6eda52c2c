import numpy as np
from matplotlib.figure import Figure

from canvas import panels
from kenzan import formula

NU = 3
LEVELS = (1e-4, 1e-3, 1e-2, 1e-1)


def contours() -> Figure:
    joint = formula("t/multivariate.md", "5.6").numpy("y_1", "y_2", "nu")
    single = formula("t/mixture.md", "St").numpy("x", "mu", "lambda", "nu")
    y1, y2 = np.meshgrid(*[np.linspace(-11, 11, 161)] * 2)
    densities = {
        "2 変量の t 分布": joint(y1, y2, NU),
        "1 変数の t 分布の積": single(y1, 0, 1, NU) * single(y2, 0, 1, NU),
    }
    figure, pair = panels(1, 2, height=2.8, sharey=True)
    for axes, (title, density) in zip(pair, densities.items(), strict=True):
        axes.contourf(y1, y2, density, (*LEVELS, 1), colors=[("C0", alpha) for alpha in (0.1, 0.25, 0.45, 0.8)])
        axes.contour(y1, y2, density, LEVELS, colors="C0", linewidths=1)
        axes.set(title=title, xlabel="$y_1$", aspect="equal", xticks=(-10, 0, 10), yticks=(-10, 0, 10))
    pair[0].set_ylabel("$y_2$", labelpad=-4)
    return figure
