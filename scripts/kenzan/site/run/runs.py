"""Run the author's Python in a process of its own, unless an earlier run read the same things."""

import gc
import json
import os
import pickle
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from kenzan.checking.documents import Documents
from kenzan.checking.lifeline import follow_parent, kill_family, last_words, lifeline, quotable
from kenzan.checking.progress import Status
from kenzan.checking.project import Project
from kenzan.checking.store import Store, digest, toolchain
from kenzan.core.diagnostic import Message, message
from kenzan.site.run.inputs import Reads
from kenzan.site.run.project import handed_over

# Two runs at a time already fill the cores. Bytecode is keyed by whole seconds, so it can hide a quick edit.
ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}

Json = dict[str, Any]


@dataclass
class Runner:
    project: Project
    documents: Documents
    store: Store
    seconds: int
    status: Status
    watched: set[Path] = field(default_factory=set)  # what the runs have read

    @cached_property
    def _installed(self) -> str:
        """The names of the packages' records hold their versions."""
        records = sorted(path.name for path in Path(sysconfig.get_path("purelib")).glob("*.dist-info"))
        return digest(toolchain(), *records)

    def run(self, script: Path, task: Json) -> Json:
        """The reply of `script` to `task`. One that has `errors` is never kept, so it fails every build."""
        key, inputs = digest(script.name, task["file"]), digest(json.dumps(task), self._installed)
        reply: Json | None = self.store.get(key)
        reads = Reads(**reply["reads"]).today(self.documents) if reply and reply["inputs"] == inputs else None
        if reply and reads:
            if asdict(reads) != reply["reads"]:
                self.store.put(key, reply | {"reads": asdict(reads)})
        else:
            with self.status.doing(message("building.running", name=Path(task["file"]).name)):
                reply = {"inputs": inputs, "reads": asdict(Reads(doubt="no record"))} | self._execute(script, task)
            reads = Reads(**reply["reads"])
            if not reply["errors"]:
                self.store.put(key, reply)
        self.watched.update(self.project.root / name for name in reads.to_watch)
        return reply

    def _execute(self, script: Path, task: Json) -> Json:
        with tempfile.TemporaryDirectory() as scratch:
            mailbox, log = Path(scratch, "task"), Path(scratch, "log")
            mailbox.write_bytes(pickle.dumps(task))
            command = [sys.executable, "-P", str(script), str(mailbox)]
            environment = os.environ | ENVIRONMENT | lifeline() | handed_over(self.documents, Path(scratch))
            with log.open("wb") as output:
                streams: Json = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
                process = subprocess.Popen(command, cwd=self.project.root, env=environment, **streams)
            try:
                process.wait(self.seconds)
            except subprocess.TimeoutExpired:
                kill_family(process.pid)
                process.wait()
                return {"errors": [error(message("running.timeout", seconds=self.seconds))]}
            reply: Json = pickle.loads(mailbox.read_bytes())
            said = last_words(log.read_bytes(), process.returncode)
        return reply if "errors" in reply else {"errors": [error(message("running.ended-early", said=said))]}


def error(what: Message, **place: object) -> Json:
    """An entry of a reply's `errors`."""
    return {"message": what, **place}


def serve(work: Callable[[Json], Json]) -> None:
    """The child's end of `Runner.run`."""
    follow_parent()
    gc.freeze()  # the libraries need not be searched for garbage, during the work or at its end
    mailbox = Path(sys.argv[1])
    mailbox.write_bytes(pickle.dumps(work(pickle.loads(mailbox.read_bytes()))))


def raised(kind: str, text: str) -> Message:
    """The message for an exception in the author's code."""
    said = ": ".join(filter(None, [kind, quotable(text)]))
    if kind == "UserWarning" and text.startswith("Glyph"):
        return message("running.missing-glyph", said=said)
    return message("running.raised", said=said)
