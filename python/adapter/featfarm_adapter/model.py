"""One fit of an estimator, its predictions and its importances."""

import copy
import random
from typing import Any

import numpy as np

from .encoding import Array, Column, DataFrameEncoding, Encoding, find_categories, find_category_indexes
from .estimators import SEED, Prototype, UsageError, is_instance_by_name, list_steps


def get_class_sort_key(label: object) -> tuple[int, float, str]:
    """Orders classes as scikit-learn would after reading the file: numbers by value, others as text."""
    text = str(label)
    try:
        return 0, float({"false": "0", "true": "1"}.get(text.lower(), text)), ""
    except ValueError:
        return 1, 0.0, text


def compute_softmax(margins: Array) -> Array:
    """Converts decision function values to uncalibrated probabilities with the same ranking."""
    if margins.ndim == 1:
        margins = np.column_stack([np.zeros_like(margins), margins])
    exponentials: Array = np.exp(margins - margins.max(axis=1, keepdims=True))
    probabilities: Array = exponentials / exponentials.sum(axis=1, keepdims=True)
    return probabilities


def compute_standard_deviations(matrix: Any) -> Array:
    """One per column of a dense or sparse `matrix`."""
    if not hasattr(matrix, "tocsr"):
        deviations: Array = np.nanstd(np.asarray(matrix, dtype=float), axis=0)
        return deviations
    mean_squares, means = (np.asarray(part.mean(axis=0)).ravel() for part in (matrix.power(2), matrix))
    deviations = np.sqrt(np.maximum(mean_squares - means**2, 0))
    return deviations


