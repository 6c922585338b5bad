// The switch for being away, when calls that would ask are saved as drafts.

import { actionButton } from "./action.js";
import { act } from "./api.js";
import { closeDialog, showDialog } from "./dialog.js";
import { field, fill, h, select, when } from "./dom.js";

const durations = [["30", "30 minutes"], ["60", "1 hour"], ["120", "2 hours"], ["240", "4 hours"], ["480", "8 hours"], ["720", "12 hours"], ["1440", "1 day"], ["4320", "3 days"], ["10080", "1 week"]];

function offerAway() {
  const duration = select({ name: "duration" }, durations);
  duration.value = "60";
  const dialog = h("dialog", { "aria-label": "Go away" },
    h("h2", {}, "Let the agent go on without you"),
    h("p.muted", {}, "A call that would ask is saved as a draft, and the agent is told to carry on. When you are back, release or discard them on the Drafts page."),
    h("form", { submit: (event) => event.preventDefault() }, field("For", duration),
      actionButton({ class: "primary", name: "leave" }, "Go away", async () => {
        await act("away", { minutes: Number(duration.value) });
        closeDialog(dialog);
        return `You are away for ${duration.selectedOptions[0].text}.`;
      }),
      h("button", { type: "button", click: () => closeDialog(dialog) }, "Cancel")),
    h("p.problem", { role: "alert" }));
  showDialog(dialog);
}

async function comeBack() {
  await act("away", { minutes: 0 });
  location.hash = "drafts";
  return "Welcome back. Calls ask you again.";
}

/** @returns {[HTMLElement, (until?: string) => void]} */
export function awayView() {
  const state = h("span.mode", { "data-mode": "away", hidden: true });
  const leave = h("button", { name: "away", hidden: true, click: offerAway }, "Away…");
  const back = actionButton({ name: "back", hidden: true }, "I’m back", comeBack);
  return [h("span.away", {}, state, leave, back), (until) => {
    const focused = document.activeElement === (until ? leave : back);
    fill(state, until && "Away until ", until && when(until, "short"));
    state.hidden = back.hidden = !until;
    leave.hidden = !!until;
    if (focused) (until ? back : leave).focus();
  }];
}
