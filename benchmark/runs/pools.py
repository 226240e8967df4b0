"""Jobs on this machine: in this process, or in workers."""

import os
import signal
import threading
import time
import warnings
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from typing import Any, Protocol

import psutil

from benchmark.runs.fitting import Outcome, fit_and_predict
from benchmark.runs.job import Job

WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # glibc would hand each step's freed arrays back to the kernel, and fault them in again.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
    "MALLOC_TOP_PAD_": str(2**26),
}


class Pool(Protocol):
    @property
    def slots(self) -> int:
        """How many jobs may be in flight."""

    def submit(self, job: Job) -> Future[Outcome]: ...

    def close(self) -> None: ...


class ThisProcess:
    slots = 1

    def submit(self, job: Job) -> Future[Outcome]:
        future: Future[Outcome] = Future()
        try:
            future.set_result(fit_and_predict(job))
        except Exception as error:
            future.set_exception(error)
        return future

    def close(self) -> None:
        pass


class Workers:
    """One executor for each worker process, so a worker that dies fails its own run only."""

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self.workers: dict[Future[Outcome], Any] = {}

    def submit(self, job: Job) -> Future[Outcome]:
        finished = next((future for future in self.workers if future.done()), None)
        worker = self.workers.pop(finished) if finished else _new_worker()
        try:
            future = worker.submit(fit_and_predict, job)
        except BrokenProcessPool:
            worker = _new_worker()
            future = worker.submit(fit_and_predict, job)
        self.workers[future] = worker
        return future

    def close(self) -> None:
        for worker in self.workers.values():
            worker.shutdown(kill_workers=True)


def _new_worker() -> Any:
    from joblib.externals.loky import ProcessPoolExecutor

    # Between two runs, loky replaces a worker whose memory has grown. No run is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    return ProcessPoolExecutor(
        1, initializer=_follow_parent, initargs=(os.getpid(),), env=WORKER_ENVIRONMENT
    )


def _follow_parent(parent: int) -> None:
    """End this worker when its parent goes, even by SIGKILL."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle

    first_parent = os.getppid()

    def watch() -> None:
        # An orphan gets a new parent's id, except on Windows.
        while os.getppid() == first_parent and psutil.pid_exists(parent):
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
