"""Fits a scikit-learn-style estimator for a featfarm thread. Folds, metrics and searches stay in featfarm."""
