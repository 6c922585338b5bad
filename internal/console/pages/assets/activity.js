// The audit record, with filters and a chart.

import { get } from "./api.js";
import { decisionLabel, decisions, groups } from "./decisions.js";
import { longText } from "./diff.js";
import { counted, empty, explain, field, fill, h, heading, levelBadge, select, when, words } from "./dom.js";

/** @typedef {Record<"time" | "principal" | "server" | "tool" | "class" | "level" | "decision" | "rule" | "reason" | "approver" | "outcome" | "arguments", string> & {cutFrom: number, millis: number}} Row */
/** @typedef {{start: string, calls: Record<string, number>}} Bar */

const periods = [["24", "Last day"], ["1", "Last hour"], ["168", "Last week"], ["720", "Last 30 days"], ["0", "All time"]];
// How much of its arguments a closed row has; the page cuts that to fit.
const gistLength = 160;
const levels = ["low", "medium", "high", "critical"];
const outcomes = ["ok", "tool_error", "error", "cancelled", "unknown", "task", "denied", "declined", "pending", "drafted", "invalid", "quarantined", "over_budget"];

/** @param {Bar[]} bars @param {string} group */
function total(bars, group) {
  return bars.flatMap((bar) => Object.entries(bar.calls)).reduce((sum, [decision, calls]) => sum + (decision === group ? calls : 0), 0);
}

/** @param {Bar[]} bars @param {string} period */
function chartView(bars, period) {
  const tallest = Math.max(...bars.map((bar) => groups.reduce((sum, group) => sum + total([bar], group), 0)));
  /** @param {Bar[]} some */
  const inWords = (some) => groups.map((group) => `${total(some, group)} ${group}`).join(", ");
  /** @param {Bar} bar */
  const startOf = (bar) => new Date(bar.start).toLocaleString([], { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  const columns = bars.map((bar) => h("div", { title: `${startOf(bar)}: ${inWords([bar])}` }, ...groups.map((group) => {
    const part = h("span", { "data-group": group });
    part.style.height = `${(100 * total([bar], group)) / tallest}%`;
    return total([bar], group) > 0 && part;
  })));
  return h("figure.panel.padded.chart", {},
    h("figcaption", {},
      ...groups.map((group) => h("span.decision", { "data-group": group }, h("b", {}, total(bars, group).toLocaleString()), group)),
      h("span.muted", {}, `All calls, ${period}. Tallest bar: ${tallest.toLocaleString()}`)),
    h("div.bars", { role: "img", "aria-label": `Decisions over time: ${inWords(bars)}` }, ...columns),
    h("div.axis", {}, h("span", {}, startOf(bars[0])), h("span", {}, "now")));
}

/** @param {Row} row */
function detailsOf(row) {
  const facts = [
    ["why", row.reason], ["class", words(row.class)], ["rule", row.rule], ["server", row.server], ["caller", row.principal],
    ["approver", row.approver], ["took", row.millis ? `${row.millis.toLocaleString()} ms` : ""],
  ].filter(([, value]) => value).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h("dl.arguments", {}, ...facts, row.arguments && h("div", {}, h("dt", {}, "arguments"),
    h("dd", {}, longText(row.arguments), row.cutFrom > 0 && h("p.note", {}, `Only the start of ${counted(row.cutFrom, "byte")} was kept.`))));
}

/** @param {Row} row */
function rowView(row) {
  const view = h("details.record", {}, h("summary", {},
    when(row.time), h("code", {}, row.tool, h("span.muted", {}, ` ${row.arguments.slice(0, gistLength)}`)), h("span", {}, levelBadge(row.level)), decisionLabel(row.decision), h("span.muted", {}, words(row.outcome))));
  view.addEventListener("toggle", () => view.append(detailsOf(row)), { once: true });
  return view;
}

/** @type {import("./main.js").Page} */
export async function activityPage(root) {
  /** @param {string} name @param {string[]} values */
  const anyOf = (name, values) => select({ name }, [["", "Any"], ...values.map((value) => [value, words(value)])]);
  const period = select({ name: "hours" }, periods);
  const chart = h("div");
  const records = h("div");
  const form = h("form.filters", { change: () => load([]), submit: (event) => { event.preventDefault(); load([]); } },
    field("Period", period), field("Decision", anyOf("decision", decisions)), field("Level", anyOf("level", levels)), field("Outcome", anyOf("outcome", outcomes)),
    field("Server", h("input", { name: "server", placeholder: "Exact name" })), field("Tool", h("input", { name: "tool", placeholder: "Exact name" })),
    h("button", {}, "Refresh"));
  let loads = 0;

  /** @param {string[]} trail where each page up to this one began */
  async function load(trail) {
    const turn = ++loads;
    const query = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));
    query.set("before", trail.at(-1) ?? "");
    const [hours, label] = periods.find(([value]) => value === period.value && value !== "0") ?? periods[3];
    try {
      /** @type {[{rows: Row[], older?: string}, Bar[]]} */
      const [{ rows, older }, bars] = await Promise.all([get(`activity?${query}`), get(`chart?hours=${hours}`)]);
      if (turn !== loads) return;
      const paging = records.contains(document.activeElement);
      fill(chart, chartView(bars, label.toLowerCase()));
      fill(records,
        rows.length ? h("div.panel", {}, ...rows.map(rowView)) : empty("No calls", "None matches these filters."),
        (trail.length > 0 || !!older) && h("nav.paging", { "aria-label": "Pages of records" },
          h("button", { name: "newer", disabled: !trail.length, click: () => load(trail.slice(0, -1)) }, "Newer"),
          h("span.muted", {}, `Page ${trail.length + 1}`),
          h("button", { name: "older", disabled: !older, click: () => load([...trail, older ?? ""]) }, "Older")));
      if (paging) records.querySelector("summary")?.focus();
    } catch (error) {
      fill(records, empty("The record cannot be read", explain(error)));
    }
  }

  fill(root, heading("Activity", "Every call, what was decided and what came of it."), chart, form, records);
  await load([]);
}
