"""The `lesto` command: hands the process over to the program that the package carries."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that
    os.environ["LESTO_PYTHON"] = sys.executable  # with which it downloads models
    os.execv(Path(__file__).parent / "bin/lesto", ["lesto", *sys.argv[1:]])


if __name__ == "__main__":
    main()
