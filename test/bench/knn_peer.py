"""scikit-learn's cross-validated accuracy of one nearest neighbour on a CSV file, read into a sparse matrix."""
import json
import sys

import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

job = json.load(sys.stdin)
table = pd.read_csv(job["path"])
X, y = csr_matrix(table.iloc[:, :-1].to_numpy(dtype=float)), table.iloc[:, -1]
model = KNeighborsClassifier(1, metric=job["metric"])
if job["metric"] == "manhattan":
    model = make_pipeline(MaxAbsScaler(), model)
json.dump(cross_val_score(model, X, y, cv=StratifiedKFold(10, shuffle=True, random_state=1)).mean(), sys.stdout)
