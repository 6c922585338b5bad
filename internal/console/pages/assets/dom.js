// Builds the page. Every string becomes a text node, with its unseen characters spelled out.

/** @typedef {Node | string | false | undefined} Child */

/** The scripts whose spelling needs joiners. */
const joining = ["Arab", "Syrc", "Nkoo", "Mong", "Deva", "Beng", "Guru", "Gujr", "Orya", "Taml", "Telu", "Knda", "Mlym", "Sinh", "Mymr", "Khmr"]
  .map((script) => String.raw`\p{scx=${script}}`).join("");
/** Unseen characters that are ordinary where they stand. Each follows one that is seen, so no run of them passes. */
const ordinary = [
  String.raw`(?<=\p{Extended_Pictographic})[\uFE0E\uFE0F]`,
  String.raw`(?<=[#*0-9])\uFE0F(?=\u20E3)`,
  String.raw`(?<=\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?)\u200D(?=\p{Extended_Pictographic})`,
  String.raw`(?<=[[${joining}]&&[\p{L}\p{M}\p{N}]])[\u200C\u200D]`,
  String.raw`(?<=[[\p{sc=Arab}\p{sc=Hebr}]&&\p{L}][\p{P} ]?)\u200F`,
  String.raw`[\n\t\u0600-\u0605\u06DD]`,
].join("|");
/** Finds unseen characters, and the flags that are spelled with some, to pass over those. */
const unseen = new RegExp(String.raw`(\p{RGI_Emoji_Tag_Sequence})|(?=[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\uFFFD])(?!${ordinary}).`, "gsv");
/** Past so many marks in one text the rest are plain, which keeps the page quick. */
const maxMarks = 500;

/** @param {string} character */
function spell(character) {
  return character === "\r" ? "\\r" : `\\u${(character.codePointAt(0) ?? 0).toString(16).padStart(4, "0")}`;
}

/** @param {Element} parent @param {string} text */
function appendText(parent, text) {
  let [from, marks, plain] = [0, 0, ""];
  for (const { 0: character, 1: flag, index } of text.matchAll(unseen)) {
    if (flag) continue;
    plain += text.slice(from, index);
    from = index + character.length;
    if (++marks > maxMarks) {
      plain += spell(character);
      continue;
    }
    parent.append(plain, h("span.unseen", { title: "A character that would not be seen" }, spell(character)));
    plain = "";
  }
  if (text) parent.append(plain + text.slice(from));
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

/** @param {string} time @param {"medium" | "short"} timeStyle with or without seconds */
export function when(time, timeStyle = "medium") {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  const text = date.toLocaleString([], today ? { timeStyle } : { dateStyle: "medium", timeStyle: "short" });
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