class Model:
    """A fitted estimator. The training classes are encoded as 0, 1, 2 and so on, which XGBoost requires."""

    def __init__(
        self,
        prototype: Prototype,
        columns: list[Column],
        target: Column,
        train_rows: Array,
        weights: Array | None,
    ) -> None:
        self.prototype, self._columns, self._train_rows = prototype, columns, train_rows
        self.estimator = copy.deepcopy(prototype.estimator)
        capabilities = prototype.capabilities
        self.encoding = (
            DataFrameEncoding(columns, train_rows)
            if capabilities.needs_dataframe
            else Encoding(columns, train_rows, capabilities)
        )
        arguments = self._declare_categories()
        if weights is not None:
            if prototype.weight_argument is None:
                raise UsageError(
                    f"{prototype.name} does not accept sample_weight, so it cannot use row weights"
                )
            arguments[prototype.weight_argument] = weights[train_rows]
        y = self._encode_target(target)
        random.seed(SEED)
        np.random.seed(SEED)
        self.estimator.fit(self.encoding.encode(columns, train_rows), y, **arguments)

    def _declare_categories(self) -> dict[str, Any]:
        """Marks the categorical columns on the estimator, or returns the `fit` arguments that do."""
        categorical = self.encoding.categories
        if not categorical or not (
            self.prototype.capabilities.accepts_categories or self.prototype.capabilities.needs_dataframe
        ):
            return {}
        if is_instance_by_name(self.estimator, "XGBModel"):
            self.estimator.enable_categorical = True
            self.estimator.feature_types = [
                "c" if index in categorical else "q" for index in range(len(self._columns))
            ]
        elif is_instance_by_name(self.estimator, "BaseHistGradientBoosting"):
            self.estimator.categorical_features = list(categorical)
        elif is_instance_by_name(self.estimator, "LGBMModel"):
            return {"categorical_feature": list(categorical)}
        return {}

    def _encode_target(self, target: Column) -> Array:
        name, labels = self.prototype.name, target.values
        if self.prototype.estimator_type == ("classifier" if labels is None else "regressor"):
            target_kind, other_task = (
                ("numbers", "classification") if labels is None else ("classes", "regression")
            )
            raise UsageError(
                f"{name} is a {self.prototype.estimator_type}, but {target.name} contains {target_kind}. "
                f"Use another estimator, or give --task {other_task}."
            )
        self.classes: Array | None = None
        if labels is None:
            return target.to_dense()[self._train_rows]
        self.classes = np.array(
            sorted(
                find_categories(target, self._train_rows), key=lambda code: get_class_sort_key(labels[code])
            )
        )
        for path, weights_by_label in self.prototype.class_weights.items():
            weights = {get_class_sort_key(label): weight for label, weight in weights_by_label.items()}
            if not weights.keys() <= set(map(get_class_sort_key, labels)):
                raise UsageError(f"{path} names a class that is not in {target.name}: {weights_by_label}")
            weights_by_index = {
                index: weights.get(get_class_sort_key(labels[code]), 1)
                for index, code in enumerate(self.classes)
            }
            self.estimator.set_params(**{path: weights_by_index})
        return find_category_indexes(target, self._train_rows, self.classes)

    def _call_method(self, method: str, matrix: Any, *allowed_shapes: tuple[int, ...]) -> Array:
        output = getattr(self.estimator, method)(matrix)
        try:
            numbers = np.asarray(output, dtype=float)
        except (TypeError, ValueError):
            raise UsageError(f"{self.prototype.name}.{method} must return an array of numbers") from None
        if numbers.shape not in allowed_shapes:
            raise UsageError(
                f"{self.prototype.name}.{method} returned shape {numbers.shape}, expected {allowed_shapes[0]}"
            )
        if not np.isfinite(numbers).all():
            raise UsageError(f"{self.prototype.name}.{method} returned NaN or infinity")
        return numbers

    def _predict_probabilities(self, matrix: Any, row_count: int, class_count: int) -> Array | None:
        if class_count == 1:
            return None
        if hasattr(self.estimator, "predict_proba"):
            return self._call_method("predict_proba", matrix, (row_count, class_count))
        if hasattr(self.estimator, "decision_function"):
            return compute_softmax(
                self._call_method(
                    "decision_function",
                    matrix,
                    (row_count,) if class_count == 2 else (row_count, class_count),
                )
            )
        return None

    def predict(self, columns: list[Column], rows: Array, class_count: int) -> dict[str, Array]:
        """Returns numbers or class codes and, if `class_count` is not 0, a probability per class code."""
        matrix, row_count, classes = self.encoding.encode(columns, rows), len(rows), self.classes
        if classes is None:
            return {"numbers": self._call_method("predict", matrix, (row_count,), (row_count, 1))}
        probabilities = self._predict_probabilities(matrix, row_count, len(classes)) if class_count else None
        # These predict the argmax of the probabilities, so a second pass over their trees is unnecessary.
        if probabilities is not None and type(self.estimator).predict.__qualname__ in (
            "LGBMClassifier.predict",
            "XGBClassifier.predict",
            "ForestClassifier.predict",
        ):
            class_indexes = probabilities.argmax(axis=1)
        else:
            predicted = self._call_method("predict", matrix, (row_count,), (row_count, 1)).ravel()
            class_indexes = predicted.astype(np.intp)
            if (
                (class_indexes != predicted).any()
                or class_indexes.min() < 0
                or class_indexes.max() >= len(classes)
            ):
                raise UsageError(f"{self.prototype.name}.predict returned values that are not classes in y")
        if not class_count:
            return {"labels": classes[class_indexes]}
        probabilities_by_code = np.zeros((row_count, class_count))
        if probabilities is None:
            probabilities_by_code[np.arange(row_count), classes[class_indexes]] = 1
        else:
            probabilities_by_code[:, classes] = probabilities
        return {"labels": classes[class_indexes], "probabilities": probabilities_by_code}

    def _compute_column_importances(self) -> Array | None:
        *transformers, final_step = list_steps(self.estimator)
        if is_instance_by_name(final_step, "LGBMModel"):
            return np.asarray(final_step.booster_.feature_importance("gain"))
        if is_instance_by_name(final_step, "XGBModel") and final_step.booster != "gblinear":
            booster = final_step.get_booster()
            gains = booster.get_score(importance_type="total_gain")
            names = booster.feature_names or [f"f{index}" for index in range(booster.num_features())]
            return np.array([gains.get(name, 0.0) for name in names])
        if hasattr(final_step, "feature_importances_"):
            return np.asarray(final_step.feature_importances_)
        if not hasattr(final_step, "coef_"):
            self.prototype.has_importances = False
            return None
        if self.prototype.capabilities.needs_dataframe and self.encoding.categories:
            return None
        matrix = self.encoding.encode(self._columns, self._train_rows)
        for transformer in transformers:
            matrix = transformer.transform(matrix)
        coefficients = np.atleast_2d(
            final_step.coef_.toarray() if hasattr(final_step.coef_, "toarray") else final_step.coef_
        )
        if coefficients.shape[1] != matrix.shape[1]:
            return None
        # The variance that a column adds to the prediction, which does not depend on its unit.
        variances: Array = ((coefficients * compute_standard_deviations(matrix)) ** 2).sum(axis=0)
        return variances

    def compute_importances(self) -> Array | None:
        """One per feature, from gains, `feature_importances_` or `coef_`. None if the estimator has none."""
        column_importances = self._compute_column_importances()
        if column_importances is None or column_importances.shape != self.encoding.source_features.shape:
            return None
        return np.bincount(
            self.encoding.source_features, np.nan_to_num(column_importances), len(self._columns)
        )
