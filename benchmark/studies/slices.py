"""Each model's metrics on each level of each slice, from the stored predictions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmark.messages import note
from benchmark.runs.resampled import resampled_units
from benchmark.runs.result import Result
from benchmark.scoring.metrics import score
from benchmark.scoring.paired import LinearisedDifference
from benchmark.scoring.uncertainty import influence
from benchmark.studies.boards import Board
from benchmark.studies.slice_levels import TITLES, Histories
from edugraph_core.data import Floats, Ids

FEWEST_ANSWERS, FEWEST_UNITS = 30, 10
"""A number needs this many answers in every run, and an interval this many students."""
TOO_FEW, ONE_OUTCOME, NO_INTERVAL = "too few answers", "one outcome", "too few for an interval"
NAMES, SHOWN = ["model", "slice", "level"], ["auc", "log_loss", "calibration"]
PAIRED = ["against", "metric", "difference", "low", "high", "p"]


class Members(NamedTuple):
    """One level's answers in one seed's test set."""

    places: Ids
    """Among the test rows."""
    correct: Floats
    unit: Ids
    """Each one's student, or question, among `units`."""
    units: Ids


class Measured(NamedTuple):
    scores: pd.DataFrame
    """[seeds, metrics]."""
    influence: pd.Series
    """By unit, on the mean over seeds."""


Level = tuple[str, str]


@dataclass(frozen=True)
class Slicer:
    standard: bool
    """Whether to take the slices that every log has."""
    metric: str
    rival: str | None

    def rows(self, board: Board, columns: Mapping[str, pd.Series]) -> pd.DataFrame:
        """`columns` give the level of each row of the source."""
        metrics, models = list(dict.fromkeys([*SHOWN, self.metric])), board.finished()
        paired = self.rival in models
        header = [*NAMES, "answers", *metrics, "note", *(PAIRED if paired else ())]
        if not models:
            return pd.DataFrame(columns=header)
        first = next(iter(models.values()))
        levels = self._levels(first, columns)
        faults = {level: _fault(own, len(first)) for level, own in levels.items()}
        sound = {level: own for level, own in levels.items() if not faults[level]}
        theirs = self._measured(models[self.rival], sound, paired) if self.rival in models else {}
        rows: list[dict[str, Any]] = []
        differences = {}
        for label, results in models.items():
            ours = theirs if label == self.rival else self._measured(results, sound, paired)
            for level, own in levels.items():
                answers = round(sum(len(members.places) for members in own) / len(first))
                row: dict[str, Any] = dict(zip(NAMES, (label, *level), strict=True))
                row |= {"answers": max(1, answers), "note": faults[level]}
                if level in sound:
                    row |= ours[level].scores[metrics].mean().to_dict()
                if level in theirs and label != self.rival:
                    differences[len(rows)] = self._difference(ours[level], theirs[level], board)
                rows.append(row)
        tests = Counter(rows[n]["slice"] for n, x in differences.items() if x.units >= FEWEST_UNITS)
        for n, difference in differences.items():
            rows[n] |= {"against": self.rival, "metric": self.metric}
            rows[n] |= (
                {"difference": difference.difference, **difference.judged(tests[rows[n]["slice"]])}
                if difference.units >= FEWEST_UNITS
                else {"note": NO_INTERVAL}
            )
        return pd.DataFrame(rows, columns=header).assign(**board.names)

    def _levels(
        self, results: Sequence[Result], columns: Mapping[str, pd.Series]
    ) -> dict[Level, list[Members]]:
        """Those with any test answers, in order, with their members under each seed."""
        log, found = results[0].spec.log, dict[Level, list[Members]]()
        histories = Histories(log)
        for name, why in histories.absent().items() if self.standard else ():
            note(f"{log.name} has no slice by {TITLES[name]}: {why}")
        for result in results:
            rows, _ = result.predictions()
            slices = histories.levels(result.spec, rows) if self.standard else {}
            for name, column in columns.items():
                own = column.loc[log.source_row[rows]].array
                slices[f"column {name}" if name in TITLES else name] = own
            unit, correct = resampled_units(result, rows)[0], result.correct(rows)
            for name, levels in slices.items():
                for level, places in _grouped(levels):
                    seeds = found.setdefault((name, level), [])
                    if len(places):
                        seeds.append(Members(places, correct[places], *pd.factorize(unit[places])))
        return {level: seeds for level, seeds in found.items() if seeds}

    def _measured(
        self, results: Sequence[Result], levels: Mapping[Level, list[Members]], paired: bool
    ) -> dict[Level, Measured]:
        scores: dict[Level, list[dict[str, float]]] = {level: [] for level in levels}
        pulls = dict.fromkeys(levels, pd.Series(dtype=float))
        for seed, result in enumerate(results):
            _, chance = result.predictions()
            for level, seeds in levels.items():
                places, correct, unit, units = seeds[seed]
                scores[level].append(score(correct, chance[places]))
                if paired:
                    own = np.bincount(unit, influence(self.metric, correct, chance[places]))
                    pulls[level] = pulls[level].add(
                        pd.Series(own / len(seeds), units), fill_value=0
                    )
        return {level: Measured(pd.DataFrame(scores[level]), pulls[level]) for level in levels}

    def _difference(self, ours: Measured, theirs: Measured, board: Board) -> LinearisedDifference:
        by_seed = ours.scores[self.metric] - theirs.scores[self.metric]
        by_unit = ours.influence - theirs.influence
        return LinearisedDifference.from_influence(
            by_seed.to_numpy(), by_unit.to_numpy(), board.split.folds
        )


def _grouped(levels: pd.Categorical) -> Iterator[tuple[str, Ids]]:
    ends = np.bincount(levels.codes, minlength=len(levels.categories)).cumsum()
    places = np.split(np.argsort(levels.codes, kind="stable"), ends[:-1])
    return zip(levels.categories, places, strict=True)


def _fault(seeds: Sequence[Members], runs: int) -> str:
    if len(seeds) < runs or min(len(members.places) for members in seeds) < FEWEST_ANSWERS:
        return TOO_FEW
    return ONE_OUTCOME if any(np.ptp(members.correct) == 0 for members in seeds) else ""
