"""The entry point for a `python:` learner: `start.py fingerprint|serve MODULE_OR_FILE NAME`."""

import gc
import os
import subprocess
import sys


def exit_with_parent() -> None:
    """Starts a watchdog that kills this process group when stdin closes.

    The watchdog is a shell, because a Python thread cannot run while a fit holds the GIL.
    """
    if os.getpgrp() != os.getpid():
        os.setpgid(0, 0)
    subprocess.Popen(
        ["/bin/sh", "-c", "read _; kill -s KILL 0"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    # An estimator that reads stdin gets EOF instead of blocking.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)


def main(command: str, source: str, name: str) -> None:
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("featfarm needs Python 3.10 or later")
    exit_with_parent()
    # Until the estimator is loaded: garbage collection would take a fifth of that time, and free nothing.
    gc.disable()
    from featfarm_adapter.channel import Channel
    from featfarm_adapter.fingerprint import create_fingerprint_reply

    channel = Channel()
    directory = os.path.dirname(source) if source.endswith(".py") else os.getcwd()
    # As `python FILE` and `python -m MODULE` do.
    sys.path[0] = directory
    reply = create_fingerprint_reply(source)
    channel.send(reply)
    if command == "serve" and "error" not in reply:
        from featfarm_adapter.server import Server

        Server(source, name).serve(channel)


if __name__ == "__main__":
    main(*sys.argv[1:])
