// The record as an account: calls in words, by session, with a search, filters and a chart.

import { chartView, handlings } from "./activity_chart.js";
import { recordView } from "./activity_record.js";
import { empty, field, fill, h, heading, select, words } from "./dom.js";
import { live } from "./live.js";
import { rows } from "./rows.js";

/** @typedef {import("./activity_record.js").Row} Row */
/** @typedef {Row["session"]} Session */
/** @typedef {{rows: Row[], older?: string, chart: import("./activity_chart.js").Chart, changes: boolean}} Reply */
/** @typedef {{row: Row} | {session: Session, changes: boolean, alone: boolean}} Item */

const periods = [["", "All time"], ["1", "Last hour"], ["24", "Last day"], ["168", "Last week"], ["720", "Last 30 days"]];
const levels = ["low", "medium", "high", "critical"];
const outcomes = ["ok", "tool_error", "error", "cancelled", "unknown", "task", "denied", "declined", "pending", "drafted", "invalid", "quarantined", "over_budget"];
/** The filters that are folded away while none of them is set. */
const rarer = ["level", "outcome", "server", "tool", "session"];
const typingMillis = 250;

/**
 * Puts each session's calls under its heading. The session that started last comes first, so none changes places.
 * @param {Row[]} all @returns {[Session, Row[]][]}
 */
function bySession(all) {
  /** @type {Map<string, [Session, Row[]]>} */
  const groups = new Map();
  for (const row of all) {
    const group = groups.get(row.session.id) ?? [row.session, []];
    group[1].push(row);
    groups.set(row.session.id, group);
  }
  return [...groups.values()].sort(([a], [b]) => Date.parse(b.started) - Date.parse(a.started) || a.id.localeCompare(b.id));
}

/** @param {{session: Session, changes: boolean, alone: boolean}} item @param {(id: string) => void} only */
function sessionView({ session, changes, alone }, only) {
  return h("header.session", {},
    h("h2", {}, session.client || (session.id ? "A session" : "No session"), session.caller && h("span.muted", {}, ` for ${session.caller}`)),
    h("code", {}, session.folder),
    session.id && h("span.links", {},
      h("span.muted", { title: `Session ${session.id}` }, session.id.slice(0, 8)),
      h("button.link", { type: "button", name: "only", click: () => only(alone ? "" : session.id) }, alone ? "All sessions" : "Only this"),
      changes && h("a", { href: `#sessions/${encodeURIComponent(session.id)}` }, "Changes")));
}

/** @param {URLSearchParams} query */
function filtersView(query) {
  /** @param {string} name @param {string[][]} options */
  const anyOf = (name, options) => select({ name }, [["", "Any"], ...options]);
  const named = (/** @type {string[]} */ values) => values.map((value) => [value, words(value)]);
  const search = field("Search", h("input", { type: "search", name: "search", placeholder: "A path, command, host or text", autocomplete: "off" }));
  search.classList.add("wide");
  const form = h("form.filters", {},
    search, field("Period", select({ name: "hours" }, periods)), field("Handled", anyOf("handling", handlings)),
    h("details.rarer", { open: rarer.some((name) => query.has(name)) }, h("summary", {}, "More filters"), h("div", {},
      field("Level", anyOf("level", named(levels))), field("Outcome", anyOf("outcome", named(outcomes))),
      ...["Server", "Tool", "Session"].map((name) => field(name, h("input", { name: name.toLowerCase(), placeholder: name === "Session" ? "Its id" : "Exact name" }))))));
  for (const [name, value] of query) {
    const control = form.elements.namedItem(name);
    if (control instanceof HTMLInputElement || control instanceof HTMLSelectElement) control.value = value;
  }
  return form;
}

/** @type {import("./main.js").Page} */
export async function activityPage(root, _, address) {
  const form = filtersView(address);
  const [chart, list] = [h("div"), h("div")];
  const none = empty("No calls", "None matches these filters.");
  /** Where each page up to this one began. */
  let trail = address.getAll("before");
  /** @type {Reply | undefined} */
  let shown;
  let [query, shownFor, typing] = ["", "", 0];

  function readFilters() {
    const filters = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]).filter(([, value]) => value));
    const kept = new URLSearchParams([...filters, ...trail.map((before) => ["before", before])]);
    history.replaceState(null, "", kept.size ? `#activity?${kept}` : "#activity");
    filters.set("before", trail.at(-1) ?? "");
    query = `activity?${filters}`;
  }

  /** @param {string[]} to */
  async function turn(to) {
    clearTimeout(typing);
    if (!root.isConnected) return;
    trail = to;
    readFilters();
    list.ariaBusy = String(query !== shownFor);
    await read();
  }

  const session = /** @type {HTMLInputElement} */ (form.elements.namedItem("session"));
  /** @param {string} id */
  function only(id) {
    session.value = id;
    turn([]);
  }

  const drawItems = rows(list, {
    key: (/** @type {Item} */ item) => ("row" in item ? String(item.row.id) : `session ${item.session.id}`),
    view: (item) => ("row" in item ? recordView(item.row) : sessionView(item, only)),
    empty: none,
    gone: "Now on an older page, or outside these filters.",
  });
  /** @param {string[]} to */
  const page = (to) => turn(to).then(() => list.querySelector("summary")?.focus());
  const newer = h("button", { name: "newer", click: () => page(trail.slice(0, -1)) }, "Newer");
  const older = h("button", { name: "older", click: () => shownFor === query && page([...trail, shown?.older ?? ""]) }, "Older");
  const number = h("span.muted");
  const paging = h("nav.paging", { "aria-label": "Pages of records", hidden: true }, newer, number, older);

  /** @param {Reply} reply */
  function draw(reply) {
    // A call that is being read stays, though new ones push it off the page.
    const last = reply.rows.at(-1)?.id ?? 0;
    const held = shownFor === query ? (shown?.rows ?? []).filter(({ id }) => id < last && list.querySelector(`[data-row="${id}"][open]`)) : [];
    [shown, shownFor, list.ariaBusy] = [{ ...reply, rows: [...reply.rows, ...held] }, query, null];
    const hours = /** @type {HTMLSelectElement} */ (form.elements.namedItem("hours"));
    fill(chart, chartView(reply.chart, hours.selectedOptions[0]?.text ?? periods[0][1]));
    drawItems(bySession(shown.rows).flatMap(([group, calls]) => [
      { session: group, changes: reply.changes, alone: !!session.value },
      ...calls.map((row) => ({ row })),
    ]));
    [newer.disabled, older.disabled, paging.hidden] = [!trail.length, !reply.older, !trail.length && !reply.older];
    fill(number, `Page ${trail.length + 1}`);
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", (event) => event.target instanceof HTMLSelectElement && turn([]));
  form.addEventListener("input", (event) => {
    clearTimeout(typing);
    if (event.target instanceof HTMLInputElement) typing = setTimeout(() => turn([]), typingMillis);
  });
  fill(root, heading("Activity", "What was done, what was stopped, and who answered."), form, chart, h("div.panel.account", {}, list), none, paging);
  readFilters();
  /** @type {() => Promise<void>} */
  let read = async () => {};
  read = await live(root, () => query, draw);
}
