// Numbers as people read them, and elements that hold text.

export const byId = (id) => document.getElementById(id);
export const thousands = (number) => number.toLocaleString("en-US");
export const counted = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;
export const tile = (exponent) => String(1n << BigInt(exponent));

export function element(tag, parent, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

/** Gives an element of a `.stack` the room for each of these texts, so that nothing under it moves as its text changes. */
export function reserveRoom(id, texts) {
  const { localName, parentElement } = byId(id);
  for (const text of new Set(texts)) Object.assign(element(localName, parentElement, text), { className: "unseen", ariaHidden: true });
}

export function clock(millis) {
  const [hours, minutes, seconds] = [millis / 3600000, (millis / 60000) % 60, (millis / 1000) % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return hours > 0
    ? `${hours}:${two(minutes)}:${two(seconds)}`
    : `${minutes}:${two(seconds)}.${Math.floor(millis / 100) % 10}`;
}
