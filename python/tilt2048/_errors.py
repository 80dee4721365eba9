"""What a bad game raises, and what a skipped one warns."""

import sys
import warnings


class ReplayError(ValueError):
    """A malformed or illegal game.

    ``kind`` is as in the command line's JSON. ``game`` and ``move`` count from 1. In an array of
    boards, ``line`` is the board's index plus one. What is not known is ``None``.
    """

    def __init__(
        self,
        message: str,
        kind: str,
        file: str,
        game: int,
        move: int | None,
        line: int | None,
        column: int | None,
    ) -> None:
        super().__init__(message, kind, file, game, move, line, column)
        self.message = message
        self.kind = kind
        self.file = file
        self.game = game
        self.move = move
        self.line = line
        self.column = column

    def __str__(self) -> str:
        name = self.file if self.file.isprintable() else repr(self.file)
        place = "" if self.line is None else f":{self.line}:{self.column}"
        move = "" if self.move is None else f", move {self.move}"
        return f"{name}{place}: game {self.game}{move}: {self.message}"


class ReplayWarning(UserWarning):
    """Something in a source was skipped or looks wrong."""


def warn(message: str) -> None:
    """Warns from the line that called into the package."""
    level = 1
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level = level + 1
        frame = frame.f_back
    warnings.warn(message, ReplayWarning, stacklevel=level)
