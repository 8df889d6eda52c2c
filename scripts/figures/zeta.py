import numpy as np
from matplotlib.figure import Figure

from canvas import MODEL_COLOURS, panels
from kenzan import formula


def density() -> Figure:
    # Q overtakes P only below t = 0.0001, so a shorter range would show them in the wrong order.
    t = np.geomspace(1e-10, 0.5, 400, endpoint=False)
    figure, axes = panels(height=3.6)
    for name, style in (("Q", "--"), ("P", "-."), ("R", "-")):
        curve = formula("partition/zeta.md", f"rho_{name}").numpy("t")(t)
        axes.loglog(t, curve, style, color=MODEL_COLOURS[name], label=f"モデル {name}")
    axes.set(xlabel="$t = K(w)$", ylabel=r"状態密度 $\rho(t)$", xlim=(t[0], 0.5), ylim=(0.1, None))
    axes.legend()
    return figure
