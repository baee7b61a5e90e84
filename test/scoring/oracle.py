"""Scores predictions with seqeval and scikit-learn."""
import json
import sys

import numpy as np
from seqeval.metrics import classification_report
from sklearn import metrics


def score_entities(gold, predicted):
    report = classification_report(gold, predicted, output_dict=True, zero_division=0)
    return {name: [row["precision"], row["recall"], row["f1-score"]] for name, row in report.items()}


def score_regression(actual, predicted, weights):
    scorers = {"rmse": metrics.root_mean_squared_error, "mae": metrics.mean_absolute_error, "r2": metrics.r2_score}
    return {name: scorer(actual, predicted, sample_weight=weights) for name, scorer in scorers.items()}


def score_classes(gold, predicted, names, probabilities, weights=None):
    probabilities = np.reshape(probabilities, (-1, len(names)))
    is_binary = len(names) == 2
    class_scores = probabilities[:, 1] if is_binary else probabilities
    one_hot = np.equal.outer(gold, names)

    def apply_scorer(scorer, *arrays, **options):
        return scorer(*arrays, sample_weight=weights, **options)

    scores = {
        "accuracy": apply_scorer(metrics.accuracy_score, gold, predicted),
        "macro-f1": apply_scorer(metrics.f1_score, gold, predicted, average="macro"),
        "balanced-accuracy": apply_scorer(metrics.balanced_accuracy_score, gold, predicted),
        "mcc": apply_scorer(metrics.matthews_corrcoef, gold, predicted),
        "log-loss": apply_scorer(metrics.log_loss, gold, probabilities, labels=names),
        "brier": apply_scorer(metrics.brier_score_loss, gold, class_scores, pos_label=names[1], labels=names),
        "roc-auc": apply_scorer(metrics.roc_auc_score, gold, class_scores, multi_class="ovr"),
        "average-precision": apply_scorer(metrics.average_precision_score, one_hot[:, 1] if is_binary else one_hot, class_scores),
    }
    if is_binary:
        scores["precision"] = apply_scorer(metrics.precision_score, gold, predicted, pos_label=names[1])
        scores["recall"] = apply_scorer(metrics.recall_score, gold, predicted, pos_label=names[1])
        scores["f1"] = apply_scorer(metrics.f1_score, gold, predicted, pos_label=names[1])
        scores["f0.5"] = apply_scorer(metrics.fbeta_score, gold, predicted, beta=0.5, pos_label=names[1])
    return scores


def score_case(case):
    return (score_classes if "names" in case else score_regression if "actual" in case else score_entities)(**case)


print(json.dumps([score_case(case) for case in json.load(sys.stdin)]))
