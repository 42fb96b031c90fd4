import { get, runPath } from "./api.js";
import { earlierTurns } from "./conversation.js";
import { fill, make } from "./dom.js";
import { keepTrying } from "./refresh.js";
import { RunPanel } from "./run.js";

function conversationLink({ conversation, scope }) {
  const href = `#/runs?${new URLSearchParams({ conversation, ...(scope && { scope }) })}`;
  return make("a", { href }, "All runs of this conversation");
}

export function runPage(page) {
  const head = make("div.row", {}, make("h1", {}, "Run"));
  const body = make("div.stack");
  // The earlier turns go above the run, so they are read first: later they would push it down.
  keepTrying(page.signal, async () => {
    const run = await get(`${runPath(page.id)}?entries=false`, page.signal);
    const earlier = await earlierTurns(run, page.signal);
    if (run.conversation) head.append(conversationLink(run));
    fill(body, earlier && make("div.card", {}, earlier), new RunPanel(page, run).element);
  });
  return [head, body];
}
