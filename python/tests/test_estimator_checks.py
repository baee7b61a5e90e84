"""scikit-learn's own checks. Each fit starts the command, so by default only a few of them run."""

import os

import pytest
from sklearn.utils.estimator_checks import estimator_checks_generator

from featfarm import FeatureSelector

DEFAULT_CHECKS = {
    "check_fit_idempotent",
    "check_dtype_object",
    "check_fit2d_1sample",
    "check_requires_y_none",
    "check_transformers_unfitted",
}
CHECKS = [
    pytest.param(estimator, check, id=name)
    for estimator, check in estimator_checks_generator(FeatureSelector(n_jobs=1))
    if (name := getattr(check, "func", check).__name__) in DEFAULT_CHECKS
    or os.environ.get("FEATFARM_ALL_CHECKS") == "1"
]


@pytest.mark.filterwarnings("ignore::featfarm.FeatfarmWarning")
@pytest.mark.parametrize(("estimator", "check"), CHECKS)
def test_passes_estimator_check(estimator, check):
    check(estimator)
