"""Runs one job of regression.ts or maxent-shapes.ts with scikit-learn or mlxtend."""
import gzip
import json
import sys
import time

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def prepare_table(job):
    """Writes a CSV whose last columns are y and fold."""
    random = np.random.default_rng(1)
    if "arff" in job:
        with gzip.open(job["arff"], "rt") as lines:
            next(line for line in lines if line.lower().startswith("@data"))
            table = pd.read_csv(lines, header=None, comment="%")
    elif "csv" in job:
        table = pd.read_csv(job["csv"])
    else:
        X = random.normal(size=(job["rows"], job["columns"])) + random.normal(size=(job["rows"], 1)) / 2
        y = X @ (random.normal(size=job["columns"]) * 0.9 ** np.arange(job["columns"])) + random.normal(size=len(X))
        table = pd.DataFrame(np.column_stack([X, y]).round(3))
    table.columns = [*(f"x{index}" for index in range(table.shape[1] - 1)), "y"]
    table.assign(fold=random.permutation(len(table)) % 10).to_csv(job["path"], index=False)


def read_table(job):
    table = pd.read_csv(job["path"])
    return table.iloc[:, :-2].to_numpy(float), table["y"].to_numpy(), PredefinedSplit(table["fold"])


def select_features(job):
    """The columns are scaled once, not in each fit, which favours the peer."""
    from mlxtend.feature_selection import SequentialFeatureSelector

    X, y, folds = read_table(job)
    options = {"floating": True, "scoring": "r2", "cv": list(folds.split()), "n_jobs": job["jobs"]}
    return SequentialFeatureSelector(Ridge(), job["size"], **options).fit(StandardScaler().fit_transform(X), y).k_score_


def cross_validate(job):
    X, y, folds = read_table(job)
    model = make_pipeline(StandardScaler(with_mean=False), LogisticRegression(max_iter=1000))
    return cross_val_score(model, sparse.csr_matrix(X), y, cv=folds, scoring="accuracy", n_jobs=job["jobs"]).mean()


def time_fit(job):
    """Returns the CPU time of a single-threaded fit, excluding the encoding, and its objective value."""
    from threadpoolctl import threadpool_limits

    train, columns = job["train"], job["columns"]
    numbers = np.array([column["numbers"] for column in columns if "numbers" in column]).T
    codes = np.array([column["codes"] for column in columns if "codes" in column]).T
    X, y = StandardScaler().fit_transform(numbers[train]), np.array(job["target"]["codes"])[train]
    if codes.size:
        X = sparse.hstack([X, OneHotEncoder().fit_transform(codes[train])]).tocsr()
    with threadpool_limits(1):
        start = time.process_time()
        for _ in range(job["repeats"]):
            model = LogisticRegression(max_iter=1000).fit(X, y)
        seconds = (time.process_time() - start) / job["repeats"]
    true_class_probabilities = model.predict_proba(X)[np.arange(len(y)), np.searchsorted(model.classes_, y)]
    return {"seconds": seconds, "objective": (model.coef_**2).sum() / 2 - np.log(true_class_probabilities).sum()}


job = json.load(sys.stdin)
handlers = {"prepare": prepare_table, "select": select_features, "evaluate": cross_validate, "fit": time_fit}
json.dump(handlers[job["do"]](job), sys.stdout)
