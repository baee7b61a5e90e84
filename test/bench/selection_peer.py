"""Runs one job of quality.ts or answer.ts with scikit-learn."""
import gzip
import io
import json
import shlex
import sys

from itertools import takewhile

import numpy as np
import pandas as pd
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split


def read_table(path):
    if ".arff" not in path:
        return pd.read_csv(path, skipinitialspace=True, na_values="?")
    with gzip.open(path, "rt") as lines:
        header = list(takewhile(lambda line: not line.lower().startswith("@data"), lines))
        names = [shlex.split(line)[1] for line in header if line.lower().startswith("@attribute")]
        body = io.StringIO(lines.read())
    return pd.read_csv(body, names=names, comment="%", quotechar="'", skipinitialspace=True, na_values="?")


def encode_columns(X, train):
    """Returns `X` standardised on the rows `train` and one-hot encoded, and each output column's source column."""
    numbers = X.select_dtypes("number")
    standard_deviations = numbers.iloc[train].std(ddof=0).replace(0, 1)
    parts = [((numbers - numbers.iloc[train].mean()) / standard_deviations).fillna(0).to_numpy(float)]
    sources = list(numbers.columns)
    for name in X.columns.difference(numbers.columns, sort=False):
        parts.append(pd.get_dummies(X[name].fillna("?")).to_numpy(float))
        sources += [name] * parts[-1].shape[1]
    return np.hstack(parts), np.array(sources)


def select_by_rfecv(X, y):
    return RFECV(LogisticRegression(), step=0.05, cv=10, n_jobs=2).fit(X, y).support_


def select_by_lasso(X, y):
    """Fits one-vs-rest models, as liblinear does, and returns the mask of columns with a non-zero coefficient."""
    model = LogisticRegressionCV(Cs=np.logspace(-2, 1, 7), cv=5, l1_ratios=[1], solver="liblinear", scoring="neg_log_loss", tol=0.01, n_jobs=2)
    classes = np.unique(y)
    return np.any([model.fit(X, y == label).coef_[0] != 0 for label in classes[len(classes) == 2 :]], axis=0)


def create_splits(table):
    rows = np.arange(len(table))
    return [train_test_split(rows, test_size=1 / 3, stratify=table.iloc[:, -1], random_state=seed) for seed in range(3)]


def write_splits(job):
    """Writes the training rows of each split."""
    table = read_table(job["path"])
    for index, (train, _) in enumerate(create_splits(table)):
        table.iloc[train].to_csv(f"{job['prefix']}{index}.csv", index=False)


def evaluate_methods(job):
    """Per method, the mean number of columns and the mean held-out AUC of logistic regression on them."""
    table = read_table(job["path"])
    y = table.iloc[:, -1].astype(str).to_numpy()
    peers = {"rfecv": select_by_rfecv, "lasso": select_by_lasso} if job["peers"] else {}
    results = {}
    for (train, test), selected_features in zip(create_splits(table), job["selectedFeatures"]):
        X, sources = encode_columns(table.iloc[:, :-1], train)
        methods = {"all": sources, "featfarm": selected_features}
        methods |= {name: sources[select(X[train], y[train])] for name, select in peers.items()}
        for method, names in methods.items():
            column_mask = np.isin(sources, names if len(names) else sources[:1])
            model = LogisticRegression(max_iter=1000).fit(X[train][:, column_mask], y[train])
            probabilities = model.predict_proba(X[test][:, column_mask])
            scores = probabilities[:, 1] if probabilities.shape[1] == 2 else probabilities
            auc = roc_auc_score(y[test], scores, multi_class="ovr")
            results.setdefault(method, []).append([len(set(names)), auc])
    return {method: np.mean(rows, axis=0).tolist() for method, rows in results.items()}


def count_rfecv_features(job):
    table = read_table(job["path"])
    X, _ = encode_columns(table.iloc[:, :-1], np.arange(len(table)))
    return int(select_by_rfecv(X, table.iloc[:, -1].astype(str)).sum())


if __name__ == "__main__":
    request = json.load(sys.stdin)
    handlers = {"split": write_splits, "evaluate": evaluate_methods, "select": count_rfecv_features}
    print(json.dumps(handlers[request["job"]](request)))
