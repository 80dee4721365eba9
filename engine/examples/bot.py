"""A whole bot for ``tilt2048 play -- python3 engine/examples/bot.py``. It keeps its tiles in a corner."""

import sys

PREFERENCES = ["down", "left", "right", "up"]

for line in sys.stdin:
    legal = line.split()[16:]
    print(min(legal, key=PREFERENCES.index), flush=True)
