"""Runs the `featfarm` command, and reads its events and its result."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from tqdm.auto import tqdm

Json = dict[str, Any]

JSON_VERSION = 1
BAD_INPUT_STATUS = 2


class FeatfarmError(RuntimeError):
    """A failure of the command. `code` is one of its error codes."""

    def __init__(self, message: str, code: str = "failure") -> None:
        super().__init__(message)
        self.code = code


class InputError(FeatfarmError, ValueError):
    """The command rejected the data or an option."""


class FeatfarmWarning(UserWarning):
    """A problem with the data or the run that may make the result unreliable."""


def format_flags(options: Mapping[str, object]) -> list[str]:
    """Formats `{"min_gain": 0.01, "race": True, "fixed": ["a", "b"]}` as flags. Omits None and False."""
    flags = []
    for name, value in options.items():
        flag = "--" + re.sub("[A-Z]", r"-\g<0>", name).lower().replace("_", "-").lstrip("-")
        if value is True:
            flags.append(flag)
        elif isinstance(value, Mapping):
            flags.append(f"{flag}={json.dumps(value)}")
        elif isinstance(value, Iterable) and not isinstance(value, str):
            flags.append(f"{flag}=" + ",".join(str(item).replace(",", "\\,") for item in value))
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return flags


def _show_event(event: Json, bar: Any) -> None:
    event_type = event["type"]
    if event_type == "tick":
        bar.total, bar.n = event["fitsTotal"], event["fitsDone"]
        bar.set_postfix_str(f"{event['threads']} threads" if event["workers"] else "waiting for a worker")
    elif event_type == "step" and "score" in (step := event["step"]):
        size = step.get("size", len(step["features"]))
        bar.set_description_str(f"step {event['number']}: {step['score']:.4f} with {size} features")
    elif event_type == "log" and event["level"] != "info":
        fields = "".join(f" {name}={value}" for name, value in event["fields"].items())
        bar.write(event["message"] + fields, sys.stderr)


def _follow_events(lines: Iterable[str], progress: bool | None) -> str:
    """Shows the events in a progress bar, and returns the last non-event lines, such as a crash report."""
    other_lines = []
    bar_format = "{desc} {bar} {n}/{total} fits [{elapsed}{postfix}]"
    with tqdm(
        total=1, disable=None if progress is None else not progress, leave=False, bar_format=bar_format
    ) as bar:
        for line in lines:
            if line.startswith('{"version":'):
                _show_event(json.loads(line), bar)
            else:
                other_lines.append(line)
    return "".join(other_lines[-20:]).strip()


def run_command(arguments: list[str], progress: bool | None) -> Json:
    """Returns the command's JSON result. On an interrupt, waits for it to save its run and exit."""
    executable = shutil.which("featfarm")
    if executable is None:
        raise FeatfarmError(
            "The featfarm command is not on the PATH. Install it with npm; it needs Node.js 26 or later.",
            "missing-command",
        )
    # The adapter must resolve the estimator's imports with this process's sys.path.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            [executable, *arguments, "--json", "--events"],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env=environment,
            # Otherwise Ctrl-C would send it a second SIGINT, which makes it exit without saving.
            start_new_session=True,
        ) as process:
            assert process.stderr
            try:
                stderr_tail = _follow_events(process.stderr, progress)
            except BaseException:
                process.send_signal(signal.SIGINT)
                process.communicate()
                raise
        output.seek(0)
        stdout = output.read()
    if not stdout:
        raise FeatfarmError(f"featfarm exited with status {process.returncode}. {stderr_tail}")
    result: Json = json.loads(stdout)
    if result.get("version") != JSON_VERSION:
        raise FeatfarmError(
            f"{executable} and this package have incompatible versions. Upgrade the older one."
        )
    if "error" in result:
        error_class = InputError if process.returncode == BAD_INPUT_STATUS else FeatfarmError
        raise error_class(result["error"]["message"], result["error"]["code"])
    messages = [warning["message"] for warning in result["warnings"]]
    if failures := result["failures"]["first"]:
        messages.append(
            f"{result['failures']['count']} candidates failed. The first error: {failures[0]['error']}"
        )
    for message in messages:
        warnings.warn(message, FeatfarmWarning, stacklevel=4)
    return result
