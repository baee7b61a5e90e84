import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, ShuffleSplit, TimeSeriesSplit, cross_val_score

from featfarm import FeatfarmWarning, FeatureSelector, InputError

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 6))
NUMERIC_TARGET = 2 * X[:, 1] - X[:, 4] + RNG.normal(size=200) / 10
CLASS_TARGET = np.where(NUMERIC_TARGET > 0, "high", "low")


def create_selector(estimator=None, **parameters):
    return FeatureSelector(estimator, **{"cv": 3, "max_features": 2, "n_jobs": 1, **parameters})


def start_python(script, **environment):
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1]), **environment}
    return subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=environment)


def test_lightgbm_on_a_frame_scores_as_in_scikit_learn():
    frame = pd.DataFrame(X, columns=["a", "b  or c", "y", "d", "e", "f"])
    frame["e"] = pd.Categorical(np.array(["red", "green", "blue"])[np.digitize(X[:, 4], [-0.5, 0.5])])
    frame.loc[::9, "b  or c"] = np.nan
    model, cv = LGBMClassifier(n_estimators=10, verbose=-1, n_jobs=1), KFold(3, shuffle=True, random_state=0)
    fitted = create_selector(model, scoring="neg_log_loss", cv=cv).fit(frame, CLASS_TARGET)

    assert list(fitted.get_feature_names_out()) == ["b  or c", "e"]
    selected = fitted.transform(frame)
    expected = -cross_val_score(model, selected, CLASS_TARGET, cv=cv, scoring="neg_log_loss")
    assert fitted.result_["foldScores"] == pytest.approx(expected)
    results = fitted.results_.set_index(["kind", "size"])
    assert results.loc[("selection", 2), "score"] == fitted.score_
    assert set(results.loc[("elimination", 2), "features"]) == {"b or c", "e"}
    assert list(fitted.importances_["feature"]) == ["b or c", "e"]
    assert list(Path("cache/featfarm").iterdir()) == []


def test_regression_on_a_sparse_matrix_with_weights_and_groups():
    weights = np.where(np.arange(200) < 150, 1.0, 1e-6)
    corrupted_target = np.where(weights < 1, 100 * X[:, 0], NUMERIC_TARGET)
    fitted = create_selector(scoring="r2").fit(
        sparse.csr_array(X), corrupted_target, weights, np.arange(200) % 20
    )
    assert list(fitted.get_support(indices=True)) == [1, 4]
    assert fitted.transform(sparse.csr_array(X)).shape == (200, 2)


def test_groups_are_not_split_across_folds():
    with pytest.raises(InputError, match="3 folds from 2 groups") as exc_info:
        create_selector().fit(X, CLASS_TARGET, groups=np.arange(200) % 2)
    assert exc_info.value.code == "bad-input"


def test_time_series_split():
    fitted = create_selector(Ridge(), cv=TimeSeriesSplit(3), scoring="r2").fit(X, NUMERIC_TARGET)
    expected = cross_val_score(Ridge(), fitted.transform(X), NUMERIC_TARGET, cv=TimeSeriesSplit(3))
    assert fitted.result_["foldScores"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"cv": ShuffleSplit(2)}, "test every row once"), ({"scoring": len}, "name of a metric")],
)
def test_rejects_unsupported_parameters(parameters, message):
    with pytest.raises(ValueError, match=message):
        create_selector(**parameters).fit(X, CLASS_TARGET)


def test_forwards_options_and_warnings():
    frame = pd.DataFrame(X).rename(columns=str).assign(key=[f"row {row}" for row in range(200)])
    with pytest.warns(FeatfarmWarning, match="key"):
        fitted = create_selector("knn", options={"fixed": ["0"], "set": {"k": 3}}, progress=True).fit(
            frame, CLASS_TARGET
        )
    assert list(fitted.get_support(indices=True)) == [0, 1]
    assert fitted.result_["settings"]["k"] == 3


def test_a_worker_started_by_the_printed_command_computes_the_fit(capsys):
    remote_selector = create_selector(
        Ridge(), n_jobs=0, listen="127.0.0.1:0", join_file="join", store="persistent.db"
    )
    with ThreadPoolExecutor() as pool:
        future = pool.submit(remote_selector.fit, X, NUMERIC_TARGET)
        while not Path("join").exists() and not future.done():
            time.sleep(0.02)
        command = capsys.readouterr().err.removeprefix("Start workers with: ")
        subprocess.run([*shlex.split(command), "--threads=1"], check=True)
    assert list(future.result().get_support(indices=True)) == [1, 4]
    assert Path("persistent.db").exists()


NOTEBOOK_SCRIPT = """
import json, os, signal, time
import numpy as np
from featfarm import FeatureSelector
from featfarm._estimator import PickledEstimator

# A shell's background jobs inherit an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)

class ShrinkageRegressor:
    tags = {"a", "b", "c", "d"}

    def fit(self, X, y):
        if X.shape[1] == 2 and "HANG" in os.environ:
            open("hanging", "w").close()
            time.sleep(60)
        self.weights = np.linalg.lstsq(X, y)[0] * SHRINKAGE
        return self

    def predict(self, X):
        return X @ self.weights

SHRINKAGE = 0.9
X = np.random.default_rng(0).normal(size=(60, 3))
try:
    selector = FeatureSelector(ShrinkageRegressor(), cv=2, search="sfs", n_jobs=1)
    result = selector.fit(X, X[:, 0] + X[:, 2]).result_
except KeyboardInterrupt:
    raise SystemExit(130)
original_digest = PickledEstimator(ShrinkageRegressor()).digest
SHRINKAGE = 0.8
print(json.dumps([result, original_digest != PickledEstimator(ShrinkageRegressor()).digest]))
"""


def test_interrupted_fit_resumes_in_another_process_and_code_edit_changes_digest():
    with start_python(NOTEBOOK_SCRIPT, HANG="1", PYTHONHASHSEED="1") as interrupted_process:
        while not Path("hanging").exists() and interrupted_process.poll() is None:
            time.sleep(0.02)
        interrupted_process.send_signal(signal.SIGINT)
    assert interrupted_process.returncode == 130
    result, has_digest_changed = json.loads(
        start_python(NOTEBOOK_SCRIPT, PYTHONHASHSEED="2").communicate()[0]
    )
    assert result["features"] == ["x0", "x2"]
    assert result["evaluations"]["cached"] >= 3
    assert has_digest_changed


PIPELINE_SCRIPT = """
import featfarm, json
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

X, y = make_classification(200, 8, n_redundant=0, n_clusters_per_class=1, class_sep=2, random_state=0)
pipeline = make_pipeline(featfarm.FeatureSelector(LogisticRegression(), cv=2, n_jobs=1), LogisticRegression())
print(json.dumps([featfarm.__file__, min(cross_val_score(pipeline, X, y, cv=2, error_score="raise"))]))
"""


def test_works_in_a_pipeline_when_installed_elsewhere(tmp_path):
    source = shutil.copytree(Path(__file__).parents[1], "source", ignore=shutil.ignore_patterns(".*"))
    flags = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *flags, f"./{source}"], check=True)
    file, accuracy = json.loads(start_python(PIPELINE_SCRIPT, PYTHONPATH="site").communicate()[0])
    assert Path(file).with_name("py.typed").samefile(tmp_path / "site/featfarm/py.typed")
    assert accuracy > 0.9
