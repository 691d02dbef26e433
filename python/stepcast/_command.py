"""The `stepcast` command, which is a program inside this package."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parent / "bin/stepcast"
    # Python ignores these, and the program would inherit that.
    for each in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(each, signal.SIG_DFL)
    os.execv(program, [str(program), *sys.argv[1:]])
