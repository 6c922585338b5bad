// How the listed calls were handled, over time.

import { h } from "./dom.js";

/** @typedef {{start: string, calls: Record<string, number>}} Bar */
/** @typedef {{bars: Bar[], latest: number}} Chart */

/** Each with its label, which the chart, the filter and the rows share. */
export const handlings = [["allowed", "allowed"], ["asked", "asked"], ["denied", "denied"], ["drafted", "drafted"], ["observed", "only observed"]];
/** So many of them are named even when no call had them. */
const usual = 3;

/** @param {Bar[]} bars @param {string} handling */
function total(bars, handling) {
  return bars.reduce((sum, bar) => sum + (bar.calls[handling] ?? 0), 0);
}

/** @param {Bar} bar */
function startOf(bar) {
  return new Date(bar.start).toLocaleString([], { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
}

/** @param {Chart} chart @param {string} period */
export function chartView({ bars, latest }, period) {
  const named = handlings.filter(([handling], i) => i < usual || total(bars, handling) > 0);
  const tallest = Math.max(...bars.map((bar) => named.reduce((sum, [handling]) => sum + total([bar], handling), 0)));
  /** @param {Bar[]} some */
  const inWords = (some) => named.map(([handling, label]) => `${total(some, handling)} ${label}`).join(", ");
  const columns = bars.map((bar) => h("div", { title: `${startOf(bar)}: ${inWords([bar])}` }, ...named.map(([handling]) => {
    const part = h("span", { "data-group": handling });
    part.style.height = `${(100 * total([bar], handling)) / tallest}%`;
    return total([bar], handling) > 0 && part;
  })));
  return h("figure.panel.padded.chart", {},
    h("figcaption", {},
      ...named.map(([handling, label]) => h("span.decision", { "data-group": handling }, h("b", {}, total(bars, handling).toLocaleString()), label)),
      h("span.muted", {}, `${period}${latest ? `, but only the latest ${latest.toLocaleString()} matches` : ""}. Tallest bar: ${tallest.toLocaleString()}`)),
    h("div.bars", { role: "img", "aria-label": `Calls over time: ${inWords(bars)}` }, ...columns),
    h("div.axis", {}, h("span", {}, startOf(bars[0])), h("span", {}, "now")));
}
