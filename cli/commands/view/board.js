// A board and its tiles.
import { game } from "./game.js";
import { element, tile } from "./text.js";

/** Returns its cells. */
export function drawBoard(board) {
  const sizes = { rows: game.rows, cols: game.cols, side: Math.max(game.rows, game.cols) };
  for (const [name, size] of Object.entries(sizes)) board.parentElement.style.setProperty(`--${name}`, size);
  const withRole = (role, parent) => {
    const child = element("div", parent);
    child.setAttribute("role", role);
    return child;
  };
  const rows = Array.from({ length: game.rows }, () => withRole("row", board));
  return rows.flatMap((row) => Array.from({ length: game.cols }, () => withRole("cell", row)));
}

export function drawTile(cell, exponent) {
  cell.dataset.exponent = exponent;
  cell.textContent = exponent > 0 ? tile(exponent) : "";
  cell.style.setProperty("--digits", Math.max(cell.textContent.length, 1));
}
