"""The scikit-learn transformer. It delegates the search to one `featfarm select` command."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import TimeSeriesSplit
from sklearn.utils import check_array, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ._command import Json, format_flags, run_command
from ._estimator import PickledEstimator
from ._store import open_temporary_store
from ._table import (
    Arrays,
    compute_fold_indexes,
    convert_matrix,
    encode_frame,
    has_categories,
    normalize_column_names,
)

# scikit-learn's scorer names that differ from featfarm's by more than an underscore.
METRIC_ALIASES = {
    "f1_macro": "macro-f1",
    "f1_micro": "accuracy",
    "matthews_corrcoef": "mcc",
    "neg_brier_score": "brier",
    "neg_log_loss": "log-loss",
    "neg_mean_absolute_error": "mae",
    "neg_mean_squared_error": "rmse",
    "neg_root_mean_squared_error": "rmse",
    "recall_macro": "balanced-accuracy",
    "roc_auc_ovr": "roc-auc",
}
REGRESSION_METRICS = {"rmse", "mae", "r2"}
# scikit-learn computes these with pos_label=1, even if the classes are 1 and 2.
POSITIVE_LABEL_METRICS = {"f1", "precision", "recall", "average_precision"}


class FeatureSelector(SelectorMixin, BaseEstimator):
    """Selects the features with which an estimator cross-validates best.

    Parameters
    ----------
    estimator : estimator, str or None
        A scikit-learn-style estimator or pipeline, or a name that `--learner` takes. By default featfarm's
        built-in logistic or ridge regression, which is far faster.
    scoring : str or None
        scikit-learn's or featfarm's name of a metric. By default the Brier score, or RMSE for regression.
    cv : int, splitter or iterable of splits
        The number of folds. A splitter must test each row once, or be a TimeSeriesSplit without
        gap, test_size or max_train_size.
    max_features : int or None
        The maximum number of features to select.
    search : str or None
        The search algorithm, as for `--search`; by default the guided search.
    max_time : float or None
        The time limit in seconds, after which the best subset so far is selected.
    random_state : int, RandomState or None
        Seeds the fold assignment. None uses a fixed seed.
    n_jobs : int or None
        The number of local cores to use; by default all. With 0, only workers compute.
    store : path or None
        The database that caches every score, for later fits and for `featfarm report`. By default a
        temporary one, deleted when the fit finishes. Either way, calling `fit` again resumes an
        interrupted fit.
    ssh : list of str or None
        Hosts to start workers on. They must share the working directory.
    listen, join_file : str, path or None
        The address on which to accept workers, and the join file to write for them.
    options : dict or None
        Any other flags of `featfarm select`, such as `{"fixed": ["age"], "holdout": 0.2}`.
    progress : bool or None
        Whether to show a progress bar; by default in a terminal or a notebook.

    Attributes
    ----------
    support_ : ndarray of bool
        Per feature, whether it is selected.
    score_ : float
        The cross-validated score, which is optimistic because the search optimized it. A loss is positive.
    results_ : DataFrame
        Scores by size. In rows of kind "elimination", each fold selected its features without its test
        rows, so the scores are not optimistic. Rows of kind "selection" are the best cross-validated subset
        of each size.
    importances_ : DataFrame
        Per selected feature, how much worse the score is without it, with a 95% confidence interval.
    result_ : dict
        The output of `featfarm select --json`.
    """

    def __init__(
        self,
        estimator: object = None,
        *,
        scoring: str | None = None,
        cv: object = 10,
        max_features: int | None = None,
        search: str | None = None,
        max_time: float | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        store: str | os.PathLike[str] | None = None,
        ssh: Sequence[str] | None = None,
        listen: str | None = None,
        join_file: str | os.PathLike[str] | None = None,
        options: Mapping[str, object] | None = None,
        progress: bool | None = None,
    ) -> None:
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.max_features = max_features
        self.search = search
        self.max_time = max_time
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.store = store
        self.ssh = ssh
        self.listen = listen
        self.join_file = join_file
        self.options = options
        self.progress = progress

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> "FeatureSelector":
        """X is an array, a sparse matrix or a DataFrame. The rows of a group in `groups` share a fold."""
        arrays = self._build_arrays(X, y, sample_weight)
        options = {**self._build_search_options(arrays["y"]), **self._build_fold_options(arrays, X, groups)}
        self.result_: Json = self._run_selection(arrays, {**options, **(self.options or {})})
        self.support_: NDArray[np.bool_] = np.isin(arrays["columns"], self.result_["features"])
        self.score_: float = self.result_["score"]
        return self

    def transform(self, X: Any) -> Any:
        """Returns the selected columns. A DataFrame with categories stays one, to preserve its dtypes."""
        if not has_categories(X):
            return super().transform(X)
        support = self.get_support()
        return validate_data(self, X, reset=False, skip_check_array=True).iloc[:, support]

    @property
    def results_(self) -> pd.DataFrame:
        check_is_fitted(self)
        order = self.result_.get("elimination", {}).get("order", [])
        steps = [step for step in self.result_["steps"] if step["action"] == "eliminate"]
        entries = [("elimination", step["size"], step, order[: step["size"]]) for step in steps]
        entries += [
            ("selection", len(best["features"]), best, best["features"])
            for best in self.result_["bestPerSize"]
        ]
        rows = [
            (kind, size, scored["score"], scored["standardError"], tuple(names))
            for kind, size, scored, names in entries
        ]
        return pd.DataFrame(rows, columns=["kind", "size", "score", "standard_error", "features"])

    @property
    def importances_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return pd.DataFrame(self.result_.get("importance", []), columns=["feature", "loss", "low", "high"])

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _build_arrays(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None) -> Arrays:
        arrays: Arrays = {}
        if has_categories(X):
            matrix, arrays = encode_frame(X)
            X = pd.DataFrame(matrix, columns=X.columns, copy=False)
        matrix, target = validate_data(
            self,
            X,
            y,
            accept_sparse=["csc", "csr"],
            dtype=[np.float64, np.float32],
            ensure_all_finite="allow-nan",
            ensure_min_samples=2,
        )
        target = np.array(target.tolist()) if target.dtype == object else target
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(matrix.shape[1])])
        arrays |= convert_matrix(matrix)
        arrays["columns"] = np.array(normalize_column_names(names))
        arrays["y"] = target.astype(float) if target.dtype.kind == "f" else target
        if target.dtype.kind not in "iuf":
            arrays["y"] = target.astype(str)
        if sample_weight is not None:
            weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
            if weights.shape != target.shape:
                raise ValueError(f"sample_weight has shape {weights.shape}, but y has shape {target.shape}")
            if not weights.any():
                raise ValueError("sample_weight must contain at least one non-zero weight")
            arrays["weight"] = weights
        return arrays

    def _build_search_options(self, y: NDArray[Any]) -> dict[str, object]:
        if not isinstance(self.scoring, str | None):
            raise ValueError(f"scoring must be the name of a metric, such as 'roc_auc', not {self.scoring!r}")
        metric = self.scoring and METRIC_ALIASES.get(self.scoring, self.scoring)
        task = metric and ("regression" if metric in REGRESSION_METRICS else "classification")
        if isinstance(self.estimator, BaseEstimator):
            task = "classification" if is_classifier(self.estimator) else task
            task = "regression" if is_regressor(self.estimator) else task
        classes = np.unique(y).tolist() if metric in POSITIVE_LABEL_METRICS else []
        seed = self.random_state
        return {
            "task": task,
            "metric": metric,
            "positive": 1 if len(classes) == 2 and 1 in classes else None,
            "max_features": self.max_features,
            "search": self.search,
            "max_time": self.max_time,
            "seed": seed if isinstance(seed, Integral | None) else check_random_state(seed).randint(2**31),
        }

    def _build_fold_options(self, arrays: Arrays, X: Any, groups: ArrayLike | None) -> dict[str, object]:
        """Also adds the `group`, `time` or `fold` array to `arrays`, if `cv` and `groups` need one."""
        cv: Any = 5 if self.cv is None else self.cv
        y = arrays["y"]
        check_consistent_length(y, groups)
        if isinstance(cv, Integral):
            if groups is not None:
                arrays["group"] = pd.factorize(np.asarray(groups).ravel(), use_na_sentinel=False)[0]
            return {"folds": cv}
        if isinstance(cv, TimeSeriesSplit) and not (cv.gap or cv.test_size or cv.max_train_size):
            arrays["time"] = np.arange(len(y))
            return {"folds": cv.n_splits}
        arrays["fold"] = compute_fold_indexes(cv, X, y, groups)
        return {}

    def _build_learner_options(
        self, pickled: PickledEstimator | None, directory: Path, stack: ExitStack
    ) -> Json:
        if pickled is None:
            return {"learner": self.estimator, "python": sys.executable}
        # Workers on other machines must be able to read the estimator's files.
        if self.join_file:
            directory = Path(f"{self.join_file}.estimator")
        elif self.ssh:
            directory = Path(stack.enter_context(TemporaryDirectory(prefix="featfarm-", dir=".")))
        options = {"learner": pickled.write_learner(directory), "python": sys.executable}
        if self.join_file:
            command = shlex.join(["featfarm", "worker", *format_flags({"join": self.join_file, **options})])
            print(f"Start workers with: {command}", file=sys.stderr, flush=True)
        return options

    def _run_selection(self, arrays: Arrays, options: dict[str, object]) -> Json:
        pickled = None if isinstance(self.estimator, str | None) else PickledEstimator(self.estimator)
        job_count = self.n_jobs
        with ExitStack() as stack:
            temp_directory = Path(stack.enter_context(TemporaryDirectory(prefix="featfarm-")))
            np.savez(temp_directory / "table.npz", **arrays)  # type: ignore[arg-type]
            fit_hash = joblib.hash(
                [arrays, format_flags(options), pickled.digest if pickled else self.estimator]
            )
            execution_options = {
                **self._build_learner_options(pickled, temp_directory, stack),
                "db": self.store or stack.enter_context(open_temporary_store(fit_hash, temp_directory)),
                "threads": joblib.effective_n_jobs(job_count) if job_count and job_count < 0 else job_count,
                "ssh": self.ssh,
                "listen": self.listen,
                "join_file": self.join_file,
            }
            return run_command(
                [
                    "select",
                    str(temp_directory / "table.npz"),
                    *format_flags({**execution_options, **options}),
                ],
                self.progress,
            )
