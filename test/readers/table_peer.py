"""scikit-learn and mlxtend on a CSV file whose last two columns are `class` and `fold`.

Reads a list of jobs as JSON on standard input and prints their results as JSON.
"""
import json
import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler


def prepare_table(path, bundled=None):
    """Writes one of scikit-learn's tables to `path`, or reads the table at `path`, and adds a ten-fold `fold` column."""
    from sklearn import datasets

    if bundled:
        table = getattr(datasets, f"load_{bundled}")(as_frame=True).frame.rename(columns={"target": "class"})
    else:
        table = pd.read_csv(path)
    table["fold"] = 0
    for fold, (_, test) in enumerate(StratifiedKFold(10, shuffle=True, random_state=1).split(table, table["class"])):
        table.loc[test, "fold"] = fold
    table.to_csv(path, index=False)


def read_table(path):
    """Returns the one-hot encoded feature matrix, each feature's column indices, the classes and the folds."""
    table = pd.read_csv(path)
    blocks = [pd.get_dummies(table[[name]], dtype=float) for name in table.columns[:-2]]
    ends = np.cumsum([block.shape[1] for block in blocks])
    groups = [list(range(end - block.shape[1], end)) for block, end in zip(blocks, ends)]
    classes = np.unique(table["class"], return_inverse=True)[1]
    return np.hstack(blocks).astype(float), groups, classes, PredefinedSplit(table["fold"])


def create_knn_pipeline():
    """Manhattan distance on min-max scaled columns, like featfarm's k-NN without feature weights."""
    return make_pipeline(MinMaxScaler(), KNeighborsClassifier(5, p=1))


def select_features(path, learner, size, jobs):
    from mlxtend.feature_selection import SequentialFeatureSelector

    X, groups, y, folds = read_table(path)
    model = create_knn_pipeline() if learner == "knn" else make_pipeline(StandardScaler(), LogisticRegression())
    search = SequentialFeatureSelector(
        model, k_features=(1, size), floating=True, cv=list(folds.split()), n_jobs=jobs, feature_groups=groups
    )
    return search.fit(X, y).k_score_


def evaluate_folds(path, learner, scorings):
    """Fold scores per scoring, from a converged model that standardises numbers but not categories."""
    from sklearn.compose import make_column_transformer

    X, groups, y, folds = read_table(path)
    numeric_columns = [group[0] for group in groups if len(group) == 1]
    scaler = make_column_transformer((StandardScaler(), numeric_columns), remainder="passthrough")
    logistic = make_pipeline(scaler, LogisticRegression(solver="newton-cg", tol=1e-10))
    model = create_knn_pipeline() if learner == "knn" else logistic
    scores = cross_validate(model, X, y, cv=folds, scoring=scorings)
    return [scores[f"test_{scoring}"].tolist() for scoring in scorings]


if __name__ == "__main__":
    handlers = {"prepare": prepare_table, "select": select_features, "evaluate": evaluate_folds}
    json.dump([handlers[job.pop("do")](**job) for job in json.load(sys.stdin)], sys.stdout)
