// The page of an analysed game.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertOnScreen, contrast, example, fair, label, number, open, phone, reaches, run, save } from "./pages.js";

const EDGE = "0 0 0 0 2 0 0 0 8 4 2 0 1024 512 256 128";
const blunder = save("blunder.txt", `${EDGE} w 13 2`);
const fatal = ["--game", "4"];
const flags = ["--analyse"];
const survival = ["--game", "1", "--depth", "3"];

async function assertReviews(page, file, { move, played, best }) {
  await reaches(page, move - 1);
  assert.equal(await label(page), `Before move ${move}`);
  const { board } = JSON.parse(run("replay", file, "--game", "1", "--json", "--at", String(move - 1)));
  assert.deepEqual((await page.locator("#board").getByRole("cell").allTextContents()).map(Number), board);
  for (const [id, direction] of [["#arrow", played], ["#better", best]]) {
    assert.ok(await page.isVisible(id));
    assert.equal(await page.getAttribute(id, "data-direction"), direction);
  }
  const caption = new RegExp(`^Move ${move.toLocaleString("en-US")}: .*${played} lost .*; ${best} was best`);
  assert.match(await page.textContent("#caption"), caption);
  assert.equal(await page.textContent("#values .played dt"), played);
  assert.equal(await page.textContent("#values .best dt"), best);
}

test("a listed mistake shows both moves, has an address, and shows again when it is stepped onto", async (context) => {
  const page = await open(context, fair, { flags: [...flags, ...survival] });
  const [mistake] = JSON.parse(run("analyse", fair, "--json", ...survival)).mistakes;
  await page.locator("#mistake-moments button").first().click();
  await assertReviews(page, fair, mistake);
  await page.reload();
  await assertReviews(page, fair, mistake);
  for (const [away, back, move] of [["ArrowLeft", "ArrowRight", mistake.move - 2], ["ArrowRight", "ArrowLeft", mistake.move]]) {
    await page.keyboard.press(away);
    await reaches(page, move);
    await page.keyboard.press(back);
    await assertReviews(page, fair, mistake);
    await page.waitForURL(`**/*#mistake-${mistake.move}`);
  }
  assert.equal(await (await open(context, fair)).isVisible("#values"), false);
});

test("the estimate's mistake has its grade and its share", async (context) => {
  const page = await open(context, blunder, { flags });
  const [mistake] = JSON.parse(run("analyse", blunder, "--json")).mistakes;
  await page.getByRole("button", { name: `mistake: up lost about ${Math.round(100 * mistake.share)}% move 1` }).click();
  await assertReviews(page, blunder, mistake);
});

test("each mark in the chart has a label, and goes to its own mistake", async (context) => {
  const page = await open(context, fair, { flags: [...flags, ...survival] });
  const { mistakes } = JSON.parse(run("analyse", fair, "--json", ...survival));
  assert.equal(await page.locator("#chart .mark").count(), mistakes.length);
  for (const [index, mistake] of mistakes.entries()) {
    const mark = page.locator("#chart .mark").nth(index);
    await mark.hover();
    assert.ok(await page.isVisible("#mark-label"));
    const words = await page.textContent("#mark-label");
    await mark.click();
    await assertReviews(page, fair, mistake);
    assert.equal(await page.textContent("#caption"), words);
  }
});

test("values that differ have different figures, and only a safe move has 100%", async (context) => {
  const options = ["--game", "1", "--depth", "5"];
  const page = await open(context, fair, { flags: [...flags, ...options] });
  const trace = run("analyse", fair, "--json", "--trace", ...options).trim().split("\n").map((line) => JSON.parse(line).values);
  const slight = [...trace.entries()].filter(([, values]) => Object.values(values).some((value) => value > 0.99996 && value < 1));
  assert.ok(slight.length > 0);
  for (const [move, values] of slight.slice(0, 8)) {
    await page.evaluate((move) => (location.hash = move), move);
    await reaches(page, move);
    const [figures, exact] = [await page.locator("#values dd").allTextContents(), Object.values(values)];
    assert.equal(new Set(figures).size, new Set(exact).size);
    assert.deepEqual(figures.map((figure) => parseFloat(figure) === 100), exact.map((value) => value === 1));
    exact.forEach((value, index) => assert.ok(value === null || Math.abs(parseFloat(figures[index]) - 100 * value) < 0.006));
  }
});

test("a game with no mistake says so, and by what measure", async (context) => {
  const good = save("good.txt", `${EDGE} d 1 2`);
  for (const [options, words] of [[[], /estimate.*no mistake/], [["--depth", "2"], /surviving 2 spawns.*no move lost/]]) {
    const page = await open(context, good, { flags: [...flags, ...options] });
    assert.ok(await page.isVisible("#no-mistake"));
    assert.match(await page.textContent("#no-mistake"), words);
  }
});

test("a laptop shows the board and its controls together", async (context) => {
  const page = await open(context, blunder, { flags, fragment: "#mistake-1" });
  for (const [width, height] of [[1366, 650], [1024, 600], [1440, 790], [1920, 940]]) {
    await page.setViewportSize({ width, height });
    await assertOnScreen(page, "#figures", "#board", "#caption", "#controls", "#settings");
  }
});

