"""A small 2048 engine that passes ``tilt2048 grade -- python3 engine/examples/engine.py``.

It reads one script from stdin and prints the final board, under the lenient rules of docs/command-line.md.
A board is a list of 16 tiles, row by row, with 0 for an empty cell.
"""

import sys

SIDE = 4
CELLS = SIDE * SIDE
ROWS = [range(first, first + SIDE) for first in range(0, CELLS, SIDE)]
COLUMNS = [range(first, CELLS, SIDE) for first in range(SIDE)]

# For each direction, the cells of each line, starting at the edge that the tiles slide toward.
LINES = {
    "w": COLUMNS,
    "a": ROWS,
    "s": [column[::-1] for column in COLUMNS],
    "d": [row[::-1] for row in ROWS],
}


def slide_line(line: list[int]) -> list[int]:
    """Packs a line against its start and merges equal neighbours. No tile merges twice."""
    waiting = [tile for tile in line if tile]
    packed = []
    while waiting:
        tile = waiting.pop(0)
        if waiting and waiting[0] == tile:
            tile += waiting.pop(0)
        packed.append(tile)
    return packed + [0] * (SIDE - len(packed))


def slide(board: list[int], direction: str) -> None:
    """Slides all four lines of the board in one direction."""
    for cells in LINES[direction]:
        slid = slide_line([board[cell] for cell in cells])
        for cell, tile in zip(cells, slid, strict=True):
            board[cell] = tile


def spawn(board: list[int], first_choice: int, tile: int) -> None:
    """Puts a tile on the first free cell from `first_choice` on, wrapping round. A full board gets none."""
    for offset in range(CELLS):
        cell = (first_choice + offset) % CELLS
        if not board[cell]:
            board[cell] = tile
            return


def main() -> None:
    words = sys.stdin.read().split()
    board = [int(word) for word in words[:CELLS]]
    for start in range(CELLS, len(words), 3):
        direction, cell, tile = words[start : start + 3]
        slide(board, direction)
        # A script numbers its cells from 1.
        spawn(board, int(cell) - 1, int(tile))
    print(*board)


if __name__ == "__main__":
    main()
