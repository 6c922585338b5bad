// Keeps a click for what it was aimed at: what is under the pointer stays there, and a button that has just come or
// moved takes no click.

/** How long such a button waits. */
const armingMillis = 600;

/** Where the mouse is, unless its person has turned to the keyboard. @type {{x: number, y: number} | undefined} */
let pointer;
/** @type {WeakMap<Element, number>} */
const armingTimers = new WeakMap();

for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) {
  addEventListener(type, (event) => (pointer = event.pointerType === "touch" ? undefined : { x: event.clientX, y: event.clientY }), true);
}
for (const type of ["keydown", "input", "change", "hashchange"]) addEventListener(type, () => (pointer = undefined), true);
document.documentElement.addEventListener("pointerleave", () => (pointer = undefined));

/** The element under the pointer. */
export function pointed() {
  return pointer ? document.elementFromPoint(pointer.x, pointer.y) : null;
}

/** @param {Element} button */
export function holdOff(button) {
  button.ariaDisabled = "true";
  clearTimeout(armingTimers.get(button));
  armingTimers.set(button, setTimeout(() => (button.ariaDisabled = null), armingMillis));
}

const actionButtons = () => [...document.querySelectorAll("[data-action]")];
/** @param {Element} element */
const topOf = (element) => element.getBoundingClientRect().top;

/**
 * Changes the page, and scrolls it so that the row or control under the pointer does not move.
 * @param {() => void} change @param {boolean} unasked false if the person has asked for the change, and so expects it
 */
export function steadily(change, unasked = true) {
  if (!unasked) return change();
  const anchor = pointed()?.closest("main :is([data-row], button, a, input, select, summary)");
  const anchorTop = anchor ? topOf(anchor) : 0;
  const tops = new Map(actionButtons().map((button) => [button, topOf(button)]));
  change();
  const shift = anchor?.isConnected ? topOf(anchor) - anchorTop : 0;
  if (shift) {
    document.body.style.minHeight = `${Math.ceil(scrollY + shift + innerHeight)}px`; // room to scroll
    scrollBy(0, shift);
  }
  actionButtons().filter((button) => Math.abs(topOf(button) - (tops.get(button) ?? Infinity)) > 2).forEach(holdOff);
}

addEventListener("hashchange", () => (document.body.style.minHeight = ""));
// The click that brings a tab forward was meant for something else.
document.addEventListener("visibilitychange", () => actionButtons().forEach(holdOff));
