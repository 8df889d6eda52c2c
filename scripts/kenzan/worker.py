"""A process that judges problems for `workers.Workers`: a pickled request in, a pickled answer out."""

import gc
import pickle
import signal
import sys
import traceback
from importlib import import_module

CPU_SECONDS = 60


def serve() -> None:
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    gc.disable()
    import_module("kenzan.judge")
    gc.freeze()  # SymPy's many objects need not be searched for garbage again and again
    gc.enable()
    gc.set_threshold(50_000)
    while True:
        try:
            function, args = pickle.load(requests)
        except EOFError:
            return
        # Counted budgets decide verdicts. This limit only ends a library call that never returns, by ending us.
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        module, _, name = function.rpartition(".")
        try:
            answer = (True, getattr(import_module(module), name)(*args))
        except Exception as error:
            answer = (False, "".join(traceback.format_exception_only(error)).strip())
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
