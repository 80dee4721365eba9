// Opens the pages of `tilt2048 view` in a headless browser. TILT2048 is the program, and BROWSER is Chromium or Firefox.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium, firefox } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "tilt2048-"));
export const example = (name) => fileURLToPath(new URL(`../../engine/examples/${name}`, import.meta.url));
const executablePath = process.env.BROWSER;
const isFirefox = executablePath.includes("firefox");
const browser = await (isFirefox ? firefox.launch({ executablePath, channel: "moz-firefox" }) : chromium.launch({ executablePath }));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export const run = (...words) => spawnSync(process.env.TILT2048, words, { encoding: "utf8", maxBuffer: 1 << 28 }).stdout;

export function save(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Opens a game's page for one test, which fails if the page logs an error or asks for anything. */
export async function open(context, file, { fragment = "", flags = [], ...options } = {}) {
  const url = pathToFileURL(save("page.html", run("view", file, "--output", "-", ...flags))).href;
  const [page, faults] = [await browser.newPage(options), []];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url + fragment);
  return page;
}

export const number = async (page, id) => Number((await page.textContent(id)).replaceAll(",", ""));

/** Waits for the board after this move. */
export const reaches = (page, move) => page.waitForFunction((move) => document.getElementById("slider").valueAsNumber === move, move);
export const label = async (page) => `${await page.textContent("#move-label")} ${await number(page, "#move")}`;

export async function assertShows(page, file, move) {
  await reaches(page, move);
  const { board, score } = JSON.parse(run("replay", file, "--game", "1", "--json", "--at", String(move)));
  assert.deepEqual((await page.getByRole("cell").allTextContents()).map(Number), board);
  assert.equal(await number(page, "#score"), score);
  assert.ok([`Move ${move}`, `Before move ${move + 1}`].includes(await label(page)));
}

export const lastMove = (file) => JSON.parse(run("replay", file, "--game", "1", "--json")).moves;
export const timed = fileURLToPath(new URL("timed-3x5.vrs", import.meta.url));
export const fair = example("logs/ann.txt");

export const phone = { viewport: { width: 320, height: 568 }, hasTouch: true, isMobile: true };

export async function assertOnScreen(page, ...ids) {
  for (const id of ids) {
    const { y, height } = await page.locator(id).boundingBox();
    assert.ok(y > -1 && y + height < page.viewportSize().height + 1, `${id} is from ${y} to ${y + height}`);
  }
}

const luminance = (colour) => {
  const linear = colour.match(/\d+/g).map((byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05;
};
export const contrast = (a, b) => Math.max(luminance(a) / luminance(b), luminance(b) / luminance(a));
