// Starts the page, and moves through the game by its controls, its keys and its address.
import { exponentAt, game, isBad, lastMove, lastPosition, mistakes, times } from "./game.js";
import { drawOverview } from "./overview.js";
import { cells, showPosition, shown } from "./position.js";
import { byId, counted, thousands, tile } from "./text.js";

// "As played" waits no longer than this for one move, and this long if the time is unknown.
const LONGEST_WAIT_MS = 3000;
const UNKNOWN_WAIT_MS = 200;
// Browsers refuse a page that rewrites its address many times a second.
const FRAGMENT_DELAY_MS = 350;
// The button that copies the board says for this long that it has.
const COPIED_MS = 1500;

function drawHeader() {
  byId("name").textContent = game.file ?? "2048";
  byId("subtitle").textContent = `game ${thousands(game.game)} · ${game.rows}×${game.cols} · ${counted(lastMove, "move")}`;
  const verdict = byId("verdict");
  verdict.className = game.verdict.word;
  verdict.firstElementChild.textContent = game.verdict.word;
  verdict.lastElementChild.textContent = game.verdict.detail;
  byId("time").parentElement.hidden = !times;
  if (!times) byId("speed").lastElementChild.remove();
  byId("slider").max = lastPosition;
}

function show(position) {
  showPosition(position);
  markOverview();
}

function bringIntoSight() {
  for (const id of ["caption", "frame", "figures"]) byId(id).scrollIntoView({ block: "nearest" });
}

// The move in the address

let fragmentTimer = null;

function writeFragmentNow() {
  const fragment = mistakes.some(({ at }) => at === shown) ? `#mistake-${shown + 1}` : `#${shown}`;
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
  stop();
  if (Number.isNaN(move)) show(isBad ? lastPosition : 0);
  else show(fragment.startsWith("#mistake") ? move - 1 : move);
  if (byId("player").className !== "plain") bringIntoSight();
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
  show(shown === lastPosition ? 0 : shown);
  writeFragmentNow();
  let before = performance.now();
  waited = 0;
  const tick = (now) => {
    // A hidden tab gets no frames, and should not race to catch up.
    [before, waited] = [now, waited + Math.min(now - before, 250)];
    let move = shown;
    while (move < lastPosition && waited >= waitBefore(move + 1)) waited -= waitBefore(++move);
    if (move !== shown) advance(move);
    if (move === lastPosition) pause();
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

function visit({ at }) {
  show(at);
  pause();
  bringIntoSight();
}

const stepBy = (moves) => goTo(shown + moves);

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

/** Copies the board as `hint` and `--from` take it, with a slash between its rows. */
async function copyBoard() {
  const tileAt = (cell) => (exponentAt(shown, cell) > 0 ? tile(exponentAt(shown, cell)) : 0);
  const row = (_, index) => Array.from({ length: game.cols }, (_, column) => tileAt(index * game.cols + column)).join(" ");
  const text = Array.from({ length: game.rows }, row).join("/");
  try {
    await navigator.clipboard.writeText(text);
    byId("copy").setAttribute("aria-label", "Copied");
    setTimeout(() => byId("copy").setAttribute("aria-label", "Copy board"), COPIED_MS);
  } catch {
    // A page that came over plain HTTP has no clipboard.
    prompt("Copy this board:", text);
  }
}

function listen() {
  const strides = { first: -Infinity, back: -1, forward: 1, last: Infinity };
  for (const [id, moves] of Object.entries(strides)) byId(id).addEventListener("click", () => stepBy(moves));
  byId("play").addEventListener("click", toggle);
  byId("copy").addEventListener("click", copyBoard);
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
const markOverview = drawOverview(visit);
listen();
readFragment(location.hash);
