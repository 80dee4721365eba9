// Unusual input and unusual games.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertOnScreen, example, fair, label, lastMove, open, phone, reaches, run, save, timed } from "./pages.js";

test("a typed move may have any mark between its thousands", async (context) => {
  const page = await open(context, fair);
  for (const [typed, move] of [["1.979", 1979], ["1 978", 1978], ["1\u202f977", 1977], ["1'976", 1976], ["１９７５", 1975], ["12.5", 12]]) {
    await page.fill("#go-to", typed);
    await page.keyboard.press("Enter");
    await reaches(page, move);
  }
  await reaches(await open(context, fair, { fragment: "#1%20979" }), 1979);
});

test("the address follows as play starts again from the end, and as it pauses", async (context) => {
  const page = await open(context, fair, { fragment: `#${lastMove(fair)}` });
  const pressPlay = () => {
    document.getElementById("play").click();
    return [location.hash, `#${document.getElementById("slider").value}`];
  };
  assert.deepEqual(await page.evaluate(pressPlay), ["#0", "#0"]);
  await page.selectOption("#speed", "100");
  await page.waitForFunction(() => document.getElementById("slider").value > 9);
  assert.equal(...(await page.evaluate(pressPlay)));
});

test("a new address counts even if the page writes the old one back at once", async (context) => {
  const page = await open(context, fair, { fragment: "#5" });
  await page.evaluate(() => {
    location.hash = 77;
    history.replaceState(null, "", "#5");
  });
  await reaches(page, 77);
});

test("Space presses the button that Tab has reached", async (context) => {
  const page = await open(context, fair);
  await page.focus("#play");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  await reaches(page, 1);
  assert.equal(await page.getAttribute("#play", "aria-label"), "Play");
});

test("times of zero give no pauses, and a game with no move gives no line", async (context) => {
  const rows = run("convert", "--to", "boards", timed).trim().split("\n");
  const column = rows[0].split(",").indexOf("ms");
  const zeroed = rows.map((row, index) => (index > 1 ? row.split(",").with(column, "0").join(",") : row));
  const verse = run("convert", "--to", "verse", "--utf8", save("zero.csv", zeroed.join("\n")));
  for (const file of [save("zero.vrs", verse), save("zero.tcg", "open:a@0|01(0)11(0)#L[4](0)51(0)|close:a@0\n")]) {
    const page = await open(context, file);
    assert.match(await page.textContent("#verdict"), /^legal/);
    assert.equal(await page.locator("#pause-moments button").count(), 0);
  }
  const page = await open(context, save("start.txt", "2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0"));
  assert.equal(await page.locator("#chart path[d]").count(), 0);
});

test("an illegal move has its own arrow and cell", async (context) => {
  const page = await open(context, example("games.txt"));
  assert.equal(await label(page), "Before move 4");
  assert.equal(await page.getAttribute("#arrow", "data-direction"), "up");
  assert.equal(await page.getByRole("cell").nth(8).getAttribute("class"), "taken");
});

test("a forged board is the one above its sentence, and the last good board is a step back", async (context) => {
  const rows = run("convert", "--to", "boards", fair, "--game", "1").split("\n").slice(0, 40);
  const forged = rows[20].split(",");
  forged[rows[0].split(",").length >> 1] = "1024";
  const file = save("forged.csv", rows.with(20, forged.join(",")).join("\n"));
  const page = await open(context, file, { flags: ["--analyse", "--depth", "1"], viewport: phone.viewport });
  assert.deepEqual([await label(page), await page.textContent("#board .differs"), await page.isVisible("#values")], ["Move 19", "1024", false]);
  await assertOnScreen(page, "#board", "#caption");
  assert.equal(await page.locator("#forged").getByRole("cell", { name: "1024" }).count(), 1);
  for (const id of ["#compared", "#forged"]) assert.equal(await page.locator(`${id} .differs`).count(), 1);
  assert.equal(await page.textContent("#forged .differs"), "1024");
  assert.match(await page.textContent("#caption"), /^Move 19: no slide and spawn lead to the board in the log \(line/);
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual([await label(page), await page.textContent("#caption")], ["Before move 19", "The last good board"]);
  assert.equal(await page.locator("#board .differs").count(), 0);
});
