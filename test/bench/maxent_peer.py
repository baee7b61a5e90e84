"""Fits scikit-learn's logistic regression to the symbolic columns that maxent.ts wrote to a directory."""
import json
import sys
import time

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder

job = json.load(sys.stdin)


def read_array(name):
    return np.fromfile(f"{job['directory']}/{name}", dtype=np.uint32)


y, train, test = read_array("labels"), read_array("train"), read_array("test")
cells = read_array("cells").reshape(-1, len(y)).T
encoder = OneHotEncoder(handle_unknown="ignore")
X_train, X_test = encoder.fit_transform(cells[train]), encoder.transform(cells[test])

# The one-hot encoding is not timed: a search would do it once per column.
start_time = time.process_time()
model = LogisticRegression(**job["options"], max_iter=1000, random_state=0).fit(X_train, y[train])
labels = model.predict(X_test)
seconds = time.process_time() - start_time

label_probabilities = model.predict_proba(X_train)[np.arange(len(train)), np.searchsorted(model.classes_, y[train])]
objective = (model.coef_**2).sum() / 2 - model.C * np.log(label_probabilities).sum()
json.dump({"seconds": seconds, "objective": objective, "labels": labels.tolist()}, sys.stdout)
