"""The process that draws the figures of one file."""

import io
import runpy
import traceback
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from kenzan.site.run.inputs import RECORDER
from kenzan.site.run.plotting import prepare
from kenzan.site.run.project import current
from kenzan.site.run.runs import Json, explain, serve


def draw(task: Json) -> Json:
    path = current().figures / task["file"]
    matplotlib.use("svg")
    prepare()
    RECORDER.start()
    try:
        namespace = runpy.run_path(str(path))
    except Exception as error:
        return {"errors": [_error(error, path, 1)]}
    images, errors = {}, []
    for name, line in task["figures"].items():
        try:
            with matplotlib.rc_context():
                images[name] = _svg(namespace[name]())
        except Exception as error:
            errors.append(_error(error, path, line))
    return {"images": images, "errors": errors, "reads": RECORDER.reads}


def _svg(figure: object) -> str:
    if not isinstance(figure, Figure):
        raise TypeError("関数の最後で Figure を返してください")
    text = io.StringIO()
    figure.savefig(text, format="svg", dpi=200, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    plt.close("all")
    return text.getvalue()


def _error(error: Exception, path: Path, line: int) -> Json:
    """Blame the innermost line of the author's own code."""
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno))
    own = [(str(path), line), *(frame for frame in frames if Path(frame[0]).is_relative_to(path.parent))]
    return {"file": own[-1][0], "line": own[-1][1], "message": explain(type(error).__name__, str(error))}


if __name__ == "__main__":
    serve(draw)
