"""Saves tables as pandas, SciPy and scikit-learn do, and reads back what featfarm wrote."""

import json
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file


def save_typed_tables(directory: Path) -> None:
    frame = pd.DataFrame(
        {
            "real": [1.5, None, -2.0, 0.0],
            "integer": pd.array([1, 2, None, 2**40], dtype="Int64"),
            "money": [Decimal("0.30"), Decimal("1.10"), None, Decimal("2.00")],
            "zip": ["01234", "7", None, "7"],
            "zone": pd.Categorical([3, 1, 3, 1]),
            "flag": [True, False, True, None],
            "when": pd.to_datetime(["2024-03-01 08:00", "2024-01-01 00:00", None, "2024-01-01 00:00"]),
            "list": [[1], [], [2, 3], None],
            "kind": pd.Categorical(["a", "b", "a", "b"]),
        },
        index=[9, 4, 7, 5],
    )
    for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
        version = "2.0" if codec in ("gzip", "zstd") else "1.0"
        frame.to_parquet(directory / codec, compression=codec, row_group_size=3, data_page_version=version)


def save_numeric_tables(directory: Path) -> None:
    rng = np.random.default_rng(1)
    x = rng.integers(1, 99, (60, 5)) / 4 * (rng.random((60, 5)) < [0.1, 0.9, 0.2, 0.5, 1])
    y = np.arange(60) % 2
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y)
    frame.to_csv(directory / "csv", index=False)
    frame.to_parquet(directory / "parquet")
    frame.to_json(directory / "jsonl", orient="records", lines=True)
    frame.to_json(directory / "json", orient="records", indent=1)
    dump_svmlight_file(x, y, str(directory / "zero-based"), comment="synthetic")
    dump_svmlight_file(x, y, str(directory / "one-based"), zero_based=False)
    np.savez(directory / "rows.npz", X=x, y=y)
    np.savez_compressed(directory / "columns.npz", X=np.asfortranarray(x, dtype="f4"), y=y.astype(str))
    np.savez(directory / "roles.npz", X=x, y=y, weight=y + 1, group=np.arange(60) // 2, columns=[*"abcd", "y"])
    np.savez(directory / "coded.npz", X=[[1, 5], [0, 6], [np.nan, 7]], y=[0, 1, 0], categories_0=["red", "blå"])
    np.savez(directory / "objects.npz", X=x, y=y.astype(object))
    for layout in ["csr", "csc"]:
        path = directory / f"{layout}.npz"
        sparse.save_npz(path, sparse.csr_matrix(x).asformat(layout))
        np.savez(path, **dict(np.load(path)), y=y)


def read_outputs(directory: Path) -> dict[str, Any]:
    frame = pd.read_parquet(directory / "out.parquet")
    x, y = load_svmlight_file(str(directory / "out.libsvm"))
    return {
        "types": [dtype.kind for dtype in frame.dtypes],
        "first": json.loads(frame.to_json(orient="values", date_format="iso", date_unit="s"))[0],
        "x": np.nan_to_num(x.toarray(), nan=-1).tolist(),
        "y": y.tolist(),
    }


job, directory = json.load(sys.stdin)
handlers = {"typed": save_typed_tables, "numeric": save_numeric_tables, "read": read_outputs}
print(json.dumps(handlers[job](Path(directory))))
