"""A small site that uses everything a page can hold."""

from sites import notebook

GAMMA = r"""
---
given: |
  a, b > 0
  x \in \mathbb{R}
  \mathrm{Gam}(\tau \mid a, b) := \frac{b^a}{\Gamma(a)} \tau^{a-1} e^{-b\tau}
cite:
  和の公式 <i>: 教科書 <b>3 章</b>
---
# ガンマ関数と $\Gamma(a)^2$

ここでは変数変換を使って
事後分布の平均を求めます。$\newcommand{\half}{\frac{1}{2}}$式 (2) と \eqref{eq:double}、式 $(1), (2)$ を見てください。
`式 (99)` はコードです。値段は $5 と $6 です。

## 平均の計算

$$
\begin{align}
(a + b)^2 &= (a + b)(a + b) \tag{1} \\ % 展開する
  &= a^2 + ab + ba + b^2 \quad \because (1), \text{分配法則と式 (1)} \\[4pt]
  &= a^2 + 2ab + b^2 \tag{2}
\end{align}
$$

$\begin{eqnarray} \half x + \half x &=& x \tag{2.159} \\ &\le& x + a \end{eqnarray}$

文の途中の $$c \coloneqq 2a \label{eq:double}$$ も表示します。$\bm{v}_1 * \bm{w}_2 * 3$ は太字です。

$$
(x + 1)^8 = x^8 + 8x^7 + 28x^6 + 56x^5 + 70x^4 + 56x^3 + 28x^2 + 8x + 1 \tag{3}
$$

!!! warning "原文との違い"
    原文は次のとおりです。

    $$
    (a + b)^2 = a^2 + b^2 \quad \because \text{誤り}
    $$

$$
\sum_{k=1}^\infty \frac{\sin k}{k} = \frac{\pi - 1}{2} \quad \because \text{和の公式 <i>} \tag{5}
$$

| 記号 | 意味 |
|---|---|
| $p(x|w)$ | 分配関数ではなく密度 |

![密度 $f(x)$ の曲線](../figures/gamma/density.svg "形状 $a = 2$ の密度")
"""

USER = r"""
---
uses:
  - gamma.md
---
# 続き

式 (1) はこのページ、式 (2) は使うページの式です。

$$
y + y = 2y \tag{1}
$$
"""

HOME = r"""
# 入口

式 (2.159) は 1 つだけです。[式 (1)](part/gamma.md) と [続きの式 (1)](part/next.md)、[行](part/gamma.md#eq-2)。

$$
\newcommand{\half}{0.5} \half + \half = 1 \quad \because (1-p) + p = \Gamma(1) \tag{2}
$$
"""

FIGURE = """
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from kenzan import formula


def density() -> Figure:
    tau = np.linspace(0.1, 5)
    figure, axes = plt.subplots()
    axes.plot(tau, formula("part/gamma.md", "Gam").numpy("tau", "a", "b")(tau, 2, 1))
    axes.set(xlabel=r"精度 $\\tau$")
    return figure
"""

NOTEBOOK = notebook(
    "---\ngiven: |\n  t > 0\n---\n# 数値実験\n\n## 準備の節\n\n$$\\sqrt{t^2} = t$$",
    ">>> import warnings\nimport kenzan\nimport matplotlib.pyplot as plt\n\nkenzan.prepare()\nwarnings.warn('noise')",
    ">>> import gamma\nprint('<b>', gamma.__file__)",
    ">>> #| fig-alt: 右上がりの直線\n#| fig-cap: 直線 $y = x$\nplt.plot([0, 1])",
)

FILES = {
    "docs/index.md": HOME,
    "docs/part/gamma.md": GAMMA,
    "docs/part/next.md": USER,
    "docs/part/trial.ipynb": NOTEBOOK,
    "scripts/figures/gamma.py": FIGURE,
}
