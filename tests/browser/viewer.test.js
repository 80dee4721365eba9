// The pages of `tilt2048 view` in headless Chromium. TILT2048 is the program, and CHROMIUM the browser.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "tilt2048-"));
const example = (name) => fileURLToPath(new URL(`../../engine/examples/${name}`, import.meta.url));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const run = (...words) => spawnSync(process.env.TILT2048, words, { encoding: "utf8", maxBuffer: 1 << 28 }).stdout;

function save(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Opens a game's page for one test, which fails if the page logs an error or asks for anything. */
async function open(context, file, { fragment = "", ...options } = {}) {
  const url = pathToFileURL(save("page.html", run("view", file, "--output", "-"))).href;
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

const number = async (page, id) => Number((await page.textContent(id)).replaceAll(",", ""));
const reaches = (page, move) => page.locator("#move").getByText(move.toLocaleString("en-US"), { exact: true }).waitFor();

async function assertShows(page, file, move) {
  await reaches(page, move);
  const { board, score } = JSON.parse(run("replay", file, "--game", "1", "--json", "--at", String(move)));
  assert.deepEqual((await page.getByRole("cell").allTextContents()).map(Number), board);
  assert.equal(await number(page, "#score"), score);
}

const lastMove = (file) => JSON.parse(run("replay", file, "--game", "1", "--json")).moves;
const fair = example("logs/ann.txt");
const longest = save("longest.txt", run("generate", "--reach", "131072"));
const timed = fileURLToPath(new URL("timed-3x5.vrs", import.meta.url));

for (const [name, file] of Object.entries({ fair, longest, timed })) {
  test(`the ${name} game's board is that of replay --at`, async (context) => {
    const [page, last] = [await open(context, file), lastMove(file)];
    for (const move of [0, 1, 37, last >> 1, last - 1, last]) {
      await page.evaluate((move) => (location.hash = move), move);
      await assertShows(page, file, move);
    }
  });
}

test("the last slide and the new tile are marked", async (context) => {
  const page = await open(context, save("two.txt", "2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 d 7 4"), { fragment: "#1" });
  assert.equal(await page.getAttribute("#arrow", "data-direction"), "right");
  assert.equal(await page.getByRole("cell").nth(6).getAttribute("class"), "new");
  assert.equal(await page.textContent("#caption"), "Slid right, +4 · 4 in row 2, column 3");
});

test("keys move, whatever has the focus, and the fragment follows", async (context) => {
  const [page, last] = [await open(context, fair, { fragment: "#100" }), lastMove(fair)];
  await assertShows(page, fair, 100);
  const keys = [["ArrowRight", 101], ["Shift+ArrowLeft", 91], ["End", last], ["ArrowRight", last], ["Home", 0], ["ArrowLeft", 0]];
  for (const [key, move] of keys) {
    await page.keyboard.press(key);
    await page.waitForURL(`**/*#${move}`);
    assert.equal(await number(page, "#move"), move);
  }
  await page.focus("#slider");
  await page.keyboard.press("ArrowRight");
  await page.waitForURL("**/*#1");
  await page.reload();
  await assertShows(page, fair, 1);
});

test("a fragment that is no move does no harm", async (context) => {
  await reaches(await open(context, fair, { fragment: "#nonsense" }), 0);
  await reaches(await open(context, fair, { fragment: `#${"9".repeat(400)}` }), lastMove(fair));
});

test("it plays, pauses and stops at the end", async (context) => {
  const page = await open(context, fair);
  await page.keyboard.press("Space");
  await page.waitForFunction(() => document.getElementById("slider").value > 1);
  await page.getByRole("button", { name: "Pause" }).click();
  await assertShows(page, fair, await number(page, "#move"));
  await page.selectOption("#speed", "1000");
  await page.getByRole("button", { name: "Play" }).click();
  await assertShows(page, fair, lastMove(fair));
  await page.getByRole("button", { name: "Play" }).waitFor();
});

test("the slider, the chart and the moments go to their moves", async (context) => {
  const [page, last] = [await open(context, fair), lastMove(fair)];
  await page.fill("#slider", "55");
  await assertShows(page, fair, 55);
  await page.click("#score-chart");
  assert.ok(Math.abs((await number(page, "#move")) - last / 2) < last / 100);
  await page.getByRole("button", { name: "256", exact: true }).click();
  assert.equal(await page.getByRole("cell", { name: "256" }).count(), 1);
  await page.keyboard.press("ArrowLeft");
  assert.equal(await page.getByRole("cell", { name: "256" }).count(), 0);
  await page.locator("#escape-moments button").first().click();
  assert.equal(await page.locator('#board [data-exponent="0"]').count(), 0);
});

test("times are shown where there are any", async (context) => {
  assert.equal(await (await open(context, fair)).isVisible("#time"), false);
  const page = await open(context, timed, { fragment: "#10" });
  assert.equal(await page.textContent("#time"), "0:02.0");
  await page.locator("#pause-moments button").first().click();
  await reaches(page, 20);
});

test("an illegal game opens before its bad step, with the reason", async (context) => {
  const page = await open(context, example("games.txt"));
  await assertShows(page, example("games.txt"), 3);
  assert.match(await page.textContent("#verdict"), /^illegal Move 4: cell 9 is taken after sliding up/);
});

test("hostile names and tokens stay text", async (context) => {
  const name = `<!--<script><img src=x onerror=alert(1)>"'&amp;{{data}}.txt`;
  const page = await open(context, save(name, "2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 16 2 a </script><img>"));
  assert.equal(await page.textContent("#name"), name);
  assert.match(await page.textContent("#verdict"), /found `<\/script><img>`/);
  assert.equal(await page.locator("img").count(), 0);
});

test("it fits a phone and follows dark mode", async (context) => {
  const colours = new Set();
  for (const [file, colorScheme] of [[longest, "light"], [timed, "dark"]]) {
    const page = await open(context, file, { fragment: "#999999", viewport: { width: 320, height: 640 }, colorScheme });
    const overflows = (elements) => elements.filter((element) => element.scrollWidth > element.clientWidth).length;
    assert.equal(await page.locator("html, dd, [role=cell]").evaluateAll(overflows), 0);
    colours.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  assert.equal(colours.size, 2);
});
