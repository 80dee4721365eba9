// The game, as the engine worked it out. Position 0 is the start, and position N follows move N.
// A logged board that does not follow from the last good one is a position too, the very last.
import { byId, thousands } from "./text.js";

export const DIRECTIONS = { a: "left", w: "up", d: "right", s: "down" };

function runningSums(numbers) {
  const sums = new Float64Array(numbers.length + 1);
  numbers.forEach((number, index) => (sums[index + 1] = sums[index] + (number ?? 0)));
  return sums;
}

export const game = JSON.parse(byId("data").textContent);
export const cellCount = game.rows * game.cols;
export const lastMove = game.rewards.length;
export const forgery = game.verdict.forgery;
export const lastPosition = forgery ? lastMove + 1 : lastMove;
const exponents = atob(game.boards) + String.fromCharCode(...(forgery?.logged ?? []));
export const scores = runningSums(game.rewards);
export const times = game.millis && runningSums(game.millis);
// The clock starts with the first move, so that move needs no time.
export const firstUntimed = game.millis?.indexOf(null, 1) ?? -1;
export const mistakes = game.moments.filter(({ kind }) => kind === "mistake");
export const escapes = game.moments.filter(({ kind }) => kind === "escape");
export const isBad = game.verdict.is_bad;

export const exponentAt = (move, cell) => exponents.charCodeAt(move * cellCount + cell);
export const sentence = ({ at, judgement }) => `Move ${thousands(at + 1)}: ${judgement}.`;
export const along = (move) => `${(100 * Math.min(move, lastMove)) / (lastMove || 1)}%`;

export function freeCells(move) {
  let free = 0;
  for (let cell = 0; cell < cellCount; cell++) free += exponentAt(move, cell) === 0;
  return free;
}
