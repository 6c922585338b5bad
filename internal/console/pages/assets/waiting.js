// The calls that wait. One is shown at a time, and a newcomer never takes its place.

import { answersView } from "./answer.js";
import { act, get } from "./api.js";
import { lastName } from "./bar.js";
import { breakable, cardView } from "./card.js";
import { closeDialogs } from "./dialog.js";
import { empty, explain, fill, h, levelBadge, notice, when } from "./dom.js";
import { live } from "./live.js";
import { pointed, steadily } from "./pointer.js";
import { replace, rows } from "./rows.js";

/** @typedef {{id: string, server: string, folder: string, level?: string, gist: string, terms: string}} Summary terms changes when its card does */
/** @typedef {{id: string, gist: string, fate: string, result: string, by: string, time: string}} Answered */

/** @type {Record<string, string>} */
const fateGroups = { ran: "allowed", refused: "denied" };

/** @param {Answered} answered */
function answeredView({ gist, fate, result, by, time }) {
  return h("p", {}, h("span.what", {}, ...breakable(gist)), h("span.decision.fate", { "data-group": fateGroups[fate] ?? "asked" }, result, by && ` (${by})`), when(time));
}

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
      h("b", {}, ...breakable(item.gist)), h("span", {}, levelBadge(item.level), h("small", {}, [item.server, lastName(item.folder)].filter(Boolean).join(" · ")))),
    gone: "No longer waiting.",
  });

  /** @param {import("./card.js").Card} card @param {import("./answer.js").Answer} answer */
  async function send(card, answer) {
    sent.add(card.id);
    /** @type {Answered} */
    const { result } = await act(`questions/${card.id}`, answer).catch((error) => {
      sent.delete(card.id);
      throw error;
    });
    return `${card.gist}: ${result}`;
  }

  /** @param {string} id */
  async function loadCard(id) {
    /** @type {import("./card.js").Card} */
    const card = await get(`questions/${id}`);
    const labels = { yes: card.kind === "changed_tools" ? "Accept these tools" : "Allow once", no: "Refuse", reason: true };
    return cardView(card, answersView(card, labels, (answer) => send(card, answer)));
  }

  /** Brings the card up to date in its place. @param {string} id */
  async function revise(id) {
    const fresh = await loadCard(id).catch(() => undefined); // the list will say that it has gone
    const old = /** @type {HTMLElement | null} */ (stage.querySelector(".card"));
    if (fresh && old && shown === id) steadily(() => replace(old, fresh));
  }

  /** @param {string} id @param {boolean} focus */
  async function show(id, focus) {
    shown = id;
    markShown();
    if (!id) return fill(stage, empty("Nothing is waiting", "Calls that need your answer appear here as they come."));
    fill(stage);
    try {
      const card = await loadCard(id);
      if (shown !== id) return;
      fill(stage, card);
      if (!focus) return;
      stage.querySelector("h2")?.focus({ preventScroll: true });
      queue.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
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
    // After a call comes the one below it or, at the end, the one above.
    const neighbours = place < 0 ? [] : [...waiting.slice(place + 1), ...waiting.slice(0, place).reverse()];
    const next = neighbours.find(({ id }) => ids.includes(id))?.id ?? ids[0] ?? "";
    if (!sent.has(shown) && list.some(({ id, terms }) => id === shown && terms !== waiting[place]?.terms)) revise(shown);
    waiting = list;
    drawQueue(list);
    markShown();
    if (ids.includes(shown) || shown === next || (shown === "gone" && next)) return;
    if (place >= 0) closeDialogs((about) => about === shown);
    const unexpected = place >= 0 && !sent.has(shown);
    const went = "That call was answered elsewhere, was withdrawn or has expired.";
    if (unexpected && next && stage.contains(pointed())) {
      shown = "gone";
      return fill(stage, empty("No longer waiting", `${went} `, h("button", { name: "next", click: () => show(waiting[0]?.id ?? "", true) }, "Show the next")));
    }
    if (unexpected) notice(went);
    show(next, !document.activeElement?.closest(".queue, .top, #nav, .fates, dialog"));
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
  const answered = h("div");
  const drawAnswered = rows(answered, { key: (/** @type {Answered} */ item) => item.id, view: answeredView });
  fill(root, h("h1.spoken", {}, "Waiting calls"), h("div.waiting", {}, queue, stage), h("section.panel.fates", {}, h("header", {}, h("h2", {}, "Recently answered")), answered));
  return live(root, "questions", (/** @type {{waiting: Summary[], answered: Answered[]}} */ now) => {
    draw(now.waiting);
    drawAnswered(now.answered);
  });
}
