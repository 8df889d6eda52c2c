"""A process that judges problems for `pool.Workers`: a pickled request in, a pickled answer out."""

import gc
import pickle
import signal
import sys
import traceback

CPU_SECONDS = 60


def serve() -> None:
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    gc.disable()
    from kenzan.engine import judge  # loaded while the collector is off

    gc.freeze()  # SymPy's many objects need not be searched for garbage again and again
    gc.enable()
    gc.set_threshold(50_000)
    while True:
        try:
            request = pickle.load(requests)
        except EOFError:
            return
        # Counted budgets decide verdicts. This limit only ends a library call that never returns, by ending us.
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        try:
            answer = (True, judge.answer(request))
        except Exception as error:
            answer = (False, "".join(traceback.format_exception_only(error)).strip())
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
