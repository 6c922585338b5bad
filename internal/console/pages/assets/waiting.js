// The calls that wait. One is shown at a time, and a newcomer never takes its place.

import { answersView } from "./answer.js";
import { act, get } from "./api.js";
import { cardView } from "./card.js";
import { closeDialogs } from "./dialog.js";
import { empty, explain, fill, h, levelBadge, notice } from "./dom.js";
import { live } from "./live.js";
import { pointed } from "./pointer.js";
import { rows } from "./rows.js";

/** @typedef {{id: string, server: string, folder: string, level?: string, gist: string}} Summary */

/** @type {import("./main.js").Page} */
export function waitingPage(root) {
  const queue = h("nav.queue", { "aria-label": "Waiting calls" });
  const stage = h("div.stage");
  /** @type {Summary[]} */
  let waiting = [];
  /** The call on the stage; "" if none waits, and "gone" while the stage says that its call has gone. */
  let shown = "none yet";
  /** Answers that were sent from here: their cards go without remark. @type {Set<string>} */
  const sent = new Set();

  const drawQueue = rows(queue, {
    key: (/** @type {Summary} */ item) => item.id,
    view: (item) => h("button", { type: "button", value: item.id, click: () => show(item.id, true) },
      h("b", {}, item.gist), h("span", {}, levelBadge(item.level), h("small", {}, [item.server, item.folder.split(/[\\/]/).at(-1)].filter(Boolean).join(" · ")))),
    gone: "No longer waiting.",
  });

  /** @param {import("./card.js").Card} card @param {import("./answer.js").Answer} answer */
  async function send(card, answer) {
    sent.add(card.id);
    await act(`questions/${card.id}`, answer).catch((error) => {
      sent.delete(card.id);
      throw error;
    });
    return `${answer.choice === "no" ? "Refused" : "Allowed"}: ${card.gist}`;
  }

  /** @param {string} id @param {boolean} focus */
  async function show(id, focus) {
    shown = id;
    markShown();
    if (!id) return fill(stage, empty("Nothing is waiting", "Calls that need your answer appear here as they come."));
    fill(stage);
    try {
      /** @type {import("./card.js").Card} */
      const card = await get(`questions/${id}`);
      if (shown !== id) return;
      const labels = { yes: card.kind === "changed_tools" ? "Accept these tools" : "Allow once", no: "Refuse" };
      fill(stage, cardView(card, answersView(card, labels, (answer) => send(card, answer))));
      if (!focus) return;
      stage.querySelector("h2")?.focus({ preventScroll: true });
      scrollTo(0, 0);
    } catch (error) {
      if (shown === id) fill(stage, empty("This call cannot be shown", `${explain(error)} `, h("button", { click: () => show(id, true) }, "Try again")));
    }
  }

  function markShown() {
    for (const item of queue.querySelectorAll("button")) item.ariaCurrent = item.value === shown ? "true" : null;
  }

  /** @param {Summary[]} list */
  function draw(list) {
    const ids = list.map(({ id }) => id);
    const place = waiting.findIndex(({ id }) => id === shown);
    const next = waiting.slice(place + 1).find(({ id }) => ids.includes(id))?.id ?? (place < 0 ? ids[0] : ids.findLast((id) => waiting.some((old) => old.id === id)) ?? ids[0]) ?? "";
    waiting = list;
    drawQueue(list);
    markShown();
    if (ids.includes(shown) || shown === next || (shown === "gone" && next)) return;
    closeDialogs((about) => about === shown);
    const unexpected = place >= 0 && !sent.has(shown);
    const went = "That call was answered elsewhere, was withdrawn or has expired.";
    if (unexpected && next && stage.contains(pointed())) {
      shown = "gone";
      return fill(stage, empty("No longer waiting", `${went} `, h("button", { name: "next", click: () => show(waiting[0]?.id ?? "", true) }, "Show the next")));
    }
    if (unexpected) notice(went);
    show(next, !document.activeElement?.closest(".queue, .top, #nav, .answered"));
  }

  /** @param {KeyboardEvent} event */
  function step(event) {
    if (!root.isConnected) return document.removeEventListener("keydown", step);
    const typing = event.target instanceof Element && event.target.closest("input, select, dialog");
    const by = ["k", "", "j"].indexOf(event.key) - 1;
    const next = waiting[waiting.findIndex(({ id }) => id === shown) + by];
    if (Math.abs(by) === 1 && next && !typing && !event.ctrlKey && !event.metaKey && !event.altKey) show(next.id, true);
  }

  document.addEventListener("keydown", step);
  fill(root, h("h1.spoken", {}, "Waiting calls"), h("div.waiting", {}, queue, stage));
  return live(root, "questions", draw);
}
