// Draws the positions that the engine worked out. Position 0 is the start, and position N follows move N.
// A mistake in move N is reviewed on position N - 1, the board that it was played on, under its own number N.

const DIRECTIONS = { a: "left", w: "up", d: "right", s: "down" };
const CLOCKWISE = ["up", "right", "down", "left"];
const CHART = { width: 240, height: 100 };
// "As played" waits no longer than this for one move, and this long if the time is unknown.
const LONGEST_WAIT_MS = 3000;
const UNKNOWN_WAIT_MS = 200;
// Browsers refuse a page that rewrites its address many times a second.
const FRAGMENT_DELAY_MS = 350;

const byId = (id) => document.getElementById(id);
const thousands = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;
const tile = (exponent) => String(1n << BigInt(exponent));

function element(tag, parent, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

function runningSums(numbers) {
  const sums = new Float64Array(numbers.length + 1);
  numbers.forEach((number, index) => (sums[index + 1] = sums[index] + (number ?? 0)));
  return sums;
}

function clock(millis) {
  const [hours, minutes, seconds] = [millis / 3600000, (millis / 60000) % 60, (millis / 1000) % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return hours > 0
    ? `${hours}:${two(minutes)}:${two(seconds)}`
    : `${minutes}:${two(seconds)}.${Math.floor(millis / 100) % 10}`;
}

// The game

const game = JSON.parse(byId("data").textContent);
const cellCount = game.rows * game.cols;
const lastMove = game.rewards.length;
const exponents = atob(game.boards);
const scores = runningSums(game.rewards);
const times = game.millis && runningSums(game.millis);
// The clock starts with the first move, so that move needs no time.
const firstUntimed = game.millis?.indexOf(null, 1) ?? -1;
const mistakes = game.moments.filter(({ kind }) => kind === "mistake");

const exponentAt = (move, cell) => exponents.charCodeAt(move * cellCount + cell);
const along = (move) => `${(100 * move) / (lastMove || 1)}%`;

function freeCells(move) {
  let free = 0;
  for (let cell = 0; cell < cellCount; cell++) free += exponentAt(move, cell) === 0;
  return free;
}

// What is drawn once

function drawHeader() {
  byId("name").textContent = game.file ?? "2048";
  byId("subtitle").textContent = `game ${thousands(game.game)} · ${game.rows}×${game.cols} · ${counted(lastMove, "move")}`;
  const verdict = byId("verdict");
  verdict.className = game.verdict.word;
  verdict.firstElementChild.textContent = game.verdict.word;
  verdict.lastElementChild.textContent = game.verdict.detail;
  byId("time").parentElement.hidden = !times;
  if (!times) byId("speed").lastElementChild.remove();
  const longCaptions = [...mistakes.map(mistakeCaption), ...(verdict.className === "legal" ? [] : [game.verdict.detail])];
  for (const text of longCaptions) Object.assign(element("p", byId("captions"), text), { className: "unseen", ariaHidden: true });
  byId("slider").max = lastMove;
}

/** Returns its cells. */
function drawBoard(board) {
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

function drawTile(cell, exponent) {
  cell.dataset.exponent = exponent;
  cell.textContent = exponent > 0 ? tile(exponent) : "";
  cell.style.setProperty("--digits", Math.max(cell.textContent.length, 1));
}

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

/** Returns the box of each direction's value. */
function drawAdvice() {
  if (!game.analysis) return [];
  byId("advice").hidden = false;
  byId("advice").firstElementChild.textContent = `By ${game.analysis.title}`;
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
function drawMark(mistake, row) {
  const mark = Object.assign(element("button", byId("chart")), { className: "mark", ariaLabel: mistakeCaption(mistake) });
  mark.style.left = along(mistake.at);
  mark.style.setProperty("--row", row);
  for (const [type, hidden] of Object.entries({ pointerenter: false, focus: false, pointerleave: true, blur: true })) {
    mark.addEventListener(type, () => Object.assign(byId("mark-label"), { hidden, textContent: mark.ariaLabel }));
  }
  mark.addEventListener("click", () => visit(mistake));
}

function drawCharts() {
  if (lastMove > 0) {
    drawChart(byId("score-chart"), (move) => scores[move], scores[lastMove], false);
    drawChart(byId("free-chart"), freeCells, cellCount, true);
  }
  mistakes.forEach(drawMark);
  byId("top-score").textContent = `0 to ${thousands(scores[lastMove])}`;
  byId("top-free").textContent = `0 to ${cellCount}`;
  byId("last-move").textContent = `move ${thousands(lastMove)}`;
}

const LABELS = {
  mistake: ({ cost }) => cost,
  tile: ({ exponent }) => tile(exponent),
  escape: ({ free, moves }) => `${free === 0 ? "Full" : `${free} free`}${moves > 1 ? ` for ${moves} moves` : ""}`,
  pause: ({ millis }) => (millis < 1000 ? `${millis} ms` : millis < 60000 ? `${(millis / 1000).toFixed(1)} s` : clock(millis)),
};

function drawMoments() {
  return game.moments.map((moment) => {
    const [list, label] = [byId(`${moment.kind}-moments`), LABELS[moment.kind](moment)];
    const when = moment.best ? `move ${thousands(moment.at + 1)}; ${moment.best} was best` : `move ${thousands(moment.at)}`;
    const button = element("button", list, label);
    list.parentElement.hidden = false;
    if (moment.kind === "tile") button.dataset.exponent = moment.exponent;
    element("small", button, when);
    button.addEventListener("click", () => visit(moment));
    return { button, moment };
  });
}

// What is drawn for each position

let shown = 0;
// The mistake that is under review on that position, if any.
let reviewed = null;

const mistakeCaption = ({ at, judgement }) => `Move ${thousands(at + 1)}: ${judgement}.`;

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
    const figure = figures[shown].split(" ")[index];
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

function show(move, mistake = null) {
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
  byId("cursor").style.left = along(shown);
  for (const { button, moment } of moments) {
    button.setAttribute("aria-current", reviewed || moment.best ? moment === reviewed : moment.at === shown);
  }
}

// The move in the address

let fragmentTimer = null;

function writeFragmentNow() {
  const fragment = reviewed ? `#mistake-${shown + 1}` : `#${shown}`;
  if (location.hash !== fragment) history.replaceState(null, "", fragment);
}

function writeFragment() {
  if (fragmentTimer !== null) return;
  writeFragmentNow();
  fragmentTimer = setTimeout(() => {
    fragmentTimer = null;
    writeFragmentNow();
  }, FRAGMENT_DELAY_MS);
}

/** The first whole number in a text, with any usual mark between its thousands or with none. */
const moveIn = (text) => Number(text.normalize("NFKC").match(/\d+([,.'’_\s]\d{3}(?!\d))*/)?.[0].replace(/\D/g, ""));

/** With no move in it, a good game opens at its start and a bad one at its fault. */
function readFragment(hash) {
  // This undoes percent-encoding, and unlike decodeURIComponent it never throws.
  const fragment = new URLSearchParams(`text=${hash}`).get("text");
  const move = moveIn(fragment);
  const mistake = mistakes.find(({ at }) => fragment.startsWith("#mistake") && at + 1 === move);
  stop();
  if (mistake) show(mistake.at, mistake);
  else show(Number.isNaN(move) ? (game.verdict.word === "legal" ? 0 : lastMove) : move);
  if (hash) writeFragment();
}

// Playing

let frameRequest = null;
// Toward the next move, in milliseconds.
let waited = 0;

function waitBefore(move) {
  const speed = byId("speed").value;
  return speed === "real" ? Math.min(game.millis[move - 1] ?? UNKNOWN_WAIT_MS, LONGEST_WAIT_MS) : 1000 / speed;
}

function setPlaying(isPlaying) {
  byId("play").setAttribute("aria-label", isPlaying ? "Pause" : "Play");
  // A screen reader could not keep up.
  byId("caption").setAttribute("aria-live", isPlaying ? "off" : "polite");
}

function stop() {
  cancelAnimationFrame(frameRequest);
  frameRequest = null;
  setPlaying(false);
}

/** The address may be copied straight after a pause, so it must not lag. */
function pause() {
  stop();
  writeFragmentNow();
}

function play() {
  show(shown === lastMove ? 0 : shown);
  writeFragmentNow();
  let before = performance.now();
  waited = 0;
  const tick = (now) => {
    // A hidden tab gets no frames, and should not race to catch up.
    [before, waited] = [now, waited + Math.min(now - before, 250)];
    let move = shown;
    while (move < lastMove && waited >= waitBefore(move + 1)) waited -= waitBefore(++move);
    if (move !== shown) advance(move);
    if (move === lastMove) pause();
    else frameRequest = requestAnimationFrame(tick);
  };
  frameRequest = requestAnimationFrame(tick);
  setPlaying(true);
}

const toggle = () => (frameRequest === null ? play() : pause());

function advance(move) {
  const isNext = move === shown + 1;
  show(move);
  writeFragment();
  if (isNext && move === shown && !matchMedia("(prefers-reduced-motion)").matches) {
    cells[game.spawns[move - 1] - 1]?.animate({ scale: [0.4, 1] }, { duration: 120, easing: "ease-out" });
  }
}

function goTo(move) {
  stop();
  advance(move);
}

/** Goes to one of the listed moments, and brings the board into sight. */
function visit(moment) {
  show(moment.at, moment.kind === "mistake" ? moment : null);
  pause();
  for (const id of ["captions", "frame", "figures"]) byId(id).scrollIntoView({ block: "nearest" });
}

/** A mistake under review lies between the position before its move and the one after. */
const stepBy = (moves) => goTo(shown + moves + (reviewed && moves < 0 ? 1 : 0));

// Input

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("#go-to")) return;
  const stride = event.shiftKey ? 10 : 1;
  const moves = { ArrowLeft: -stride, ArrowRight: stride, Home: -Infinity, End: Infinity }[event.key];
  if (moves !== undefined) stepBy(moves);
  else if (event.key === " " && !event.target.matches("button")) toggle();
  else return;
  event.preventDefault();
}

function onChart(event) {
  if (event.target.matches(".mark")) return;
  // A finger that moves means to scroll.
  if (event.type !== "click" && (event.buttons !== 1 || event.pointerType !== "mouse")) return;
  const { left, width } = byId("chart").getBoundingClientRect();
  goTo(Math.round(((event.clientX - left) / width) * lastMove));
}

function onGoTo({ target }) {
  if (!Number.isNaN(moveIn(target.value))) goTo(moveIn(target.value));
  target.value = "";
  target.blur();
}

function listen() {
  const strides = { first: -Infinity, back: -1, forward: 1, last: Infinity };
  for (const [id, moves] of Object.entries(strides)) byId(id).addEventListener("click", () => stepBy(moves));
  byId("play").addEventListener("click", toggle);
  byId("slider").addEventListener("input", (event) => goTo(event.target.valueAsNumber));
  for (const type of ["click", "pointermove"]) byId("chart").addEventListener(type, onChart);
  byId("speed").addEventListener("change", () => (waited = 0));
  byId("go-to").addEventListener("change", onGoTo);
  byId("go-to").addEventListener("keydown", (event) => event.key === "Enter" && onGoTo(event));
  addEventListener("keydown", onKey);
  // A button that a pointer has pressed gives up the focus, so that Space goes on meaning play.
  addEventListener("click", (event) => event.detail > 0 && event.target.closest("button")?.blur());
  // This event comes late, and by then a delayed write may have put the old address back.
  addEventListener("hashchange", (event) => readFragment(new URL(event.newURL).hash));
}

drawHeader();
drawCharts();
const cells = drawBoard(byId("board"));
if (game.verdict.forgery) drawForgery(game.verdict.forgery);
const valueBoxes = drawAdvice();
const moments = drawMoments();
listen();
readFragment(location.hash);
