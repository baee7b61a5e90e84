"""Converts X, y and the folds to the arrays of the .npz archive that the command reads."""

import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.model_selection import check_cv

Arrays = dict[str, NDArray[Any]]


def has_categories(X: object) -> bool:
    return isinstance(X, pd.DataFrame) and not all(map(pd.api.types.is_numeric_dtype, X.dtypes))


def encode_frame(frame: pd.DataFrame) -> tuple[NDArray[np.float64], Arrays]:
    """A matrix with codes for categories and seconds for times, and each column's category names."""
    matrix = np.empty(frame.shape, order="F")
    categories: Arrays = {}
    for column_index, (_, raw_column) in enumerate(frame.items()):
        column = raw_column.infer_objects()
        if column.dtype.kind in "mM":
            matrix[:, column_index] = (column - column.min()).dt.total_seconds()
        elif pd.api.types.is_numeric_dtype(column):
            matrix[:, column_index] = column.to_numpy(float, na_value=np.nan)
        else:
            codes, values = pd.factorize(column)
            matrix[:, column_index] = np.where(codes < 0, np.nan, codes)
            categories[f"categories_{column_index}"] = np.array([str(value) for value in values], dtype=str)
    return matrix, categories


def convert_matrix(X: Any) -> Arrays:
    if not sparse.issparse(X):
        return {"X": X}
    matrix = X.tocsc(copy=True)
    matrix.sum_duplicates()
    layout = {"format": np.array("csc"), "shape": np.array(matrix.shape)}
    return {**layout, "indptr": matrix.indptr, "indices": matrix.indices, "data": matrix.data}


def normalize_column_names(names: Iterable[str]) -> list[str]:
    """The names as the command reports them: in NFC, with whitespace collapsed, and unique."""
    unique_names: dict[str, None] = {}
    for name in names:
        normalized_name = " ".join(unicodedata.normalize("NFC", name).split()) or "x"
        while normalized_name in unique_names:
            normalized_name += "_"
        unique_names[normalized_name] = None
    return list(unique_names)


def compute_fold_indexes(cv: object, X: Any, y: NDArray[Any], groups: object) -> NDArray[np.int32]:
    """For each row, the index of the split of `cv` whose test set contains it."""
    rows = np.arange(len(y))
    folds = np.full(len(y), -1, dtype=np.int32)
    is_partition = True
    for fold, (train, test) in enumerate(check_cv(cv).split(X, y, groups)):
        is_partition &= bool((folds[test] < 0).all())
        is_partition &= np.array_equal(np.sort(np.concatenate([rows[train], rows[test]])), rows)
        folds[test] = fold
    if not is_partition or (folds < 0).any():
        raise ValueError(
            "cv must test every row once and train on all the others, as KFold and GroupKFold do, "
            "or be a TimeSeriesSplit without gap, test_size or max_train_size"
        )
    return folds
