"""Where jobs execute: in this process, in local workers or on a dask cluster."""

import os
import signal
import threading
import time
import warnings
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from typing import Any, Protocol

import cloudpickle

from benchmark.messages import UserError
from benchmark.runs.fitting import Job, Outcome, fit_and_score
from benchmark.runs.spec import TORCH_VERSION, code_digest

WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # glibc would hand each step's freed arrays back to the kernel, and fault them in again.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
    "MALLOC_TOP_PAD_": str(2**26),
}
CONNECT_SECONDS = 10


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
            future.set_result(fit_and_score(job))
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
            future = worker.submit(fit_and_score, job)
        except BrokenProcessPool:
            worker = _new_worker()
            future = worker.submit(fit_and_score, job)
        self.workers[future] = worker
        return future

    def close(self) -> None:
        for worker in self.workers.values():
            worker.shutdown(kill_workers=True)


def _new_worker() -> Any:
    from joblib.externals.loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        1, initializer=_follow_parent, initargs=(os.getpid(),), env=WORKER_ENVIRONMENT
    )


def _follow_parent(parent: int) -> None:
    """End this worker when its parent goes, even by SIGKILL, and not before."""
    from joblib.externals.loky import process_executor

    process_executor._MAX_MEMORY_LEAK_SIZE = 2**32  # loky takes torch's heap for a leak
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Cluster:
    """A dask.distributed scheduler. Each job carries its data, so workers need no shared disk."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise UserError('--scheduler needs the extra: pip install ".[cluster]"') from error
        try:
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            self.client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise UserError(f"no dask scheduler with workers at {address}: {error}") from error
        self.executor = self.client.get_executor(pure=False)

    @property
    def slots(self) -> int:
        return max(1, len(self.client.nthreads()))

    def submit(self, job: Job) -> Future[Outcome]:
        # dask would name a plug-in's class, which workers lack, and not send it.
        sent = cloudpickle.dumps(job)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.executor.submit(_fit_remotely, sent, _installation(job))

    def close(self) -> None:
        self.client.close()


def _installation(job: Job) -> tuple[str, str]:
    return code_digest(job.target), TORCH_VERSION.partition("+")[0]


def _fit_remotely(sent: bytes, expected: tuple[str, str]) -> Outcome:
    job = cloudpickle.loads(sent)
    if _installation(job) != expected:
        raise RuntimeError("this worker has another version of edugraph-bench or of torch")
    return fit_and_score(job)
