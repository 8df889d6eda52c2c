"""The process that executes the code cells of one notebook, with mkdocs-jupyter's configuration."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from mkdocs_jupyter.nbconvert2 import get_nbconvert_app
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbconvert.preprocessors import ExecutePreprocessor
from nbformat.v4 import new_code_cell, new_notebook

from kenzan.site.run.project import current
from kenzan.site.run.runs import Json, explain, serve

# These run before and after the author's cells, and leave no name behind.
OPENING = """\
%config InlineBackend.figure_formats = ["svg"]
%config InlineBackend.print_figure_kwargs = {"bbox_inches": None, "dpi": 200, "metadata": {"Date": None}}
__import__("importlib").import_module("kenzan.site.run.inputs").RECORDER.start()
"""
CLOSING = 'print(__import__("json").dumps(__import__("sys").modules["kenzan.site.run.inputs"].RECORDER.reads))'
COLOUR = re.compile(r"\x1b\[[\d;]*m")


def execute(task: Json) -> Json:
    notebook = new_notebook(cells=[new_code_cell(code) for code in (OPENING, *task["cells"], CLOSING)])
    config = get_nbconvert_app(execute=True, kernel_name="python3", allow_errors=False).config
    executor = ExecutePreprocessor(config=config, timeout=None, coalesce_streams=True)
    with suppress(CellExecutionError, DeadKernelError):  # told below, with the cell's place
        executor.preprocess(notebook, {"metadata": {"path": str((current().docs / task["file"]).parent)}})
    short = {str(folder): name for folder, name in ((current().root, "."), (Path.home(), "~")) if folder.name}
    outputs = _without_local_paths([cell.outputs for cell in notebook.cells[1:-1]], short)
    # A figure that cannot be drawn leaves an error among the outputs, though its cell succeeds.
    errors = [_error(index, out) for index, cell in enumerate(outputs) for out in cell if out["output_type"] == "error"]
    if errors or not notebook.cells[-1].outputs:
        stopped = {"message": "カーネルが途中で止まりました。Jupyter ですべてのセルを実行して確かめてください。"}
        return {"outputs": outputs, "errors": errors or [stopped]}
    return {"outputs": outputs, "errors": [], "reads": json.loads(notebook.cells[-1].outputs[0].text)}


def _without_local_paths(value: Any, short: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _without_local_paths(item, short) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_local_paths(item, short) for item in value]
    if not isinstance(value, str):
        return value
    folders = "|".join(map(re.escape, short))
    return re.sub(rf"(?<![\w/+<])(?:{folders})(?![\w+=.-])", lambda found: short[found[0]], value)


def _error(index: int, output: Json) -> Json:
    line = re.search(r"In\s*\[\d+\], line (\d+)", COLOUR.sub("", "\n".join(output["traceback"])))
    return {"cell": index, "line": int(line[1]) if line else 1, "message": explain(output["ename"], output["evalue"])}


if __name__ == "__main__":
    serve(execute)
