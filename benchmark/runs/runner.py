"""Carries out runs side by side, storing each as it ends and training only what the store lacks."""

import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from typing import Any, Self

from benchmark.messages import UserError, note
from benchmark.progress import Progress, working
from benchmark.runs.cluster import Cluster
from benchmark.runs.fitting import Outcome
from benchmark.runs.options import Execution
from benchmark.runs.pools import Pool, ThisProcess, Workers
from benchmark.runs.result import Result
from benchmark.runs.spec import RunSpec
from benchmark.runs.store import Store
from benchmark.runs.tracking import Tracker
from edugraph_core.protocol import UnsuitableError


class Runner:
    """The runs of one command. Use it as a context manager, so that its workers end with it."""

    def __init__(self, name: str, execution: Execution) -> None:
        self.execution = execution
        self.store = Store()
        self.tracker = Tracker(name, execution.tracking)
        self.pool: Pool | None = None
        self.ended: dict[str, tuple[dict[str, Any], str]] = {}
        """The summary and the error of each run that this command has seen, by key."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if self.pool:
            self.pool.close()
        self.tracker.close("FAILED" if error_type or self.failures else "FINISHED")
        # Only someone at a terminal can make room.
        self.store.close(wait=sys.stderr.isatty() and error_type is not KeyboardInterrupt)

    @property
    def failures(self) -> int:
        return sum(bool(error) for _, error in self.ended.values())

    def run(self, specs: Iterable[RunSpec]) -> list[Result]:
        """One result for each spec, in order. A run that fails does not stop the others."""
        specs = [replace(spec, device=self.execution.device) for spec in specs]
        missing: dict[str, RunSpec] = {}
        with working("looking for stored runs"):
            for spec in specs:
                self._find(spec, missing)
        if missing:
            refuse_unsuitable(list(missing.values()))
            if stored := len({spec.key for spec in specs} - missing.keys()):
                note(f"{stored} runs are stored; training {len(missing)}")
            self._train(list(missing.values()))
        return [self._result(spec) for spec in specs]

    def _result(self, spec: RunSpec) -> Result:
        return Result(spec, self.store, *self.ended[spec.key])

    def _find(self, spec: RunSpec, missing: dict[str, RunSpec]) -> None:
        if spec.key in self.ended or spec.key in missing:
            return
        if not self.execution.fresh and (summary := self.store.summary(spec.key)):
            self.ended[spec.key] = summary, ""
            return
        if spec.parent:
            self._find(spec.parent, missing)
        missing[spec.key] = spec

    def _train(self, waiting: list[RunSpec]) -> None:
        pool = self._pool(len(waiting))
        running: dict[Future[Outcome], RunSpec] = {}
        with Progress(len(waiting)).shown() as progress:
            while waiting or running:
                ready = [s for s in waiting if s.parent is None or s.parent.key in self.ended]
                for spec in ready[: max(0, pool.slots - len(running))]:
                    waiting.remove(spec)
                    running[self._submit(pool, spec)] = spec
                # The timeout lets a cluster's new workers be given runs.
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    result = self._finish(running.pop(future), future)
                    progress.advance(str(result))
                    self.tracker.log_run(result)

    def _pool(self, runs: int) -> Pool:
        if self.pool is None and self.execution.scheduler:
            self.pool = Cluster(self.execution.scheduler)
        elif self.pool is None:
            from joblib import cpu_count

            slots = self.execution.jobs or cpu_count(only_physical_cores=True)
            if min(slots, runs) == 1:
                return ThisProcess()
            self.pool = Workers(slots)
        return self.pool

    def _submit(self, pool: Pool, spec: RunSpec) -> Future[Outcome]:
        if spec.parent is None:
            return pool.submit(spec.job())
        parent = self._result(spec.parent)
        if not parent.error and spec.ahead > 1:
            return pool.submit(replace(spec.job(), trained=parent.outcome()))
        if not parent.error:
            return pool.submit(replace(spec.job(), parent=parent.outcome().weights))
        failed: Future[Outcome] = Future()
        failed.set_exception(RuntimeError(f"it starts from {parent.spec.model}, which failed"))
        return failed

    def _finish(self, spec: RunSpec, future: Future[Outcome]) -> Result:
        error = future.exception()
        if error is None:
            self.store.put(spec.key, future.result())
            self.ended[spec.key] = future.result().summary, ""
        elif isinstance(error, KeyboardInterrupt):
            raise error
        elif isinstance(error, BrokenProcessPool):
            self.ended[spec.key] = {}, "its worker died, perhaps for lack of memory"
        else:
            self.ended[spec.key] = {}, f"{type(error).__name__}: {error}"
        return self._result(spec)


@working("checking the splits")
def refuse_unsuitable(specs: Sequence[RunSpec]) -> None:
    """Stop before any training if a model cannot take its data or settings."""
    for spec in {(s.label, s.log, s.split, s.split.folds and s.seed): s for s in specs}.values():
        try:
            spec.check()
        except UnsuitableError as error:
            raise UserError(f"cannot run {spec.label} on {spec.log.name}: {error}") from error
