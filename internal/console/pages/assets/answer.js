// The buttons that answer a card. No single key approves: the page may open while its person is typing elsewhere.

import { action, actionButton } from "./action.js";
import { field, h, select, sentence } from "./dom.js";
import { holdOff } from "./pointer.js";
import { withProof } from "./proof.js";

/** @typedef {import("./card.js").Card} Card */
/** @typedef {{choice: string, note?: string, confirm?: string, minutes?: number, revision?: number, proof?: import("./proof.js").Proof}} Answer */

/** @type {Record<string, string>} */
const keepLabels = { session: "This session", always: "Always", trust: "Trust server" };
const expiries = [["0", "None"], ["15", "15 minutes"], ["60", "1 hour"], ["480", "8 hours"], ["1440", "1 day"], ["10080", "1 week"]];

/**
 * @param {Card} card
 * @param {{yes: string, no?: string, reason?: boolean, note?: string}} labels reason offers a field for why not
 * @param {(answer: Answer) => Promise<string>} send returns what came of it
 */
export function answersView(card, labels, send) {
  const offers = card.offers ?? [];
  const kept = offers.filter(({ choice }) => choice !== "once");
  const problem = h("p.problem", { role: "alert" });
  const confirm = h("input", { name: "confirm", autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const note = h("input", { name: "note", autocomplete: "off", maxlength: "2000", "aria-label": "Reason for refusing", placeholder: "Reason to refuse (optional)" });
  const expiry = select({ name: "expiry" }, expiries);

  /** @param {string} choice */
  async function give(choice) {
    if (choice === "no") return send({ choice, note: note.value });
    if (card.typed && confirm.value.trim() !== card.tool) {
      confirm.focus();
      throw new Error("type the tool's name exactly to approve this");
    }
    const minutes = choice === "once" ? 0 : Number(expiry.value);
    const answer = { choice, confirm: confirm.value.trim(), minutes, revision: card.revision };
    return card.strongerAuth ? withProof(`${card.id} ${choice}`, card.gist, (proof) => send({ ...answer, proof })) : send(answer);
  }

  /** A new card takes no answer at first: the click was meant for something else. @param {string} choice @param {string} label */
  function button(choice, label) {
    const element = actionButton({ "data-choice": choice, "aria-describedby": choice in keepLabels && `${card.id}-${choice}` }, label, () => give(choice));
    holdOff(element);
    return element;
  }

  for (const [input, choice] of /** @type {const} */ ([[confirm, "once"], [note, "no"]])) {
    input.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && !event.repeat && action(() => give(choice))(event));
  }
  const no = labels.no && button("no", labels.no);
  return h("div.answers", { "data-scope": true },
    h("div.decide", {},
      labels.note && h("p.note", {}, labels.note),
      card.barred && h("p.note", {}, sentence(card.barred)),
      card.typed && !card.barred && h("label.field.confirm", {}, h("span", {}, "Type ", h("code", {}, card.tool), " to confirm"), confirm),
      offers.length > 0 && button("once", labels.yes),
      labels.reason ? h("div.refusal", {}, no, note) : no,
      card.strongerAuth && !card.barred && h("span.muted", {}, "Needs your passkey or a one-time code."),
      problem),
    kept.length > 0 && h("section.keep", {},
      h("header", {}, h("h3", {}, "Or allow, and ask less"), field("Time limit", expiry)),
      card.sessionEnded && h("div", {}, h("button", { disabled: true }, keepLabels.session), h("p.muted", {}, "The call's session has ended.")),
      ...kept.map(({ choice, meaning }) => h("div", {}, button(choice, keepLabels[choice]), h("p", { id: `${card.id}-${choice}` }, sentence(meaning))))));
}
