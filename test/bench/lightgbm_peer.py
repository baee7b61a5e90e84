"""The Python side of lightgbm.ts: reads one JSON request from stdin and writes one JSON response to stdout."""

import gzip
import json
import sys
import time

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, train_test_split


def create_model():
    return LGBMClassifier(n_estimators=50, num_leaves=15, n_jobs=1, verbose=-1)


def read_table(path):
    table = pd.read_csv(path)
    return table, table.pop("y"), table.pop("fold")


def prepare_split(source, train, test):
    """Holds out a third of `source`, and writes `train` and `test` with integer-coded categories, as mlxtend requires."""
    if ".arff" in source:
        with gzip.open(source, "rt") as file:
            data_line = next(number for number, line in enumerate(file, 1) if line.lower().startswith("@data"))
        table = pd.read_csv(source, skiprows=data_line, header=None, comment="%", na_values="?")
    else:
        table = pd.read_csv(source)
    table.columns = [*(f"x{index}" for index in range(table.shape[1] - 1)), "y"]
    for name in [*table.select_dtypes(exclude="number"), "y"]:
        table[name] = table[name].astype("category").cat.codes
    table = table.dropna(axis=1, how="all").copy().assign(fold=0)
    train_table, test_table = train_test_split(table, test_size=1 / 3, stratify=table["y"], random_state=0)
    for fold, (_, rows) in enumerate(StratifiedKFold(5).split(train_table, train_table["y"])):
        train_table.iloc[rows, -1] = fold
    train_table.to_csv(train, index=False)
    test_table.to_csv(test, index=False)


def select_features(train, size, jobs):
    from mlxtend.feature_selection import SequentialFeatureSelector

    X, y, folds = read_table(train)
    options = {"floating": True, "scoring": "neg_brier_score", "cv": PredefinedSplit(folds), "n_jobs": jobs}
    return SequentialFeatureSelector(create_model(), size, **options).fit(X, y).k_feature_names_


def compute_held_out_aucs(train, test, subsets):
    (X, y, _), (X_test, y_test, _) = read_table(train), read_table(test)
    return [
        roc_auc_score(y_test, create_model().fit(X[subset], y).predict_proba(X_test[subset])[:, 1])
        for subset in subsets
    ]


def time_cross_validation(train, subsets):
    """Returns the wall-clock seconds that a sequential loop takes to cross-validate `subsets`."""
    X, y, folds = read_table(train)
    matrices, y, folds = [X[subset].to_numpy(float) for subset in subsets], y.to_numpy(), folds.to_numpy()
    start = time.perf_counter()
    for matrix in matrices:
        for test_mask in folds == np.unique(folds)[:, None]:
            model = create_model().fit(matrix[~test_mask], y[~test_mask])
            brier_score_loss(y[test_mask], model.predict_proba(matrix[test_mask])[:, 1])
    return time.perf_counter() - start


if __name__ == "__main__":
    request = json.load(sys.stdin)
    json.dump(globals()[request.pop("action")](**request), sys.stdout)
