"""The process that draws the figures of one file."""

import io
import json
import os
import runpy
import traceback
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from kenzan.core.diagnostic import message
from kenzan.site.run.plotting import prepare
from kenzan.site.run.project import current
from kenzan.site.run.recorder import RECORDER
from kenzan.site.run.runs import Json, error, raised, serve


def draw(task: Json) -> Json:
    path = current().root / task["file"]
    matplotlib.use("svg")
    prepare()
    RECORDER.start()
    matplotlib.matplotlib_fname()  # looks again for the matplotlibrc that was read on import
    return _images(Path(os.path.normpath(path)), task["figures"]) | {"reads": json.loads(RECORDER.finish())}


def _images(path: Path, functions: dict[str, int]) -> Json:
    try:
        namespace = runpy.run_path(str(path))
    except Exception as exception:
        return {"errors": [_blamed(exception, path, 1)]}
    images, errors = {}, []
    for name, line in functions.items():
        try:
            with matplotlib.rc_context():
                if isinstance(figure := namespace[name](), Figure):
                    images[name] = _svg(figure)
                else:
                    errors.append(error(message("running.no-figure-returned"), file=str(path), line=line))
        except Exception as exception:
            errors.append(_blamed(exception, path, line))
    return {"images": images, "errors": errors}


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", dpi=200, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    plt.close("all")
    return text.getvalue()


def _blamed(exception: Exception, path: Path, line: int) -> Json:
    """Blame the innermost line of the author's own code."""
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(exception.__traceback__)]
    if isinstance(exception, SyntaxError) and exception.filename:
        frames.append((exception.filename, exception.lineno))
    own = [(str(path), line), *(frame for frame in frames if Path(frame[0]).is_relative_to(path.parent))]
    return error(raised(type(exception).__name__, str(exception)), file=own[-1][0], line=own[-1][1])


if __name__ == "__main__":
    serve(draw)
