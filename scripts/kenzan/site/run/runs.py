"""Run the author's Python in a process of its own, unless an earlier run read the same things."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kenzan.checking.store import Store, digest, toolchain
from kenzan.site.run import inputs as reads
from kenzan.site.run.project import Project

LIBRARIES = ("matplotlib", "numpy", "scipy", "sympy")
# Two runs at a time already fill the cores. Bytecode is keyed by whole seconds, so it can hide a quick edit.
ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}

Json = dict[str, Any]


@dataclass(frozen=True)
class Runner:
    project: Project
    store: Store
    seconds: int

    def run(self, module: str, task: Json) -> Json:
        """The reply of `module` to `task`. One that has `errors` is never kept, so it fails every build."""
        key, inputs = digest(module, task["file"]), digest(json.dumps(task), toolchain(*LIBRARIES))
        reply: Json | None = self.store.get(key)
        if reply and reply["inputs"] == inputs and reads.unchanged(reply["reads"]["files"], self.project):
            if reads.unchanged(reply["reads"]["pages"], self.project):
                return reply
            if today := reads.with_todays_pages(reply["reads"], self.project):
                self.store.put(key, reply | {"reads": today})
                return reply
        reply = self._execute(module, task) | {"inputs": inputs}
        if not reply["errors"]:
            self.store.put(key, reply)
        return reply

    def _execute(self, module: str, task: Json) -> Json:
        with tempfile.TemporaryDirectory() as scratch:
            mailbox = Path(scratch, "task.json")
            mailbox.write_text(json.dumps(task), "utf-8")
            command = [sys.executable, "-P", "-m", module, str(mailbox)]
            environment = os.environ | ENVIRONMENT | self.project.environment()
            with Path(scratch, "log").open("w+", encoding="utf-8", errors="replace") as log:
                streams: Json = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
                try:
                    subprocess.run(command, cwd=self.project.root, env=environment, timeout=self.seconds, **streams)
                except subprocess.TimeoutExpired:
                    return _failed(
                        f"{self.seconds} 秒たっても終わりません。計算を軽くするか、`timeout` を延ばしてください。"
                    )
                log.seek(0)
                last_words = "".join(log.readlines()[-1:]).strip()
            reply: Json = json.loads(mailbox.read_text("utf-8"))
        return (
            reply
            if "errors" in reply
            else _failed(f"Python が途中で終了しました。手元で実行して確かめてください。{last_words}")
        )


def _failed(message: str) -> Json:
    return {"errors": [{"message": message}]}


def serve(work: Callable[[Json], Json]) -> None:
    """The child's end of `Runner.run`."""
    mailbox = Path(sys.argv[1])
    reply = work(json.loads(mailbox.read_text("utf-8")))
    mailbox.write_text(json.dumps(reply), "utf-8")


def explain(kind: str, text: str) -> str:
    """The message for an exception that the author's code raised."""
    said = ": ".join(filter(None, [kind, " ".join(text.replace("`", "'").split())[:500]]))
    remedy = "フォントにある文字で書いてください。" if "Glyph" in text else "この行と、そこで使う式を確かめてください。"
    return f"実行中に `{said}` が起きました。{remedy}"
