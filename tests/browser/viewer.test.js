// Stepping through a game, and the page's layout. Some of these emulate touch or dark mode, which needs Chromium.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertOnScreen, assertShows, contrast, example, fair, lastMove, number, open, phone, reaches, run, save, timed } from "./pages.js";

const longest = save("longest.txt", run("generate", "--reach", "131072"));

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
  await page.getByRole("button", { name: /^256 move/ }).click();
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

test("a finger that scrolls from the chart leaves the move alone", async (context) => {
  const page = await open(context, fair, { fragment: "#7", ...phone });
  await page.locator("#chart").scrollIntoViewIfNeeded();
  const [{ x, y }, input] = [await page.locator("#free-chart").boundingBox(), await page.context().newCDPSession(page)];
  const touch = (type, ...touchPoints) => input.send("Input.dispatchTouchEvent", { type, touchPoints });
  const top = await page.evaluate(() => scrollY);
  await touch("touchStart", { x: x + 150, y: y + 20 });
  for (const pixels of [2, 5, 20, 50, 90]) await touch("touchMove", { x: x + 151, y: y + 20 + pixels });
  await touch("touchEnd");
  await page.waitForFunction((top) => scrollY < top, top);
  assert.equal(await number(page, "#move"), 7);
});

test("a tapped moment names its move, and brings the board and its figures into sight", async (context) => {
  const page = await open(context, timed, phone);
  for (const id of ["#tile-moments", "#pause-moments"]) {
    const button = page.locator(`${id} button`).last();
    await button.tap();
    assert.equal(await button.locator("small").textContent(), `move ${await page.textContent("#move")}`);
    await assertOnScreen(page, "#figures", "#board");
  }
});

test("a change of speed skips no moves", async (context) => {
  const page = await open(context, fair);
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60000);
  await page.selectOption("#speed", "2");
  await page.keyboard.press("Space");
  await page.clock.runFor(450);
  await page.selectOption("#speed", "1000");
  await page.clock.runFor(32);
  const move = await number(page, "#move");
  assert.ok(move > 0 && move < 60, `${move}`);
});

test("keys do what the footer says after a control has been used", async (context) => {
  const page = await open(context, fair);
  for (const use of [() => page.focus("#speed"), () => page.click("#last")]) {
    await use();
    for (const [key, move] of [["End", lastMove(fair)], ["Home", 0], ["ArrowRight", 1]]) {
      await page.keyboard.press(key);
      await reaches(page, move);
    }
    for (const label of ["Pause", "Play"]) {
      await page.keyboard.press("Space");
      assert.equal(await page.getAttribute("#play", "aria-label"), label);
    }
  }
  assert.equal(await page.inputValue("#speed"), "6");
});

test("a fragment may have commas, and is put right", async (context) => {
  for (const [fragment, move] of [["#1,500", 1500], ["#99999", lastMove(fair)]]) {
    const page = await open(context, fair, { fragment });
    await reaches(page, move);
    await page.waitForURL(`**/*#${move}`);
  }
});

test("an escape's moves are in a row", async (context) => {
  const page = await open(context, fair);
  const button = page.locator("#escape-moments button").first();
  const moves = Number((await button.textContent()).match(/^Full for (\d+) moves/)[1]);
  await button.click();
  for (let move = 0; move <= moves; move++) {
    assert.equal((await page.locator('#board [data-exponent="0"]').count()) === 0, move < moves);
    await page.keyboard.press("ArrowRight");
  }
});

test("the controls stay where they are as the fault's caption goes", async (context) => {
  const page = await open(context, example("games.txt"), phone);
  await page.locator("#back").scrollIntoViewIfNeeded();
  const { x, y } = await page.locator("#back").boundingBox();
  for (const move of [2, 1]) {
    await page.touchscreen.tap(x + 20, y + 40);
    await reaches(page, move);
  }
});

test("a phone on its side shows the board and its controls", async (context) => {
  for (const viewport of [{ width: 568, height: 320 }, { width: 915, height: 412 }]) {
    await assertOnScreen(await open(context, fair, { ...phone, viewport }), "#figures", "#board", "#controls");
  }
});

test("a narrow phone has buttons to tap, and a move can be typed", async (context) => {
  const page = await open(context, longest, phone);
  const sides = (controls) => controls.flatMap((control) => [control.offsetWidth, control.offsetHeight]);
  assert.ok(Math.min(...(await page.locator("button, select, #go-to").evaluateAll(sides))) >= 44);
  await page.fill("#go-to", "12,345");
  await page.keyboard.press("Enter");
  await assertShows(page, longest, 12345);
});

test("every tile can be read, and told from the board", async (context) => {
  const colours = (element, exponent) => {
    if (exponent) element.dataset.exponent = exponent;
    return [getComputedStyle(element).color, getComputedStyle(element).backgroundColor];
  };
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(context, fair, { colorScheme });
    const [, board] = await page.locator("#board").evaluate(colours);
    for (let exponent = 1; exponent <= 18; exponent++) {
      const [ink, paper] = await page.getByRole("cell").first().evaluate(colours, exponent);
      assert.ok(contrast(ink, paper) >= 4.5 && (exponent < 18 || contrast(paper, board) >= 3), `${2 ** exponent}`);
    }
  }
});

test("the copied board is one that hint takes", async (context) => {
  for (const file of [fair, timed]) {
    const page = await open(context, file, { fragment: "#37", permissions: ["clipboard-read", "clipboard-write"] });
    await page.getByRole("button", { name: "Copy board" }).click();
    await page.getByRole("button", { name: "Copied" }).waitFor();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    const { rows, board } = JSON.parse(run("replay", file, "--game", "1", "--json", "--at", "37"));
    assert.deepEqual([copied.split("/").length, copied.split(/[ /]/).map(Number)], [rows, board]);
    if (file === fair) assert.deepEqual(JSON.parse(run("hint", "--json", "--ply", "1", copied)).board, board);
  }
});

test("a lenient game is shown whole, with the ring where the tile went, and is not called legal", async (context) => {
  const page = await open(context, example("games.txt"), { fragment: "#4", flags: ["--lenient"] });
  await assertShows(page, example("games.txt"), 4);
  assert.equal(await page.getByRole("cell").nth(9).getAttribute("class"), "new");
  assert.match(await page.textContent("#verdict"), /^illegal Shown by lenient rules\. The real game does not allow move 4/);
  assert.match(await (await open(context, fair, { flags: ["--lenient"] })).textContent("#verdict"), /^legal/);
});
