"""RCD's map of prerequisite and similar skills."""

import numpy as np
from scipy import sparse

from edugraph_core.data import Answers, Domain, Floats, Mask
from edugraph_core.skill_graphs import row_normalised, skill_matrix, transition_counts


def concept_map(domain: Domain, train: Answers) -> tuple[Mask, Mask]:
    """Masks [i, j] of "i is a prerequisite of j" and "i is similar to j", from training rows."""
    if domain.ordered:
        counts = transition_counts(domain, train, both_correct=True)
    else:
        counts = _shared_students(domain, train)
    share = row_normalised(counts)
    seen = share > 0
    if not seen.any():
        return seen, seen
    low, high = share[seen].min(), share[seen].max()
    scaled = (share - low) / (high - low) if high > low else np.ones_like(share)
    kept = seen & (scaled >= scaled[seen].mean() ** 4)
    return kept & ~kept.T, kept & kept.T


def _shared_students(domain: Domain, train: Answers) -> Floats:
    """[i, j]: how many students answered both skills correctly. For logs without order."""
    right = train[train.correct == 1]
    answered = sparse.csr_array(
        (np.ones(len(right)), (right.student, right.question)), (domain.students, domain.questions)
    )
    solved = (answered @ skill_matrix(domain)).sign()
    return (solved.T @ solved).toarray()
