import numpy as np
from matplotlib.figure import Figure

from canvas import MODEL_COLOURS, panels
from kenzan import formula

TICKS = (-1, 0, 1)


def models() -> Figure:
    w = np.linspace(-1, 1, 201)
    figure, (curves, plane) = panels(2, height=5.6, height_ratios=(2, 3))
    for name, tag, style in (("R", "8.5", "-"), ("Q", "8.7", "--")):
        error = formula("partition/models.md", tag).numpy("w")
        curves.plot(w, error(w), style, color=MODEL_COLOURS[name], label=f"モデル {name}")
    curves.set(xlabel="$w$", ylabel="$K(w)$", xticks=TICKS)
    curves.legend(loc="upper center")

    a, b = np.meshgrid(w, w)
    error, colour = formula("partition/models.md", "8.6").numpy("a", "b"), MODEL_COLOURS["P"]
    lines = plane.contour(a, b, error(a, b), (0.002, 0.02, 0.1, 0.3), colors=colour, linewidths=1)
    plane.clabel(lines, manual=[(0.25, 0.25), (0.45, 0.45), (0.67, 0.67), (-0.88, -0.88)], fmt="%g", fontsize=10)
    plane.plot([-1, 1, np.nan, 0, 0], [0, 0, np.nan, -1, 1], color=colour, linewidth=3)
    plane.set(title="モデル P（太い十字が $K = 0$）", xlabel="$a$", ylabel="$b$", xticks=TICKS, yticks=TICKS)
    plane.set_aspect("equal")
    return figure
