"""The protocol with the compute thread. worker/learners/python/process.ts implements the other side."""

import json
import os
import struct
from typing import Any

Message = dict[str, Any]

# Separate from stdout, to which the estimator may print.
CHANNEL_FD = 3


class Channel:
    """A request is a length, a JSON header, and the bytes of each `$array` in the header, in order."""

    def __init__(self) -> None:
        os.set_inheritable(CHANNEL_FD, False)
        self._input = os.fdopen(CHANNEL_FD, "rb")
        self._output = os.fdopen(CHANNEL_FD, "wb", closefd=False)

    def _read_bytes(self, byte_count: int) -> bytes:
        contents = self._input.read(byte_count)
        if len(contents) < byte_count:
            os._exit(0)
        return contents

    def _decode_array(self, fields: Message) -> object:
        if "$array" not in fields:
            return fields
        import numpy as np

        return np.frombuffer(self._read_bytes(fields["byteLength"]), fields["$array"])

    def receive(self) -> Message:
        (json_length,) = struct.unpack("=I", self._read_bytes(4))
        request: Message = json.loads(self._read_bytes(json_length), object_hook=self._decode_array)
        return request

    def send(self, reply: Message) -> None:
        """Writes two lengths, a JSON header with the size of each of `arrays`, and their float64 values."""
        arrays = {name: array for name, array in reply.get("arrays", {}).items() if array is not None}
        header = json.dumps(
            {**reply, "arrays": {name: array.size for name, array in arrays.items()}}
        ).encode()
        body = b"".join(array.astype("float64").tobytes() for array in arrays.values())
        self._output.write(struct.pack("=II", len(header), len(body)) + header + body)
        self._output.flush()
