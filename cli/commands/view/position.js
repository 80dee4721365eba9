// The board that is shown, with its figures and its caption.
import { drawBoard, drawTile } from "./board.js";
import { DIRECTIONS, escapes, exponentAt, firstUntimed, forgery, game, isBad, lastMove, lastPosition, mistakes, scores, sentence, times } from "./game.js";
import { byId, clock, element, reserveRoom, thousands, tile } from "./text.js";

const CLOCKWISE = ["up", "right", "down", "left"];
const downgraded = new Set(game.analysis?.downgraded);

function measure(title, isDowngraded) {
  return `By ${title}${isDowngraded ? ", downgraded for very large tiles" : ""}`;
}

/** Returns the box of each direction's value. */
function drawAdvice() {
  if (!game.analysis) return [];
  byId("advice").hidden = false;
  const titles = [game.analysis.title, ...Object.values(game.analysis.other_titles)];
  reserveRoom("measure", titles.map((title) => measure(title, downgraded.size > 0)));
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

function describeMove(move) {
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
  const { title, other_titles, figures, best } = game.analysis;
  byId("measure").textContent = measure(other_titles[shown] ?? title, downgraded.has(shown));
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

/**
 * What a position is shown with. Most are shown with the move that led to them. One that a mistake, an escape or a
 * bad step was played on is shown with that move instead, and so `isBefore` it.
 */
function sceneAt(position) {
  const { verdict } = game;
  if (position > lastMove) return { kind: "forged", caption: verdict.detail };
  if (forgery && position === lastMove) return { kind: "plain", isBefore: true, caption: "The last good board" };
  if (isBad && position === lastMove) {
    return { kind: "fault", isBefore: verdict.is_next_move, caption: verdict.detail, arrow: verdict.direction, taken: verdict.cell };
  }
  const mistake = mistakes.find(({ at }) => at === position);
  if (mistake) return { kind: "mistake", isBefore: true, caption: sentence(mistake), arrow: mistake.played, better: mistake.best };
  const escape = escapes.find(({ at }) => at === position);
  if (escape) return { kind: "escape", isBefore: true, caption: sentence(escape), arrow: escape.played };
  const arrow = DIRECTIONS[game.directions[position - 1]];
  return { kind: "plain", caption: describeMove(position), arrow, spawn: game.spawns[position - 1] };
}

/** Explains the arrows and the rings that a scene has. */
function legend({ kind, arrow, better, spawn, taken }) {
  const arrowMeans = { plain: "The arrow shows where the tiles slid.", fault: "The arrow is the move that cannot be made." }[kind];
  const sentences = [
    better ? "The red arrow is the move that was played, and the green one is the best." : arrow && (arrowMeans ?? "The arrow is the move that was played."),
    spawn && "The ring is round the new tile.",
    taken && "The ring is round the cell that the new tile was to go in.",
    kind === "forged"
      ? `The rings are round the tiles that differ from ${forgery.direction ? "the nearest legal board" : "the board before"}.`
      : game.analysis && "The best value is green, and that of the move played next has a ring.",
  ];
  return sentences.filter(Boolean).join(" ");
}

const tallestScenes = [...[...mistakes, ...escapes].map(({ at }) => at), Math.min(1, lastMove), lastPosition].map(sceneAt);
reserveRoom("caption", tallestScenes.map(({ caption }) => caption));
reserveRoom("legend", tallestScenes.map(legend));

export function showPosition(position) {
  shown = Math.max(0, Math.min(lastPosition, position));
  const scene = sceneAt(shown);
  cells.forEach((cell, index) => {
    drawTile(cell, exponentAt(shown, index));
    cell.classList.toggle("new", scene.spawn === index + 1);
    cell.classList.toggle("taken", scene.taken === index + 1);
    cell.classList.toggle("differs", scene.kind === "forged" && forgery.logged[index] !== forgery.compared[index]);
  });
  showArrow("arrow", scene.arrow);
  showArrow("better", scene.better);
  if (game.analysis && shown <= lastMove) showValues();

  byId("player").className = scene.kind;
  byId("caption").textContent = scene.caption;
  byId("legend").textContent = legend(scene);
  byId("move-label").textContent = scene.isBefore ? "Before move" : "Move";
  byId("move").textContent = thousands(scene.isBefore ? shown + 1 : shown);
  byId("score").textContent = shown > lastMove ? "–" : thousands(scores[shown]);
  // After an unknown interval, the sum is only a lower bound.
  const bound = firstUntimed >= 0 && shown > firstUntimed ? "≥ " : "";
  if (times) byId("time").textContent = shown > lastMove ? "–" : bound + clock(times[shown]);
  byId("slider").value = shown;
}
