"""What many games say about their player: how well they were played, and whether honestly."""

from typing import Any

import numpy as np

from . import _native
from ._reading import Columns
from ._sources import Source, opened

_FINDING_COLUMNS = ["kind", "file", "game", "message", "other_file", "other_game", "moves", "pairs"]


def stats(source: Source, strict: bool = True, *, finished: bool = False) -> dict[str, Any]:
    """Sums up the games of a source, in a dict with the keys of the command ``tilt2048 stats --json``.

    ``mean_score_low`` and ``mean_score_high`` bound the 95% confidence interval of ``mean_score``.
    ``reached`` maps each tile to the number of games that made it, and ``ended`` to the number in which it
    was the largest. A figure that needs more games than there are is ``None``.

    A bad game gives a `ReplayWarning`, and counts only in ``games`` and ``failed``. With ``finished``, the
    games that are not over are left out.
    """
    return _native.stats(opened(source), bool(strict), bool(finished))


def audit(source: Source, *, four_chance: float = 0.1) -> Columns:
    """Looks for signs that legal games were not honestly played, as the command ``tilt2048 audit`` does.

    Returns a row for each finding. The columns are ``kind``, ``file``, ``game`` (``None`` if the finding is
    about a whole file) and ``message``. Where two games begin alike, ``other_file`` and ``other_game`` name
    the earlier one and ``moves`` counts their common steps; otherwise these are ``None``. For games that
    begin alike in two files, ``pairs`` lists each ``(game, other_game, moves)``.

    ``four_chance`` is the expected chance that a spawn is a 4. A bad game is left out with a `ReplayWarning`.
    """
    findings = _native.audit(opened(source), four_chance)
    for row in findings:
        row |= {f"other_{name}": value for name, value in row.get("other", {}).items()}
        row["pairs"] = [tuple(pair.values()) for pair in row.get("pairs", [])]
    return {name: np.fromiter((row.get(name) for row in findings), object) for name in _FINDING_COLUMNS}
