// Enrols and removes second factors.

import { get, post } from "./api.js";
import { explain, field, fill, h, heading, notice, when } from "./dom.js";
import { codeInput, createPasskey, withProof } from "./proof.js";

/** @type {import("./main.js").Page} */
export async function securityPage(root) {
  /** @type {import("./proof.js").Factor[]} */
  const factors = await get("factors");
  const problem = h("p.problem", { role: "alert" });
  const setup = h("div");

  /** @param {() => Promise<void>} action @returns {(event: Event) => void} */
  const guarded = (action) => (event) => {
    event.preventDefault();
    fill(problem);
    action().catch((error) => fill(problem, explain(error)));
  };

  /** The first factor needs no proof; every later change does. @param {string} path @param {object} body @param {string} done */
  async function change(path, body, done) {
    /** @param {import("./proof.js").Proof} proof */
    async function apply(proof) {
      await post(path, { ...body, proof });
      notice(done);
      await securityPage(root);
    }
    await (factors.length ? withProof("factors", "Use a factor that you have already.", apply) : apply({}));
  }

  async function addPasskey() {
    await change("passkey/finish", await createPasskey(), "Passkey added.");
  }

  async function setUpCodes() {
    /** @type {{secret: string, qr: string}} */
    const { secret, qr } = await post("totp/begin");
    const code = codeInput();
    const submit = guarded(() => change("totp/finish", { secret, code: code.value.replaceAll(" ", "") }, "One-time codes are set up."));
    fill(setup, h("div.setup", {},
      h("img", { src: `data:image/png;base64,${qr}`, alt: "QR code of the secret", width: "176", height: "176" }),
      h("div", {},
        h("p", {}, "Scan this with an authenticator app, or enter the secret ", h("code.secret", {}, secret)),
        h("form", { submit }, field("Code that the app shows", code), h("button.primary", {}, "Finish")))));
    code.focus();
  }

  /** @param {string} kind @param {string} name */
  const enrolled = (kind, name) => factors.filter((factor) => factor.kind === kind).map(({ id, created }) =>
    h("div.factor", { "data-kind": kind }, h("span", {}, h("b", {}, name), " added ", when(created)),
      h("button", { name: "remove", click: guarded(() => change("factors/remove", { id }, `${name} removed.`)) }, "Remove")));

  const codes = enrolled("totp", "Authenticator");
  fill(root,
    heading("Security", "Payments, access changes and administration need a second factor. Once you have one, adding or removing any takes one that you have."),
    problem,
    h("section.panel.padded", {}, h("h2", {}, "Passkeys"), h("p.muted", {}, "Your fingerprint, face, PIN or security key."),
      ...enrolled("passkey", "Passkey"), h("button.primary", { name: "add-passkey", click: guarded(addPasskey) }, "Add a passkey")),
    h("section.panel.padded", {}, h("h2", {}, "One-time codes"), h("p.muted", {}, "From an authenticator app. These also work in the terminal."),
      ...codes, h("button", { name: "add-codes", click: guarded(setUpCodes) }, codes.length ? "Replace the authenticator" : "Set up an authenticator"), setup));
}
