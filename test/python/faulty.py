"""An estimator that needs only NumPy, and injects the fault that `fault` names."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np


class Faulty:
    def __init__(self, fault=None, **extra_arguments):
        self.fault, self.extra_arguments = fault, extra_arguments

    def fit(self, X, y):
        if self.fault == "raise":
            raise ValueError("too few leaves")
        if self.fault == "import":
            import absent_package  # noqa: F401
        if self.fault == "print":
            print("from Python")
            os.write(1, b"from C\n")
        if self.fault == "show":
            print(type(X).__name__, os.environ["OMP_NUM_THREADS"], self.extra_arguments)
        if self.fault == "crash" or (self.fault == "crash once" and not Path("crashed").exists()):
            Path("crashed").touch()
            print("fatal error", file=sys.stderr)
            os.abort()
        if self.fault == "hang":
            child = subprocess.Popen(["sleep", "600"])
            with open("pids", "a") as pid_file:
                print(os.getpid(), child.pid, file=pid_file)
            # Catastrophic backtracking, which holds the GIL.
            re.match("(a+)+b", "a" * 100)
        return self

    def predict(self, X):
        return {"shape": np.zeros((3, 2)), "labels": np.full(len(X), 0.5)}.get(self.fault, np.zeros(len(X)))