test("a narrow phone has every label whole, and at a contrast of 4.5", async (context) => {
  const labels = () =>
    [...document.querySelectorAll("main *")]
      .filter((element) => element.offsetWidth > 0 && (element.placeholder || element.value > "" || element.firstChild?.nodeValue?.trim()))
      .filter((element) => element.type !== "range")
      .map((element) => {
        let backdrop = element;
        while (getComputedStyle(backdrop).backgroundColor.endsWith(", 0)")) backdrop = backdrop.parentElement;
        // A copy without limits on its width shows how much room the label needs.
        const copy = element.matches("select, input") && element.parentElement.appendChild(element.cloneNode(true));
        if (copy) copy.style.cssText = `position: absolute; width: max-content; ${element.placeholder ? "field-sizing: content" : ""}`;
        const needed = copy ? copy.offsetWidth : element.scrollWidth;
        if (copy) copy.remove();
        const ink = getComputedStyle(element, element.placeholder ? "::placeholder" : null).color;
        return [element.outerHTML, needed <= element.offsetWidth, ink, getComputedStyle(backdrop).backgroundColor];
      });
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(context, blunder, { flags, fragment: "#mistake-1", viewport: phone.viewport, colorScheme });
    const found = await page.evaluate(labels);
    assert.ok(found.length > 30);
    for (const [html, isWhole, ink, paper] of found) assert.ok(isWhole && contrast(ink, paper) >= 4.5, html);
  }
});

test("values are the computer's, with commas, and a slide that changes nothing is no move", async (context) => {
  const page = await open(context, save("good.txt", `${EDGE} d 1 2`), { flags });
  assert.match(await page.textContent("#measure"), /^By the computer's estimate/);
  assert.match((await page.locator("#values dd").allTextContents()).join("|"), /^(\d+,\d{3}\|){2}no move\|no move$/);
});

test("a link to a mistake opens with its board and its sentence in sight on a phone", async (context) => {
  const [{ move }] = JSON.parse(run("analyse", fair, "--json", ...fatal)).mistakes;
  for (const fragment of [`#mistake-${move}`, `#${move - 1}`]) {
    const page = await open(context, fair, { flags: [...flags, ...fatal], fragment, viewport: phone.viewport });
    assert.match(await page.textContent("#caption"), /was best/);
    await assertOnScreen(page, "#figures", "#board", "#caption");
  }
});

test("the values at a mistake are those of its sentence, which argues only for the better move", async (context) => {
  const page = await open(context, fair, { flags: [...flags, ...fatal] });
  const { mistakes } = JSON.parse(run("analyse", fair, "--json", ...fatal));
  assert.ok(mistakes.length > 0);
  for (const [index, { loss, survived }] of mistakes.entries()) {
    await page.locator("#mistake-moments button").nth(index).click();
    const [caption, points] = [await page.textContent("#caption"), Math.round(loss)];
    assert.ok(caption.includes(`(${points.toLocaleString("en-US")})`), caption);
    assert.equal((await number(page, "#values .best dd")) - (await number(page, "#values .played dd")), points);
    assert.equal(await page.locator("#values dd").getByText(/^(not tried|no move)$/).count(), 2);
    assert.match(await page.textContent("#measure"), /trial games/);
    assert.ok(survived.best > survived.played || !caption.includes("survived"), caption);
  }
  await page.keyboard.press("Home");
  assert.match(await page.textContent("#measure"), /estimate/);
});

test("the escapes of an analysed game are its riskiest moves, whatever the measure", async (context) => {
  for (const [options, depth] of [[[], 6], [["--depth", "3"], 3]]) {
    const trace = run("analyse", fair, "--json", "--trace", ...fatal, "--depth", String(depth)).trim().split("\n").map((line) => JSON.parse(line));
    const chance = (move) => trace[move - 1].values[trace[move - 1].played];
    const page = await open(context, fair, { flags: [...flags, ...fatal, ...options] });
    const buttons = page.locator("#escape-moments button");
    const moves = (await buttons.locator("small").allTextContents()).map((text) => Number(text.replace(/\D/g, "")));
    const chances = moves.map(chance);
    // The game is lost on its last board, so the moves just before that are no escapes.
    const survived = trace.slice(0, -depth - 1).map(({ move }) => move);
    assert.equal(chances[0], Math.min(...survived.map(chance)));
    assert.deepEqual(chances, chances.toSorted((a, b) => a - b));
    assert.ok(moves.every((move) => chance(move) < 1 && survived.includes(move)));
    assert.ok(moves.every((move) => moves.every((other) => other === move || Math.abs(other - move) >= depth)));
    assert.equal(parseFloat(await buttons.first().textContent()).toFixed(2), (100 * chances[0]).toFixed(2));
    await buttons.first().click();
    assert.equal(await label(page), `Before move ${moves[0]}`);
    assert.equal(await page.getAttribute("#arrow", "data-direction"), trace[moves[0] - 1].played);
  }
});

test("the page explains the arrows and the rings that are in sight", async (context) => {
  const page = await open(context, blunder, { flags });
  assert.match(await page.innerText("#legend"), /^The red arrow is the move that was played, and the green one.*value is green.*ring\.$/);
  await page.keyboard.press("ArrowRight");
  assert.match(await page.innerText("#legend"), /^The arrow shows where the tiles slid\. The ring is round the new tile\./);
  const illegal = await open(context, example("games.txt"));
  assert.match(await illegal.innerText("#legend"), /^The arrow is the move that cannot be made\. The ring is round the cell[^.]*\.$/);
});

test("the page says when an estimate is downgraded", async (context) => {
  const late = save("late.txt", "2 4 8 2 8 64 128 256 8 512 2048 4096 32 1024 8192 32768");
  assert.match(await (await open(context, late, { flags })).textContent("#measure"), /downgraded/);
  assert.doesNotMatch(await (await open(context, blunder, { flags })).textContent("#measure"), /downgraded/);
});
