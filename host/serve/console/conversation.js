// The turns of a conversation, which are runs.
import { listRuns } from "./api.js";
import { make, runLink } from "./dom.js";
import { countOf } from "./format.js";
import { markdown } from "./markdown.js";

/** As many as a model is shown. */
const mostTurns = 200;

/** The oldest first. The same name in another scope, or of another user, is another conversation. */
export async function readTurns({ conversation, scope, user }, signal) {
  const { runs } = await listRuns({ conversation, ...(scope && { scope }) }, mostTurns, signal);
  return runs.filter((run) => run.scope === scope && run.user === user).reverse();
}

function turn({ run, input, answer, status }) {
  return [
    make("p.prose.input", {}, input),
    answer && make("div.answer", {}, markdown(answer)),
    !answer && run && make("p.small", {}, runLink(run, `No answer: this turn is ${status}`)),
  ];
}

/** What was said before `run`, as an element, or nothing if it is the first turn. */
export async function earlierTurns(run, signal) {
  const stored = run.conversation ? await readTurns(run, signal) : [];
  const place = stored.findIndex((each) => each.run === run.run);
  const turns = [...(run.history ?? []), ...stored.slice(0, Math.max(place, 0))];
  if (!turns.length) return null;
  const summary = make("summary", {}, countOf(turns.length, "earlier turn"));
  const list = make("div.turns", { tabIndex: 0 }, make("div.stack", {}, turns.map(turn)));
  return make("details.earlier", { open: true }, summary, list);
}
