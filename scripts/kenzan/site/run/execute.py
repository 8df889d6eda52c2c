"""The process that executes the code cells of one notebook, with mkdocs-jupyter's configuration."""

import json
import re
from contextlib import suppress
from typing import Any

from click import unstyle
from mkdocs_jupyter.nbconvert2 import get_nbconvert_app
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbconvert.preprocessors import ExecutePreprocessor
from nbformat.v4 import new_code_cell, new_notebook

from kenzan.core.diagnostic import message
from kenzan.site.run.project import current
from kenzan.site.run.runs import Json, error, raised, serve

# These run before and after the author's cells, and leave no name behind.
RECORDER = '__import__("importlib").import_module("kenzan.site.run.recorder").RECORDER'
OPENING = f"""\
%config InlineBackend.figure_formats = ["svg"]
%config InlineBackend.print_figure_kwargs = {{"bbox_inches": None, "dpi": 200, "metadata": {{"Date": None}}}}
{RECORDER}.start()
"""
CLOSING = f'__import__("builtins").print({RECORDER}.finish())'


class Executor(ExecutePreprocessor):
    """After a cell has failed, goes on to the last one: `serve` must watch what the failed run has read."""

    has_failed = False
    reached = 0

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        if not self.has_failed or index == len(self.nb.cells) - 1:
            self.reached = index
            try:
                super().preprocess_cell(cell, resources, index)  # type: ignore[no-untyped-call]
            except CellExecutionError:  # told later, with the cell's place
                self.has_failed = True
        return cell, resources


def execute(task: Json) -> Json:
    cells = [new_code_cell(cell["code"], metadata={"tags": cell["tags"]}) for cell in task["cells"]]
    opening, closing = (new_code_cell(code if task["python"] else "") for code in (OPENING, CLOSING))
    notebook = new_notebook(cells=[opening, *cells, closing])
    config = get_nbconvert_app(execute=True, kernel_name=task["kernel"], allow_errors=task["allow_errors"]).config
    executor = Executor(config=config, timeout=None, coalesce_streams=True)  # type: ignore[no-untyped-call]
    resources = {"metadata": {"path": str(current().root / task["folder"])}}
    errors: list[Json] = []
    try:
        executor.preprocess(notebook, resources)
    except DeadKernelError:
        errors.append(error(message("running.kernel-died"), cell=min(max(executor.reached, 1), len(cells)) - 1))
    for index, cell in enumerate(notebook.cells[1:-1]):
        if not task["allow_errors"] and "raises-exception" not in cell.metadata.tags:
            # A figure that cannot be drawn leaves an error among the outputs, though its cell succeeds.
            errors += [_error(index, output) for output in cell.outputs if output["output_type"] == "error"]
    errors += [_error(0, output) for output in notebook.cells[0].outputs if output["output_type"] == "error"]
    outputs = json.loads(json.dumps([cell.outputs for cell in notebook.cells[1:-1]]))  # as plain dictionaries
    return {"outputs": outputs, "errors": errors} | _record(notebook.cells[-1])


def _record(closing: Any) -> Json:
    """Missing if the kernel died, or is not Python's."""
    printed = [output.text for output in closing.outputs if output.get("name") == "stdout"]
    with suppress(ValueError, IndexError):
        return {"reads": json.loads(printed[0].splitlines()[-1])}
    return {}


def _error(index: int, output: Json) -> Json:
    line = re.search(r"In\s*\[\d+\], line (\d+)", unstyle("\n".join(output["traceback"])))
    return error(raised(output["ename"], output["evalue"]), cell=index, line=int(line[1]) if line else 1)


if __name__ == "__main__":
    serve(execute)
