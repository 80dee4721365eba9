"""``python -m tilt2048`` is the ``tilt2048`` command."""

import sys

from _tilt2048_command import main

if __name__ == "__main__":
    sys.exit(main())
