"""Encodes featfarm's columns as an estimator's input. Encodings are fitted on the training rows only."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# If the estimator does not accept sparse input, a column's rarer categories are treated as unseen.
# scikit-learn's histogram gradient boosting has the same limit.
MAX_DENSE_CATEGORIES = 255

# Beyond either limit, a matrix that is mostly zeros is encoded as sparse.
MAX_DENSE_WIDTH = 255
MAX_DENSE_CELLS = 2**25

# featfarm's value for a missing category.
MISSING_CATEGORY = "?"


@dataclass
class Column:
    """A categorical column has `codes` and `values`. A numeric one has `numbers`, and `rows` if sparse."""

    name: str
    length: int
    codes: Array | None = None
    values: list[str] | None = None
    numbers: Array | None = None
    rows: Array | None = None

    @cached_property
    def has_missing_values(self) -> bool:
        return self.numbers is not None and bool(np.isnan(self.numbers).any())

    @cached_property
    def sorted_codes(self) -> Array:
        """The codes sorted by their values, which is the category order of scikit-learn and pandas."""
        values = self.values or []
        return np.array(sorted(range(len(values)), key=values.__getitem__), dtype=np.intp)

    def to_dense(self) -> Array:
        stored = self.codes if self.numbers is None else self.numbers
        assert stored is not None
        if self.rows is None:
            return stored
        dense = np.zeros(self.length)
        dense[self.rows] = stored
        return dense


@dataclass(frozen=True)
class Capabilities:
    """The kinds of input that an estimator accepts."""

    accepts_categories: bool = False
    accepts_nan: bool = False
    accepts_sparse: bool = False
    accepts_sparse_nan: bool = False
    needs_dataframe: bool = False


def find_categories(column: Column, rows: Array, max_count: int | None = None) -> Array:
    """The codes that occur in `rows`, sorted by value; with `max_count`, only the most frequent."""
    counts = np.bincount(column.to_dense()[rows], minlength=len(column.sorted_codes))[column.sorted_codes]
    most_frequent = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)][:max_count]
    codes: Array = column.sorted_codes[np.sort(most_frequent)]
    return codes


def find_category_indexes(column: Column, rows: Array, categories: Array) -> Array:
    """For each of `rows`, the index of its code in `categories`, or -1."""
    indexes = np.full(len(column.values or []), -1)
    indexes[categories] = np.arange(len(categories))
    return indexes[column.to_dense()[rows]]


def should_use_sparse(columns: list[Column], width: int) -> bool:
    """A small matrix stays dense: that is faster, and some estimators solve a sparse one less exactly."""
    cell_count = columns[0].length * width
    stored_count = sum(column.length if column.rows is None else len(column.rows) for column in columns)
    return (width > MAX_DENSE_WIDTH or cell_count > MAX_DENSE_CELLS) and 4 * stored_count <= cell_count


class Encoding:
    """A matrix with one column per feature, or one per category if the feature is one-hot encoded."""

    def __init__(self, columns: list[Column], train_rows: Array, capabilities: Capabilities) -> None:
        self.capabilities = capabilities
        categorical_columns = {
            feature: column for feature, column in enumerate(columns) if column.codes is not None
        }
        self.categories = {
            feature: find_categories(column, train_rows) for feature, column in categorical_columns.items()
        }
        if not capabilities.accepts_sparse:
            for feature, column in categorical_columns.items():
                self.categories[feature] = find_categories(column, train_rows, MAX_DENSE_CATEGORIES)
        self._training_columns = columns
        self._train_rows = train_rows
        widths = np.ones(len(columns), dtype=np.intp)
        if not capabilities.accepts_categories:
            widths[list(self.categories)] = [len(codes) for codes in self.categories.values()]
        # For each matrix column, the index of the feature that it encodes.
        self.source_features = np.repeat(np.arange(len(columns)), widths)
        self._column_offsets: list[int] = (np.cumsum(widths) - widths).tolist()
        self.is_sparse = capabilities.accepts_sparse and should_use_sparse(columns, len(self.source_features))
        self._keeps_nan = capabilities.accepts_sparse_nan if self.is_sparse else capabilities.accepts_nan

    def _impute(self, feature: int, column: Column, numbers: Array) -> Array:
        """Replaces NaN in `numbers` with the training mean, unless the estimator accepts NaN."""
        if self._keeps_nan or not column.has_missing_values:
            return numbers
        training_values = self._training_columns[feature].to_dense()[self._train_rows]
        return np.where(
            np.isnan(numbers),
            0.0 if np.isnan(training_values).all() else np.nanmean(training_values),
            numbers,
        )

    def _encode_single_column(self, feature: int, column: Column, rows: Array) -> Array:
        """Encodes a numeric feature, or a categorical one as category indexes."""
        if feature not in self.categories:
            return self._impute(feature, column, column.to_dense()[rows])
        indexes = find_category_indexes(column, rows, self.categories[feature])
        return np.where(indexes < 0, np.nan, indexes)

    def _encode_one_hot(self, feature: int, column: Column, rows: Array) -> tuple[Array, Array]:
        """Returns the row and column indexes of the matrix cells that are 1."""
        indexes = find_category_indexes(column, rows, self.categories[feature])
        matrix_rows = np.flatnonzero(indexes >= 0)
        return matrix_rows, self._column_offsets[feature] + indexes[matrix_rows]

    def _is_one_hot(self, feature: int) -> bool:
        return feature in self.categories and not self.capabilities.accepts_categories

    def _encode_dense(self, columns: list[Column], rows: Array) -> Array:
        matrix = np.zeros((len(rows), len(self.source_features)), order="F")
        for feature, column in enumerate(columns):
            if self._is_one_hot(feature):
                matrix[self._encode_one_hot(feature, column, rows)] = 1
            else:
                matrix[:, self._column_offsets[feature]] = self._encode_single_column(feature, column, rows)
        return matrix

    def _encode_sparse(self, columns: list[Column], rows: Array) -> Any:
        from scipy.sparse import csr_matrix

        matrix_row_by_row = np.full(columns[0].length, -1)
        matrix_row_by_row[rows] = np.arange(len(rows))
        entries = []
        for feature, column in enumerate(columns):
            if self._is_one_hot(feature):
                matrix_rows, matrix_columns = self._encode_one_hot(feature, column, rows)
                entries.append((matrix_rows, matrix_columns, np.ones(len(matrix_rows))))
                continue
            if column.rows is None:
                matrix_rows, numbers = np.arange(len(rows)), self._encode_single_column(feature, column, rows)
                # XGBoost distinguishes stored zeros from absent entries, so drop zeros if training did.
                if self._training_columns[feature].rows is not None:
                    matrix_rows[numbers == 0] = -1
            else:
                assert column.numbers is not None
                matrix_rows, numbers = (
                    matrix_row_by_row[column.rows],
                    self._impute(feature, column, column.numbers),
                )
            entries.append((matrix_rows, np.full(len(matrix_rows), self._column_offsets[feature]), numbers))
        matrix_rows, matrix_columns, numbers = map(np.concatenate, zip(*entries, strict=True))
        is_stored = matrix_rows >= 0
        return csr_matrix(
            (numbers[is_stored], (matrix_rows[is_stored], matrix_columns[is_stored])),
            (len(rows), len(self.source_features)),
        )

    def encode(self, columns: list[Column], rows: Array) -> Any:
        return self._encode_sparse(columns, rows) if self.is_sparse else self._encode_dense(columns, rows)


class DataFrameEncoding:
    """A DataFrame of named float and categorical columns, with NaN for missing and unseen values."""

    def __init__(self, columns: list[Column], train_rows: Array) -> None:
        self.source_features = np.arange(len(columns))
        self.categories: dict[int, Array] = {}
        for feature, column in enumerate(columns):
            if column.values is not None:
                codes = find_categories(column, train_rows)
                self.categories[feature] = codes[[column.values[code] != MISSING_CATEGORY for code in codes]]

    def encode(self, columns: list[Column], rows: Array) -> Any:
        import pandas as pd

        values_by_name: dict[str, Any] = {}
        for feature, column in enumerate(columns):
            if column.values is None:
                values_by_name[column.name] = column.to_dense()[rows]
            else:
                names = pd.Index([column.values[code] for code in self.categories[feature]])
                indexes = find_category_indexes(column, rows, self.categories[feature])
                values_by_name[column.name] = pd.Categorical.from_codes(indexes.tolist(), names)
        return pd.DataFrame(values_by_name)
