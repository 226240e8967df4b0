"""Sparse blocks of a design matrix."""

import numpy as np
from scipy import sparse

from edugraph_core.data import Floats, Ids


def sparse_matrix(
    values: Floats, row: Ids, column: Ids, shape: tuple[int, int]
) -> sparse.csr_array:
    return sparse.csr_array((values, (row, column)), shape)


def one_hot(ids: Ids, columns: int) -> sparse.csr_array:
    rows = len(ids)
    return sparse.csr_array((np.ones(rows), ids, np.arange(rows + 1)), (rows, columns))
