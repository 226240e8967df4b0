"""How well vectors cluster by label: Eqs. 25 to 27 of the GCDM paper."""

import numpy as np

from edugraph_core.data import Floats, Ids

CLUSTER_METRICS = {
    "cohesion": "Cohesion (lower is tighter)",
    "separation": "Separation (higher is further apart)",
    "calinski_harabasz": "Calinski-Harabasz (higher is better)",
}
"""What `cluster_scores` gives, with each one's label on an axis."""


def cluster_scores(points: Floats, labels: Ids, counts: Floats | None = None) -> dict[str, float]:
    """Cohesion, separation and Calinski-Harabasz. Point i is taken `counts[i]` times."""
    counts = np.ones(len(points)) if counts is None else counts
    points, weight = points[counts > 0].astype(np.float64), counts[counts > 0]
    _, cluster = np.unique(labels[counts > 0], return_inverse=True)
    size = np.bincount(cluster, weight)
    sums = np.stack([np.bincount(cluster, weight * column) for column in points.T], axis=1)
    centres = sums / size[:, None]
    within = np.linalg.norm(points - centres[cluster], axis=1)
    between = np.linalg.norm(centres - sums.sum(0) / size.sum(), axis=1)
    freedom = (size.sum() - len(size)) / (len(size) - 1)
    return {
        "cohesion": float(np.mean(np.bincount(cluster, weight * within) / size)),
        "separation": float(between.mean()),
        "calinski_harabasz": float(freedom * (size @ between**2) / (weight @ within**2)),
    }
