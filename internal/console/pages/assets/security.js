// Enrols and removes second factors.

import { action, actionButton } from "./action.js";
import { act, post } from "./api.js";
import { field, fill, h, heading, when } from "./dom.js";
import { live } from "./live.js";
import { codeInput, createPasskey, recovery, withProof } from "./proof.js";
import { rows } from "./rows.js";

/** @typedef {import("./proof.js").Factor} Factor */

/** @type {import("./main.js").Page} */
export function securityPage(root) {
  /** @type {Factor[]} */
  let factors = [];
  const [passkeys, codes, setup, wayBack] = [h("div"), h("div"), h("div"), h("span")];

  /** The first factor needs no proof; every later change does. @param {string} path @param {object} body @param {string} done */
  function change(path, body, done) {
    /** @param {import("./proof.js").Proof} proof */
    async function apply(proof) {
      await act(path, { ...body, proof });
      fill(setup);
      return done;
    }
    return factors.length ? withProof("factors", "Use a factor that you have already.", apply) : apply({});
  }

  async function setUpCodes() {
    /** @type {{secret: string, qr: string}} */
    const { secret, qr } = await post("totp/begin");
    const code = codeInput();
    const submit = action(() => change("totp/finish", { secret, code: code.value.replaceAll(" ", "") }, "One-time codes are set up."));
    fill(setup, h("div.setup", { "data-scope": true },
      h("img", { src: `data:image/png;base64,${qr}`, alt: "QR code of the secret", width: "176", height: "176" }),
      h("div", {},
        h("p", {}, "Scan this with an authenticator app, or enter the secret ", h("code.secret", {}, secret)),
        h("form", { submit }, field("Code that the app shows", code), h("button.primary", {}, "Finish")),
        h("p.problem", { role: "alert" }))));
    code.focus();
  }

  /** @param {HTMLElement} box @param {string} name */
  const enrolled = (box, name) => rows(box, {
    key: (/** @type {Factor} */ factor) => factor.id + factor.created,
    view: ({ id, kind, created }) => h("div.factor", { "data-kind": kind }, h("span", {}, h("b", {}, name), " added ", when(created)),
      actionButton({ name: "remove" }, "Remove", () => change("factors/remove", { id, created }, `${name} removed.`))),
    gone: "Removed.",
  });
  const [drawPasskeys, drawCodes] = [enrolled(passkeys, "Passkey"), enrolled(codes, "Authenticator")];
  const addCodes = actionButton({ name: "add-codes" }, "Set up an authenticator", setUpCodes);

  fill(root,
    heading("Security", "Payments, access changes and administration need a second factor. Once you have one, adding or removing any takes one that you have."),
    h("section.panel.padded", { "data-scope": true }, h("h2", {}, "Passkeys"), h("p.muted", {}, "Your fingerprint, face, PIN or security key."), passkeys,
      actionButton({ class: "primary", name: "add-passkey" }, "Add a passkey", async () => change("passkey/finish", await createPasskey(), "Passkey added.")),
      h("p.problem", { role: "alert" })),
    h("section.panel.padded", {}, h("h2", {}, "One-time codes"), h("p.muted", {}, "From an authenticator app. These also work in the terminal."), codes, addCodes, setup),
    h("section.panel.padded", { id: "recovery" }, h("h2", {}, "Lost your authenticator or passkey?"),
      h("p.muted", {}, "If you still have another factor, use it to replace the lost one above. If you have none left, ", wayBack, " Then add a new one here.")));
  return live(root, "factors", (/** @type {import("./proof.js").Factors} */ { factors: all, member }) => {
    factors = all;
    fill(wayBack, ...recovery(member));
    drawPasskeys(all.filter(({ kind }) => kind === "passkey"));
    drawCodes(all.filter(({ kind }) => kind === "totp"));
    fill(addCodes, all.some(({ kind }) => kind === "totp") ? "Replace the authenticator" : "Set up an authenticator");
  });
}
