// Signing in and out.
import { adoptToken } from "./api.js";
import { field, fill, form, make } from "./dom.js";
import { Refusal } from "./errors.js";
import { beginSession, endSession } from "./session.js";

/** `signedIn` is given the caller. */
export function signInForm(signedIn) {
  const input = make("input", { name: "token", type: "password", required: true });
  input.autocomplete = "current-password";
  const signIn = async () => {
    const token = input.value.trim();
    input.select();
    // A header cannot carry other characters, and fetch would report them as a failed network.
    if (!/^[ -~]+$/.test(token)) throw new Refusal(401);
    const caller = await adoptToken(token);
    beginSession(caller);
    signedIn(caller);
  };
  const hint = make("p.faint", {}, "It is never stored, so a reload asks for it again.");
  const parts = [make("h1", {}, "Sign in"), field("Token", input), hint];
  return form("form.card.narrow", signIn, parts, make("button.primary", {}, "Sign in"));
}

export function offerSignOut(caller) {
  if (!caller.has_token) return;
  fill(document.querySelector("#caller"), caller.name);
  const signOut = () => {
    // Whoever signs in next should not land in this person's conversation.
    history.replaceState(null, "", location.pathname);
    endSession();
  };
  Object.assign(document.querySelector("#sign-out"), { hidden: false, onclick: signOut });
}
