"""Jobs on a dask cluster."""

import warnings
from concurrent.futures import Future

import cloudpickle

from benchmark.messages import UserError
from benchmark.runs.fitting import Outcome, fit_and_predict
from benchmark.runs.job import Job
from benchmark.runs.spec import TORCH_VERSION, code_digest

CONNECT_SECONDS = 10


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
    return code_digest(job.kind.__module__), TORCH_VERSION.partition("+")[0]


def _fit_remotely(sent: bytes, expected: tuple[str, str]) -> Outcome:
    job = cloudpickle.loads(sent)
    if _installation(job) != expected:
        raise RuntimeError("this worker has another version of edugraph-bench or of torch")
    return fit_and_predict(job)
