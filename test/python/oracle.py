"""Reference fold scores from pandas and scikit-learn alone. The fold column defines the splits."""

import json
import sys

import pandas as pd
from estimators import make_estimator
from sklearn import metrics
from sklearn.pipeline import Pipeline


def encode_features(train, test, encoding):
    categorical_names = [name for name in train if name.startswith("c")]
    train, test = train.copy(), test.copy()
    for name in categorical_names:
        if encoding != "frame":
            train[name], test[name] = train[name].fillna("?"), test[name].fillna("?")
        training_categories = sorted(train[name].dropna().unique())
        for frame in (train, test):
            frame[name] = pd.Categorical(
                frame[name].where(frame[name].isin(training_categories)), training_categories
            )
    if encoding in ("frame", "native"):
        return train, test
    if encoding == "imputed":
        means = train.mean(numeric_only=True)
        train, test = train.fillna(means), test.fillna(means)
    return [
        pd.concat([pd.get_dummies(frame[[name]], dtype=float) for name in frame], axis=1)
        for frame in (train, test)
    ]


def compute_fold_scores(path, kind, encoding, metric, weighted=False, settings=None):
    table = pd.read_csv(path)
    folds, weights = table.pop("fold"), table.pop("weight")
    classes, amounts = table.pop("class"), table.pop("amount")
    y = amounts if metric == "rmse" else classes.astype("category").cat.codes
    for fold in sorted(folds.unique()):
        is_test = folds == fold
        train, test = encode_features(table[~is_test], table[is_test], encoding)
        model = make_estimator(kind).set_params(**(settings or {}))
        if kind == "xgboost":
            model.set_params(enable_categorical=True)
        weight_argument = (
            f"{model.steps[-1][0]}__sample_weight" if isinstance(model, Pipeline) else "sample_weight"
        )
        model.fit(train, y[~is_test], **({weight_argument: weights[~is_test]} if weighted else {}))
        score_function, method_name = {
            "rmse": (metrics.root_mean_squared_error, "predict"),
            "accuracy": (metrics.accuracy_score, "predict"),
            "log-loss": (metrics.log_loss, "predict_proba"),
        }[metric]
        yield score_function(
            y[is_test],
            getattr(model, method_name)(test),
            sample_weight=weights[is_test] if weighted else None,
        )


json.dump([list(compute_fold_scores(**case)) for case in json.load(sys.stdin)], sys.stdout)
