"""Sparse blocks of a design matrix. Their indices take 32 bits, which scipy widens if need be."""

import numpy as np
from scipy import sparse

from edugraph_core.data import Floats, Ids


def sparse_matrix(
    values: Floats, row: Ids, column: Ids, shape: tuple[int, int]
) -> sparse.csr_array:
    return sparse.csr_array((values, (row.astype(np.int32), column.astype(np.int32))), shape)


def one_hot(ids: Ids, columns: int) -> sparse.csr_array:
    rows = len(ids)
    starts = np.arange(rows + 1, dtype=np.int32)
    return sparse.csr_array((np.ones(rows), ids.astype(np.int32), starts), (rows, columns))
