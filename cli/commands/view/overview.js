// The course of the whole game: the chart, the lists of moments, and a forged board beside the nearest legal one.
import { drawBoard, drawTile } from "./board.js";
import { along, cellCount, forgery, freeCells, game, lastMove, mistakes, scores, sentence } from "./game.js";
import { shown } from "./position.js";
import { byId, clock, counted, element, thousands, tile } from "./text.js";

const CHART = { width: 240, height: 100 };

function drawForgery({ logged, compared, direction }) {
  byId("forgery").hidden = false;
  byId("forgery").querySelector("figcaption").textContent = direction
    ? `The nearest board that move ${thousands(lastMove + 1)} can make, by a slide ${direction}`
    : `The board before move ${thousands(lastMove + 1)}`;
  for (const [id, board] of Object.entries({ compared, forged: logged })) {
    drawBoard(byId(id)).forEach((cell, index) => {
      drawTile(cell, board[index]);
      cell.classList.toggle("differs", logged[index] !== compared[index]);
    });
  }
}

/** A line through the mean of each stretch of moves. The area is under it or, as a band, spans each stretch's range. */
function drawChart(svg, valueAt, top, isBand) {
  const points = Math.min(lastMove + 1, CHART.width);
  const [means, highs, lows] = [[], [], []];
  for (let point = 0; point < points; point++) {
    const [start, end] = [point, point + 1].map((edge) => Math.floor((edge * (lastMove + 1)) / points));
    let sum = 0;
    let high = 0;
    let low = Infinity;
    for (let move = start; move < end; move++) {
      const value = valueAt(move);
      [sum, high, low] = [sum + value, Math.max(high, value), Math.min(low, value)];
    }
    const x = (point / (points - 1)) * CHART.width;
    const place = (value) => `${x.toFixed(2)} ${(CHART.height - 2 - (value / (top || 1)) * (CHART.height - 4)).toFixed(2)}`;
    means.push(place(sum / (end - start)));
    highs.push(place(high));
    lows.push(place(low));
  }
  const area = isBand && points <= lastMove ? [...highs, ...lows.reverse()] : [...means, `${CHART.width} ${CHART.height}`, `0 ${CHART.height}`];
  svg.setAttribute("viewBox", `0 0 ${CHART.width} ${CHART.height}`);
  svg.querySelector(".area").setAttribute("d", `M${area.join("L")}z`);
  svg.querySelector(".line").setAttribute("d", `M${means.join("L")}`);
}

/** Each mark has a row of its own, so that none covers another. */
function drawMark(mistake, row, visit) {
  const mark = Object.assign(element("button", byId("chart")), { className: "mark", ariaLabel: sentence(mistake) });
  mark.style.left = along(mistake.at);
  mark.style.setProperty("--row", row);
  for (const [type, hidden] of Object.entries({ pointerenter: false, focus: false, pointerleave: true, blur: true })) {
    mark.addEventListener(type, () => Object.assign(byId("mark-label"), { hidden, textContent: mark.ariaLabel }));
  }
  mark.addEventListener("click", () => visit(mistake));
}

function drawCharts(visit) {
  if (lastMove > 0) {
    drawChart(byId("score-chart"), (move) => scores[move], scores[lastMove], false);
    drawChart(byId("free-chart"), freeCells, cellCount, true);
  }
  mistakes.forEach((mistake, row) => drawMark(mistake, row, visit));
  byId("top-score").textContent = `0 to ${thousands(scores[lastMove])}`;
  byId("top-free").textContent = `0 to ${cellCount}`;
  byId("last-move").textContent = `move ${thousands(lastMove)}`;
}

const LABELS = {
  mistake: ({ cost }) => cost,
  tile: ({ exponent }) => tile(exponent),
  escape: ({ chance, spawns }) => `${chance} to survive ${counted(spawns, "spawn")}`,
  squeeze: ({ free, moves }) => `${free === 0 ? "Full" : `${free} free`}${moves > 1 ? ` for ${thousands(moves)} moves` : ""}`,
  pause: ({ millis }) => (millis < 1000 ? `${millis} ms` : millis < 60000 ? `${(millis / 1000).toFixed(1)} s` : clock(millis)),
};

function drawMoments(visit) {
  return game.moments.map((moment) => {
    const [list, label] = [byId(`${moment.kind === "squeeze" ? "escape" : moment.kind}-moments`), LABELS[moment.kind](moment)];
    // A moment that judges a move opens on the board before it.
    const when = `move ${thousands(moment.played ? moment.at + 1 : moment.at)}${moment.best ? `; ${moment.best} was best` : ""}`;
    const button = element("button", list, label);
    list.parentElement.hidden = false;
    if (moment.kind === "tile") button.dataset.exponent = moment.exponent;
    element("small", button, when);
    button.addEventListener("click", () => visit(moment));
    return { button, moment };
  });
}

/** `visit` is called with a moment that the reader picks. Returns a function that marks the position that is shown. */
export function drawOverview(visit) {
  if (forgery) drawForgery(forgery);
  drawCharts(visit);
  const moments = drawMoments(visit);
  return () => {
    byId("cursor").style.left = along(shown);
    for (const { button, moment } of moments) button.setAttribute("aria-current", moment.at === shown);
  };
}
