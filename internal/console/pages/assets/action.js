// What every button that changes something does: it acts once, waits for the page to catch up and says what came of it.

import { byId, explain, fill, h, notice } from "./dom.js";
import { SignedOut } from "./http.js";
import { refresh } from "./live.js";

/** @typedef {() => Promise<string | void>} Run does it, with act, and returns what came of it in a sentence */

/** The part of a page that takes one action at a time. An error goes to its .problem[role=alert], if it has one. */
const scopes = "[data-scope], [data-row], dialog";

/** Makes a listener for a button's click or a form's submit. @param {Run} run @returns {(event: Event) => Promise<void>} */
export function action(run) {
  return async (event) => {
    event.preventDefault();
    const control = /** @type {HTMLElement} */ (event.currentTarget);
    const scope = control.closest(scopes) ?? control;
    if (scope.ariaBusy || control.ariaDisabled || (event instanceof MouseEvent && event.detail > 1)) return;
    const problem = [...scope.querySelectorAll(".problem[role=alert]")].at(-1);
    scope.ariaBusy = "true";
    if (problem) fill(problem);
    try {
      const said = await run();
      if (said) notice(said);
      await refresh();
    } catch (error) {
      if (error instanceof SignedOut) return;
      await refresh();
      if (problem?.isConnected) fill(problem, explain(error));
      else notice(explain(error));
    } finally {
      scope.ariaBusy = null;
      if (document.activeElement === document.body) byId("main").focus({ preventScroll: true });
    }
  };
}

/** @param {Record<string, string | boolean>} attributes @param {string} label @param {Run} run */
export function actionButton(attributes, label, run) {
  return h("button", { type: "button", "data-action": true, ...attributes, click: action(run) }, label);
}
