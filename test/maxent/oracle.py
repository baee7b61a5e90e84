"""Fits scikit-learn's logistic regression or ridge to convergence on each problem, as the tests' oracle."""
import json
import sys

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits


def build_design_matrix(columns, train, weights):
    """Standardised numeric columns, with missing values imputed by the weighted mean, then one-hot symbolic columns."""
    numbers = np.array([column["numbers"] for column in columns if "numbers" in column], dtype=float).T
    codes = np.array([column["codes"] for column in columns if "codes" in column]).T
    blocks = []
    if numbers.size:
        means = StandardScaler().fit(numbers[train], sample_weight=weights).mean_
        numbers = np.where(np.isnan(numbers), np.nan_to_num(means), numbers)
        blocks.append(sparse.csr_matrix(StandardScaler().fit(numbers[train], sample_weight=weights).transform(numbers)))
    if codes.size:
        blocks.append(OneHotEncoder(handle_unknown="ignore").fit(codes[train]).transform(codes))
    return sparse.hstack(blocks).tocsr()


def solve_problem(problem):
    train, test, target = problem["train"], problem["test"], problem["target"]
    weights = np.array(problem["weights"])[train] if "weights" in problem else np.ones(len(train))
    X = build_design_matrix(problem["columns"], train, weights)
    if "numbers" in target:
        y = np.array(target["numbers"])
        return Ridge(problem["alpha"]).fit(X[train].toarray(), y[train], weights).predict(X[test].toarray()).tolist()
    y, C = np.array(target["codes"]), problem["C"]
    X = X.toarray() if X.nnz > X.shape[0] * X.shape[1] / 4 else X
    model = LogisticRegression(C=C, solver="newton-cg", tol=1e-10, max_iter=1000).fit(X[train], y[train], weights)
    class_indices = np.searchsorted(model.classes_, y[train])
    label_probabilities = model.predict_proba(X[train])[np.arange(len(train)), class_indices]
    probabilities = np.zeros((len(test), target["size"]))
    probabilities[:, model.classes_] = model.predict_proba(X[test])
    return {
        "objective": (model.coef_**2).sum() / 2 - C * weights @ np.log(label_probabilities),
        "labels": model.predict(X[test]).tolist(),
        "probabilities": probabilities.ravel().tolist(),
    }


with threadpool_limits(1):
    json.dump([solve_problem(problem) for problem in json.load(sys.stdin)], sys.stdout)
