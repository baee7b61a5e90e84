"""Estimators as a user would write them, shared by featfarm and the oracle."""

from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier


def make_estimator(kind):
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
        remainder=SimpleImputer(strategy="median"),
    )
    lightgbm_parameters = {"n_estimators": 8, "min_child_samples": 5, "min_data_per_group": 5, "verbose": -1}
    return {
        "lightgbm": LGBMClassifier(**lightgbm_parameters),
        "lightgbm-regressor": LGBMRegressor(**lightgbm_parameters),
        "xgboost": XGBClassifier(n_estimators=5, n_jobs=1),
        "histogram": HistGradientBoostingClassifier(max_iter=4),
        "forest": RandomForestClassifier(8, random_state=3),
        "unseeded-forest": RandomForestClassifier(4),
        "scaled": make_pipeline(StandardScaler(), LogisticRegression()),
        "encoding": make_pipeline(encoder, LogisticRegression()),
        "ridge": Ridge(),
        "svm": LinearSVC(),
        "neighbours": KNeighborsClassifier(),
    }[kind]
