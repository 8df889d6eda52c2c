"""The look of figures, the same in the build and by hand."""

import logging
import sys
import warnings

import matplotlib
import matplotlib_fontja

from kenzan.site.run.project import current

# Okabe and Ito's colours stay apart for colour-blind readers.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#666666"]
STYLE = {
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "axes.facecolor": "none",
    "figure.constrained_layout.use": True,
    "figure.facecolor": "none",
    "figure.figsize": (6.0, 3.6),
    "font.size": 11,
    "legend.frameon": False,
    "mathtext.fontset": "cm",
    "svg.fonttype": "path",
    "svg.hashsalt": "kenzan",
}


def prepare() -> None:
    """Apply the site's figure style, and let the modules beside the figure files be imported."""
    matplotlib_fontja.japanize()
    matplotlib.rcParams.update(STYLE)  # type: ignore[arg-type]
    warnings.filterwarnings("error", "Glyph .* missing from")
    logging.getLogger("matplotlib.mathtext").addFilter(_refuse_missing_glyph)
    if (folder := str(current().figures)) not in sys.path:
        sys.path.insert(0, folder)


def _refuse_missing_glyph(record: logging.LogRecord) -> bool:
    """In a label that holds `$…$`, matplotlib only logs a missing glyph."""
    if "does not have a glyph" in record.getMessage():
        raise UserWarning(f"Glyph missing: {record.getMessage()}")
    return True
