"""KNeighborsRegressor's predictions for each table's test rows under each entry of `settings`, as one list."""
import json
import sys

import numpy as np
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

request = json.load(sys.stdin)
train_row_count = request["trainRowCount"]
predictions = []
for columns in request["tables"]:
    X, y = np.array(columns[:-1]).T, np.array(columns[-1])
    for settings in request["settings"]:
        scaler = "passthrough" if settings.get("metric") == "cosine" else MinMaxScaler()
        model = make_pipeline(scaler, KNeighborsRegressor(**settings)).fit(X[:train_row_count], y[:train_row_count])
        predictions += model.predict(X[train_row_count:]).tolist()
json.dump(predictions, sys.stdout)
