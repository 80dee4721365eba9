"""2048 games as NumPy arrays.

A board is ``uint8[rows, cols]`` of exponents: 0 for an empty cell, 1 for a 2, 2 for a 4.
An action is 0 for up, 1 for right, 2 for down and 3 for left.
"""

import sys

from ._native import VERSION

__version__ = VERSION

__all__ = [
    "Player",
    "ReplayError",
    "ReplayWarning",
    "Source",
    "StuckPolicyError",
    "Trainer",
    "analyse",
    "audit",
    "evaluate",
    "iter_transitions",
    "legal_actions",
    "mask_classes",
    "mistakes",
    "replay",
    "slide",
    "spawns",
    "stats",
    "symmetries",
    "transitions",
]

# While `python -m` imports a package, `argv[0]` is only "-m", and the module's name is in the original line.
_is_run_as_module = sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)] in (__name__, f"-m{__name__}")

# The command needs none of the rest, and NumPy would take longer to import than most commands take to run.
if not _is_run_as_module and "_tilt2048_command" not in sys.modules:
    from importlib.util import find_spec

    from ._analysis import analyse, mistakes
    from ._boards import legal_actions, mask_classes, slide, spawns, symmetries
    from ._errors import ReplayError, ReplayWarning
    from ._evaluate import StuckPolicyError, evaluate
    from ._player import Player
    from ._reading import iter_transitions, replay, transitions
    from ._review import audit, stats
    from ._sources import Source
    from ._trainer import Trainer

    if find_spec("gymnasium"):
        try:
            # This registers the environment.
            from . import gym as gym
        except ImportError:
            # An old Gymnasium must not cost the rest. `import tilt2048.gym` says what is wrong.
            pass
