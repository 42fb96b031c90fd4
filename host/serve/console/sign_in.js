// Signing in and out.
import { checkToken } from "./api.js";
import { field, fill, form, make } from "./dom.js";
import { Refusal } from "./errors.js";
import { endSession, remember } from "./session.js";

/** `signedIn` is given the caller. */
export function signInForm(signedIn) {
  const input = make("input", { name: "token", type: "password", required: true });
  input.autocomplete = "current-password";
  const signIn = async () => {
    const token = input.value.trim();
    input.select();
    // A header cannot carry other characters, and fetch would report them as a failed network.
    if (!/^[ -~]+$/.test(token)) throw new Refusal(401);
    const caller = await checkToken(token);
    remember("token", token);
    signedIn(caller);
  };
  const hint = make("p.faint", {}, "This tab keeps it until you sign out or close the tab.");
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
