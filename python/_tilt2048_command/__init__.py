"""Starts the ``tilt2048`` command.

It stands outside the package so that it is imported first, which tells the package to leave out NumPy.
"""

import os
import signal
import sys


def main() -> int:
    """Makes this process like that of a Rust program, runs the command, and returns its exit status."""
    from tilt2048._native import run_command

    # Python leaves SIGINT alone if it was ignored at the start, as it is in a background job.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    # A closed stdout must not give its number to a record's file, which would then get the output too.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(descriptor)
    arguments = sys.argv[1:]
    return run_command(arguments, len(sys.orig_argv) - len(arguments))
