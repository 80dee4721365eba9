// The board that is shown, with its figures and its caption.
// A mistake in move N is reviewed on position N - 1, the board that it was played on, under its own number N.
import { drawBoard, drawTile } from "./board.js";
import { DIRECTIONS, exponentAt, firstUntimed, game, lastMove, mistakes, scores, times } from "./game.js";
import { byId, clock, element, thousands, tile } from "./text.js";

const CLOCKWISE = ["up", "right", "down", "left"];

/** Returns the box of each direction's value. */
function drawAdvice() {
  if (!game.analysis) return [];
  byId("advice").hidden = false;
  byId("measure").textContent = `By ${game.analysis.title}`;
  if (mistakes.length === 0) {
    Object.assign(byId("no-mistake"), { hidden: false, textContent: `By ${game.analysis.title}, ${game.analysis.no_mistake}.` });
    byId("no-mistake").parentElement.hidden = false;
  }
  return CLOCKWISE.map((direction) => {
    const box = element("div", byId("values"));
    element("dt", box, direction);
    element("dd", box);
    return box;
  });
}

export const cells = drawBoard(byId("board"));
const valueBoxes = drawAdvice();

export let shown = 0;
// The mistake that is under review on that position, if any.
export let reviewed = null;

export const mistakeCaption = ({ at, judgement }) => `Move ${thousands(at + 1)}: ${judgement}.`;

function caption(move) {
  if (move === 0) return "The start";
  const [reward, spawn] = [game.rewards[move - 1], game.spawns[move - 1]];
  const parts = [`Slid ${DIRECTIONS[game.directions[move - 1]]}${reward > 0 ? `, +${thousands(reward)}` : ""}`];
  if (spawn > 0) {
    const [row, column] = [Math.ceil(spawn / game.cols), ((spawn - 1) % game.cols) + 1];
    parts.push(`${tile(exponentAt(move, spawn - 1))} in row ${row}, column ${column}`);
  }
  return parts.join(" · ");
}

function showValues() {
  const { figures, best } = game.analysis;
  valueBoxes.forEach((box, index) => {
    const figure = figures[shown].split("|")[index];
    box.lastElementChild.textContent = figure;
    box.style.setProperty("--digits", figure.length);
    box.classList.toggle("best", ((best[shown] >> index) & 1) === 1);
    box.classList.toggle("played", DIRECTIONS[game.directions[shown]] === CLOCKWISE[index]);
  });
}

function showArrow(id, direction) {
  if (direction) byId(id).dataset.direction = direction;
  else delete byId(id).dataset.direction;
}

export function showPosition(move, mistake = null) {
  shown = Math.max(0, Math.min(lastMove, move));
  reviewed = mistake;
  const isFault = shown === lastMove && game.verdict.word !== "legal";
  cells.forEach((cell, index) => {
    drawTile(cell, exponentAt(shown, index));
    cell.classList.toggle("new", !isFault && !reviewed && game.spawns[shown - 1] === index + 1);
    cell.classList.toggle("taken", isFault && game.verdict.cell === index + 1);
  });
  showArrow("arrow", reviewed?.played ?? (isFault ? game.verdict.direction : DIRECTIONS[game.directions[shown - 1]]));
  showArrow("better", reviewed?.best);
  if (game.analysis) showValues();

  byId("player").classList.toggle("fault", isFault);
  byId("player").classList.toggle("mistake", reviewed !== null);
  byId("caption").textContent = reviewed ? mistakeCaption(reviewed) : isFault ? game.verdict.detail : caption(shown);
  byId("move").textContent = thousands(reviewed ? shown + 1 : shown);
  byId("score").textContent = thousands(scores[shown]);
  // After an unknown interval, the sum is only a lower bound.
  if (times) byId("time").textContent = (firstUntimed >= 0 && shown > firstUntimed ? "≥ " : "") + clock(times[shown]);
  byId("slider").value = shown;
}
