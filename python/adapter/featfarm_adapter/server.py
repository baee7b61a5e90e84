"""Handles the requests that worker/learners/python/learner.ts sends from a compute thread."""

import gc
import sys
import traceback
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from .channel import Channel, Message
from .encoding import Column
from .estimators import Prototype, UsageError, load_factory
from .model import Model

MAX_TRACEBACK_FRAMES = 3
MAX_MESSAGE_LENGTH = 300


def create_error_reply(error: BaseException) -> Message:
    """Formats `error` and its last frames, innermost first, because a long message is truncated."""
    if isinstance(error, UsageError):
        return {"error": str(error)}
    lines = [f"{type(error).__name__}: {error}".strip()[:MAX_MESSAGE_LENGTH]]
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).parent != Path(__file__).parent and not frame.filename.startswith("<frozen")
    ]
    for frame in reversed(frames[-MAX_TRACEBACK_FRAMES:]):
        file = frame.filename.rpartition("-packages/")[2]
        lines.append(f'  File "{file}", line {frame.lineno}, in {frame.name}: {frame.line}')
    is_machine_error = isinstance(error, (ImportError, MemoryError, OSError)) or "bad_alloc" in str(error)
    return {"error": "\n".join(lines), "isMachineError": is_machine_error}


class Server:
    def __init__(self, source: str, name: str) -> None:
        # The datasets and splits that the thread has sent, by the keys that it assigned.
        self._cache: dict[int, dict[Any, Any]] = {}
        self._model: Model | None = None
        self._get_prototype = lru_cache(64)(self._create_prototype)
        self._factory: Any = None
        self._load_error_reply: Message | None = None
        try:
            self._factory = load_factory(source, name)
        except (Exception, SystemExit) as error:
            self._load_error_reply = create_error_reply(error)
        # Exclude the imported packages' objects from later garbage collections.
        gc.freeze()
        gc.enable()

    def _create_prototype(self, *settings: tuple[str, str]) -> Prototype:
        return Prototype(self._factory, dict(settings))

    def _update_cache(self, request: Message) -> None:
        for key in request.get("evictedKeys", []):
            del self._cache[key]
        for key, fields in request.get("newEntries", []):
            self._cache[key] = (
                {**fields, "target": Column(**fields["target"])} if "target" in fields else fields
            )
        for key, column_index, fields in request.get("newColumns", []):
            self._cache[key][column_index] = Column(**fields)

    def _fit(self, request: Message) -> Message:
        """Fits on the split's training rows, and predicts its test rows if there are any."""
        prototype = self._get_prototype(*map(tuple, request["settings"]))
        if request["withImportances"] and not prototype.has_importances:
            return {}
        dataset, split = self._cache[request["datasetKey"]], self._cache[request["splitKey"]]
        columns = [dataset[column_index] for column_index in request["features"]]
        model = Model(prototype, columns, split["target"], split["train"], split.get("weights"))
        if len(split["test"]) == 0:
            self._model = model
            return {}
        prediction = model.predict(columns, split["test"], request["classCount"])
        return {
            "arrays": {
                **prediction,
                "importances": model.compute_importances() if request["withImportances"] else None,
            }
        }

    def _predict(self, request: Message) -> Message:
        assert self._model
        columns = [Column(**fields) for fields in request["predictColumns"]]
        return {"arrays": self._model.predict(columns, np.arange(columns[0].length), request["classCount"])}

    def serve(self, channel: Channel) -> None:
        while True:
            request = channel.receive()
            self._update_cache(request)
            try:
                reply = self._load_error_reply or (
                    self._predict(request) if "predictColumns" in request else self._fit(request)
                )
            except (Exception, SystemExit) as error:
                reply = create_error_reply(error)
            sys.stdout.flush()
            channel.send(reply)
