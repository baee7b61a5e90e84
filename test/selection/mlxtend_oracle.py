"""Runs mlxtend's sequential selector on tables of synthetic scores, and prints its subset of each size."""
import json
import sys

import numpy as np
from mlxtend.feature_selection import SequentialFeatureSelector
from sklearn.base import BaseEstimator


class NoOpEstimator(BaseEstimator):
    def fit(self, X, y):
        return self


def select_subsets(scores, feature_count, forward, floating, fixed):
    # Column j holds 2^j, so a row's sum is the bitmask of the subset.
    X = np.tile(2 ** np.arange(feature_count), (2, 1))
    selector = SequentialFeatureSelector(
        NoOpEstimator(),
        k_features=feature_count if forward else max(1, len(fixed)),
        forward=forward,
        floating=floating,
        fixed_features=tuple(fixed) or None,
        cv=0,
        scoring=lambda _, X, y: scores[int(X[0].sum())],
    ).fit(X, np.zeros(2))
    return {size: [int(j) for j in subset["feature_idx"]] for size, subset in selector.subsets_.items()}


print(json.dumps([select_subsets(**case) for case in json.load(sys.stdin)]))
