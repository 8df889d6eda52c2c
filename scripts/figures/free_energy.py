import numpy as np
from matplotlib.figure import Figure

from canvas import GREY, MODEL_COLOURS, panels
from partition import MODELS


def penalty() -> Figure:
    n = np.logspace(1, 8, 29)
    figure, axes = panels(height=4)
    for dimension, style, names in ((2, "--", "P"), (1, ":", "R、Q")):
        axes.plot(n, dimension / 2 * np.log(n), style, color=GREY, label=f"BIC（$d = {dimension}$：{names}）")
    for name, model in MODELS.items():
        curve = [-model.log_total(size, 0) for size in n]
        axes.plot(n, curve, color=MODEL_COLOURS[name], label=f"モデル {name}")
        axes.annotate(name, (n[-1], curve[-1]), (4, 0), textcoords="offset points", va="center")
    axes.set(xscale="log", xlabel="$n$", ylabel=r"罰則 $-\log Z$", xlim=(n[0], n[-1]), ylim=(0, None))
    axes.set_yticks(range(0, 20, 5))
    axes.legend()
    return figure
