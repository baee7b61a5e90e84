"""A learner that starts quickly, and that a test can block by creating a file."""

import os
import time

import numpy as np


class NearestCentroid:
    def fit(self, X, y):
        while os.path.exists(f"block-at-{X.shape[1]}-columns"):
            time.sleep(0.05)
        self.classes_ = np.unique(y)
        self.centres_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict(self, X):
        distances = ((X[:, None, :] - self.centres_) ** 2).sum(axis=2)
        return self.classes_[distances.argmin(axis=1)]
