"""Generates large synthetic tables, and measures the CPU time that pandas or scikit-learn takes to read one."""

import json
import sys
import time

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

random = np.random.default_rng(1)


def write_long_table(stem: str) -> None:
    """Writes values rounded to six decimals as CSV and Parquet, with pyarrow's default options."""
    row_count = 1_000_000
    columns = {f"x{index}": random.normal(size=row_count).round(6) for index in range(100)}
    table = pa.table({**columns, "y": random.integers(0, 2, row_count)})
    csv.write_csv(table, f"{stem}.csv")
    parquet.write_table(table, f"{stem}.parquet")


def write_sparse_table(path: str) -> None:
    size = 100_000
    x = sparse.random(size, size, density=0.001, format="csr", rng=random)
    x.data = (x.data + 0.1).round(3)
    dump_svmlight_file(x, random.integers(0, 2, size), path)


def time_read(path: str) -> float:
    start = time.process_time()
    (load_svmlight_file if path.endswith(".libsvm") else pd.read_csv)(path)
    return time.process_time() - start


job, path = json.load(sys.stdin)
print(json.dumps({"long": write_long_table, "sparse": write_sparse_table, "read": time_read}[job](path)))
