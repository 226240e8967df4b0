"""Totals: columns that equal a sum of others, or a fixed share of it."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from benchmark.data.readers.gradebook.grid import Grid
from edugraph_core.data import Floats, Ids, Mask

MOST = 0.75
"""A total is known by this share of the students, so that a slip in some can be reported."""
SAMPLE, SUSPECTS = 200, 300


def find_totals(
    scores: pd.DataFrame, numbered: Collection[str], no_parts: Collection[str]
) -> dict[str, list[str]]:
    """Each total with its parts. One that is `numbered` like the questions needs more proof."""
    sample = scores.iloc[:: len(scores) // SAMPLE + 1]
    x, names = sample.to_numpy(float), scores.columns
    is_numbered, is_part = names.isin(numbered), ~names.isin(no_parts)
    suspects = np.flatnonzero(sample.max() > 1)
    if len(suspects) > SUSPECTS:
        suspects = suspects[~is_numbered[suspects]]
        suspects = np.union1d(suspects[:20], suspects[-20:])
    sums, found = np.nansum(x, 0), dict[str, list[str]]()
    for place in sorted(suspects.tolist(), key=sums.__getitem__):
        known = ~np.isnan(x[:, place])
        smaller = is_part & (sums < sums[place])
        for pool in map(np.flatnonzero, (smaller & is_numbered, smaller)):
            parts = _run(np.nan_to_num(x[known]), pool, place, strict=is_numbered[place])
            if not len(parts) and not is_numbered[place]:
                parts = _scattered(np.nan_to_num(x[known]), pool, place)
            if len(parts):
                found[names[place]], is_part[place] = list(names[parts]), False
                break
    for place in np.flatnonzero(~is_numbered & ~names.isin(found))[:SUSPECTS]:
        others = is_part & (np.arange(len(names)) != place)
        for summed in [list(names[others & is_numbered]), *found.values(), list(names[others])]:
            if len(summed) > 1 and _is_scaled(sample[names[place]], sample[summed].sum(axis=1)):
                found[names[place]], is_part[place] = summed, False
                break
    return found


def _run(x: Floats, pool: Ids, place: int, *, strict: bool) -> Ids:
    """The neighbouring columns of `pool` whose sum is the one at `place`."""
    total = x[:, place]
    running = np.pad(x[:, pool].cumsum(1), ((0, 0), (1, 0)))
    sums, first = running.sum(0), np.arange(len(pool))
    last = np.searchsorted(sums, sums[:-1] + total.sum())
    start, end = np.r_[0, first, first], np.r_[len(pool), last, last - 1].clip(0, len(pool))
    agrees = _near(running[:, end] - running[:, start], total[:, None], end - start)
    rate = agrees.mean(0) * (end - start > 1)
    is_beside = (end - start == len(pool)) | (end == np.searchsorted(pool, place))
    rate *= (rate == 1) | (is_beside & (rate >= MOST) & (not strict))
    best = rate.argmax()
    parts = pool[start[best] : end[best]]
    telling = total[agrees[:, best] & ((x[:, parts] > 0).sum(1) > 1)]
    enough = 6 if strict else 2 if rate[best] == 1 else 4
    is_proof = rate[best] and len(telling) >= enough and len({*telling}) >= enough / 2
    return parts if is_proof else parts[:0]


def _scattered(x: Floats, pool: Ids, place: int) -> Ids:
    """Any columns of `pool` with that sum. It takes more distinct rows than columns to show it."""
    if len(pool) < 2 or len(np.unique(x[:, pool], axis=0)) < len(pool) + 4:
        return pool[:0]
    parts = pool[np.linalg.lstsq(x[:, pool], x[:, place])[0] > 0.5]
    is_sum = len(parts) > 1 and _near(x[:, parts].sum(1), x[:, place], len(parts)).all()
    return parts if is_sum else pool[:0]


def _near(ours: Floats, theirs: Floats, parts: Ids | int) -> Mask:
    """Points are written with two decimals, so a sum of fractions may be a little off."""
    return np.abs(ours - theirs) <= np.minimum(0.005 * (parts + 1), 0.1) + 1e-9


def _scaled(total: pd.Series, ours: pd.Series) -> pd.Series:
    """Where `total` is the usual multiple of `ours`, but for its rounding."""
    rounding = next(
        (0.5 / 10**n for n in (0, 1) if ((total * 10**n).round(6) % 1).max() == 0), 0.005
    )
    scale = (total / ours)[ours >= ours.median()].median()
    return (total - scale * ours).abs() <= 2 * min(rounding, 0.005 * total.max()) + 0.005 * scale


def _is_scaled(total: pd.Series, ours: pd.Series) -> bool:
    total, ours = total.dropna(), ours[total.notna()]
    agrees = _scaled(total, ours)
    telling = total[agrees & (total > 0)]
    return bool(agrees.mean() >= MOST and telling.nunique() >= (3 if agrees.all() else 5))


def adds_up(grid: Grid, columns: list[str]) -> bool:
    """Whether any other column is the sum of these."""
    ours = grid.score[columns].sum(axis=1).to_numpy()[:, None]
    near = _near(ours, grid.score.drop(columns=columns).to_numpy(), len(columns))
    return bool(np.ptp(ours) and (near.mean(0) >= MOST).any())


def differing(total: pd.Series, parts: pd.DataFrame) -> pd.Series:
    """The students whose total is not their sum. A scaled one may leave blanks out of its scale."""
    ours = parts.sum(axis=1)
    agrees = pd.Series(_near(ours.to_numpy(), total.to_numpy(), parts.shape[1]), total.index)
    if agrees.mean() < MOST and _is_scaled(total, ours):
        agrees = _scaled(total, ours) | parts.isna().any(axis=1)
    return ~agrees & total.notna()
