// Builds the page. Every string becomes a text node, with its unseen characters spelled out.

/** @typedef {Node | string | false | undefined} Child */

const unseen = /((?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\uFFFD])/u;
/** Past so many marks in one text the rest are plain, which keeps the page quick. */
const maxMarks = 500;

/** @param {string} character */
function spell(character) {
  return character === "\r" ? "\\r" : `\\u${(character.codePointAt(0) ?? 0).toString(16).padStart(4, "0")}`;
}

/** @param {Element} parent @param {string} text */
function appendText(parent, text) {
  const parts = text.split(unseen).map((part, i) => (i % 2 ? spell(part) : part));
  parts.slice(0, 2 * maxMarks).forEach((part, i) => {
    parent.append(i % 2 ? h("span.unseen", { title: "A character that would not be seen" }, part) : part);
  });
  if (parts.length > 2 * maxMarks) parent.append(parts.slice(2 * maxMarks).join(""));
}

/**
 * Makes an element from "tag.class.class".
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} name
 * @param {Record<string, string | boolean | ((event: Event) => void)>} attributes a function listens for that event
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(/** @type {Tag} */ (tag));
  if (classes.length) element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/** Replaces what an element holds. @param {Element} element @param {...Child} children */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children) {
    if (typeof child === "string") appendText(element, child);
    else if (child) element.append(child);
  }
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Makes a sentence of one of mcpgate's own messages. @param {string} text */
export function sentence(text) {
  return text.replace(/^[a-z]+(?= )/, (word) => word[0].toUpperCase() + word.slice(1)).replace(/(?<![.?!])$/, ".");
}

/** @param {unknown} error */
export function explain(error) {
  return sentence(error instanceof Error ? error.message : String(error));
}

let noticeTimer = 0;

/** Says what has just happened. @param {string} text */
export function notice(text) {
  fill(byId("notice"), h("p", {}, text));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => fill(byId("notice")), 6000);
}

/** @param {string} title @param {string} lead */
export function heading(title, lead) {
  return h("header.heading", {}, h("h1", {}, title), h("p", {}, lead));
}

/** @param {string} title @param {...Child} text */
export function empty(title, ...text) {
  return h("div.empty", {}, h("h2", {}, title), h("p", {}, ...text));
}

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  return h("label.field", {}, h("span", {}, label), control);
}

/** @param {Record<string, string>} attributes @param {string[][]} options each a value and its label */
export function select(attributes, options) {
  return h("select", attributes, ...options.map(([value, label]) => h("option", { value }, label)));
}

/** A table whose cells stack on a phone. @param {string[]} columns @param {Child[][]} rows */
export function table(columns, rows) {
  const body = h("tbody");
  for (const cells of rows) body.append(h("tr", {}, ...cells.map((cell) => h("td", {}, cell))));
  return h("table", {}, h("thead", {}, h("tr", {}, ...columns.map((name) => h("th", { scope: "col" }, name)))), body);
}

/** @param {string} time */
export function when(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  const text = date.toLocaleString([], today ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" });
  return h("time", { datetime: time }, text);
}

/** @param {string} name */
export function words(name) {
  return name.replaceAll("_", " ");
}

/** @param {string | undefined} level */
export function levelBadge(level) {
  return !!level && h("span.badge", { "data-level": level }, level);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}
