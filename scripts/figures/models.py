import numpy as np
from matplotlib.figure import Figure

from canvas import MODEL_COLOURS, panels
from kenzan import formula

TICKS = (-1, 0, 1)
LEVELS = (0.002, 0.02, 0.1, 0.3)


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
    plane.contour(a, b, error(a, b), LEVELS, colors=colour, linewidths=1)
    for level in LEVELS:  # `clabel` with chosen positions puts a label on the wrong curve in SVG
        at = np.interp(level, error(w, w)[w >= 0], w[w >= 0])
        plane.text(at, at, f"{level:g}", fontsize=10, rotation=-45, rotation_mode="anchor", ha="center", va="top")
    plane.plot([-1, 1, np.nan, 0, 0], [0, 0, np.nan, -1, 1], color=colour, linewidth=3)
    plane.set(title="モデル P（太い十字が $K = 0$）", xlabel="$a$", ylabel="$b$", xticks=TICKS, yticks=TICKS)
    plane.set_aspect("equal")
    return figure
