// A list whose rows have keys, so that drawing it again touches only what has changed.

import { byId, h } from "./dom.js";
import { pointed, steadily } from "./pointer.js";

const controls = "a, button, input, select, textarea, summary, [tabindex]";

/** Gives a row's replacement what the person had opened, typed and focused. @param {HTMLElement} old @param {HTMLElement} fresh */
export function replace(old, fresh) {
  /** @template {Element} E @param {HTMLElement} row @param {string} selector @returns {E[]} */
  const all = (row, selector) => /** @type {E[]} */ ([row, ...row.querySelectorAll(selector)].filter((element) => element.matches(selector)));
  /** @type {HTMLDetailsElement[]} */
  const folds = all(old, "details");
  all(fresh, "details").forEach((fold, i) => folds[i]?.open && fold.setAttribute("open", ""));
  for (const { name, value } of /** @type {HTMLInputElement[]} */ (all(old, "input[name], select[name], textarea[name]"))) {
    for (const input of /** @type {HTMLInputElement[]} */ (all(fresh, `[name="${name}"]`))) input.value = value;
  }
  const focused = all(old, controls).findIndex((control) => control === document.activeElement);
  const before = all(old, controls)[focused];
  old.replaceWith(fresh);
  if (!before) return;
  const after = /** @type {HTMLElement | undefined} */ (all(fresh, controls)[focused]);
  (after?.tagName === before.tagName && after.textContent === before.textContent ? after : fresh).focus({ preventScroll: true });
}

/** Stands in for a row that has gone, at its height. @param {HTMLElement} row @param {string} text */
function gapFor(row, text) {
  const gap = row instanceof HTMLTableRowElement ? h("tr.gone", {}, h("td", { colspan: String(row.cells.length) }, text)) : h("div.gone", {}, text);
  const { width, height } = row.getBoundingClientRect();
  Object.assign(gap.style, { height: `${height}px`, flexBasis: `${width}px`, margin: getComputedStyle(row).margin });
  gap.dataset.row = "";
  gap.tabIndex = -1;
  return gap;
}

/**
 * Makes box a list, and returns the function that draws it. A row is made again only if its item has changed. While
 * the pointer is in the list, a row at or above it leaves a gap when it goes.
 * @template T
 * @param {HTMLElement} box
 * @param {object} look
 * @param {(item: T) => string} look.key
 * @param {(item: T) => HTMLElement} look.view
 * @param {string} [look.gone] what a gap says
 * @param {HTMLElement} [look.empty] is shown while there are no items
 * @returns {(items: T[]) => void}
 */
export function rows(box, { key, view, gone = "No longer here.", empty }) {
  /** @type {Map<string, {json: string, row: HTMLElement}>} */
  let drawn = new Map();
  box.dataset.rows = "";
  if (empty) empty.hidden = true;

  /** @param {Element} leaving Moves the focus to the nearest row, and not to its button, which a held key would press. */
  function passFocusOn(leaving) {
    if (!leaving.contains(document.activeElement)) return;
    const next = /** @type {HTMLElement | null} */ (leaving.nextElementSibling ?? leaving.previousElementSibling);
    (next ?? byId("main")).focus({ preventScroll: true });
  }

  box.addEventListener("pointerleave", () => steadily(() => {
    for (const row of /** @type {HTMLElement[]} */ ([...box.children])) {
      row.style.minHeight = "";
      if (!row.matches(".gone")) continue;
      passFocusOn(row);
      row.remove();
    }
  }));

  return (items) => {
    const under = pointed();
    const limit = under && box.contains(under) ? under.getBoundingClientRect().bottom : -Infinity;
    const holdsPlace = (/** @type {Element} */ row) => limit > -Infinity && row.getBoundingClientRect().top < limit;
    const wanted = new Map(items.map((item) => [key(item), item]));
    const leaving = [...drawn].filter(([id]) => !wanted.has(id)).map(([, { row }]) => ({ row, gap: holdsPlace(row) && gapFor(row, gone) }));
    for (const { row, gap } of leaving) {
      if (gap) replace(row, gap);
      else passFocusOn(row);
      row.remove();
    }

    const last = drawn;
    drawn = new Map();
    for (const [id, item] of wanted) {
      const [json, old] = [JSON.stringify(item), last.get(id)];
      const row = old?.json === json ? old.row : view(item);
      drawn.set(id, { json, row });
      if (row === old?.row) continue;
      row.dataset.row = id;
      if (!row.matches(controls)) row.tabIndex = -1;
      if (old?.row.contains(under)) row.style.minHeight = `${old.row.getBoundingClientRect().height}px`;
      if (old) replace(old.row, row);
    }

    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    let place = box.firstElementChild;
    for (const { row } of drawn.values()) {
      while (place?.matches(".gone")) place = place.nextElementSibling;
      if (row === place) place = place.nextElementSibling;
      else box.insertBefore(row, place);
    }
    if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
    if (empty) empty.hidden = items.length > 0;
  };
}

/**
 * A table of such rows, which is hidden while it has none. Its cells stack on a phone.
 * @template T
 * @param {string[]} columns
 * @param {{key: (item: T) => string, cells: (item: T) => import("./dom.js").Child[], gone?: string, empty?: HTMLElement}} look
 * @returns {[HTMLTableElement, (items: T[]) => void]}
 */
export function table(columns, look) {
  const body = h("tbody");
  const draw = rows(body, { ...look, view: (item) => h("tr", {}, ...look.cells(item).map((cell) => h("td", {}, cell))) });
  return [h("table", {}, h("thead", {}, h("tr", {}, ...columns.map((name) => h("th", { scope: "col" }, name)))), body), draw];
}
