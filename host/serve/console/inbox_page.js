// All that waits for a person, the oldest first. Cards are only ever added at the end, and leave
// only when the reader clears them, so none moves under the pointer.
import { outcome } from "./answer.js";
import { get, listRuns, runPath } from "./api.js";
import { earlierTurns } from "./conversation.js";
import { DecisionCard } from "./decision.js";
import { button, fill, form, make, runLink } from "./dom.js";
import { dotted, formatTime } from "./format.js";
import { keepLooking } from "./refresh.js";
import { hasEnded, waitId } from "./waits.js";

const batch = 50;

/** How the run went on after a decision. */
function sequel(run) {
  if (run.status === "cancelled") return null;
  if (hasEnded(run) || run.error) return outcome(run);
  const waits = run.status === "paused";
  return make("p.faint.small", {}, waits ? "The run waits for another call." : "The run goes on…");
}

/** Nothing, if the run has been deleted. */
function readRun(path, signal) {
  return get(path, signal).catch((error) => {
    if (error.status !== 404) throw error;
  });
}

/** A list cuts long inputs and leaves out a chat's history, so the run is read for itself. */
async function readContext(listed, signal) {
  const run = (await readRun(`${runPath(listed.run)}?entries=false`, signal)) ?? listed;
  const facts = dotted(run.agent, formatTime(run.updated));
  return [
    make(
      "div.row",
      {},
      make("h2", {}, dotted(run.scope, run.user) || run.agent),
      make("span.faint.small", {}, `${facts} · `, runLink(run.run, "Open the run")),
    ),
    await earlierTurns(run, signal),
    make("p.prose.input", {}, run.input),
  ];
}

class Inbox {
  element = make("div.stack.inbox");
  /** `{run, card, element}` by the ids of the run and the call. */
  #items = new Map();
  #page;
  #changed;

  constructor(page, changed) {
    this.#page = page;
    this.#changed = changed;
  }

  count(settled) {
    return [...this.#items.values()].filter(({ card }) => card.settled === settled).length;
  }

  /** Takes the runs that wait now. */
  async show(runs) {
    const calls = runs.flatMap((run) =>
      run.pending.map((pending) => [`${run.run} ${waitId(pending)}`, { run, pending }]),
    );
    const waiting = new Map(calls);
    await Promise.all([...this.#items].map(([key, item]) => this.#update(item, waiting.get(key))));
    const fresh = calls.filter(([key]) => !this.#items.has(key));
    const items = await Promise.all(fresh.map(([, call]) => this.#make(call)));
    for (const [index, item] of items.entries()) {
      this.#items.set(fresh[index][0], item);
      this.element.append(item.element);
    }
  }

  clearSettled() {
    for (const [key, { card, element }] of this.#items) {
      if (!card.settled) continue;
      element.remove();
      this.#items.delete(key);
    }
  }

  async #update({ run, card }, call) {
    if (call && !card.settled) return card.stillWaits(call.pending);
    if (card.final) return;
    const read = await readRun(runPath(run), this.#page.signal);
    if (read) card.update(read);
    else card.runWasDeleted();
  }

  async #make({ run, pending }) {
    const { caller, signal } = this.#page;
    const context = make("div.stack", {}, await readContext(run, signal));
    const card = new DecisionCard(caller, run.run, pending, { changed: this.#changed, sequel });
    const element = make("article.card.columns", {}, context, card.element);
    return { run: run.run, card, element };
  }
}

function searchForm(text) {
  const search = ({ q }) => {
    location.hash = q.trim() ? `/inbox?${new URLSearchParams({ q: q.trim() })}` : "/inbox";
  };
  const words = "Search the inbox";
  const box = { name: "q", type: "search", value: text, placeholder: "Search", ariaLabel: words };
  return form("form.search", search, make("input", { ...box, maxLength: 256 }));
}

export function inboxPage(page) {
  const q = page.query.get("q") ?? "";
  const foot = make("p.empty", { role: "status" }, "Looking…");
  const inbox = new Inbox(page, () => {
    lookAgain();
    page.inboxChanged();
    // Most calls take a moment, and their outcome should not have to wait for the next round.
    setTimeout(lookAgain, 500);
  });
  const clear = button("button.clear", "Clear decided", () => {
    inbox.clearSettled();
    clear.disabled = true;
  });
  clear.disabled = true;
  let wanted = batch;
  let more = false;

  const lookAgain = keepLooking(page.signal, 3000, async () => {
    const filter = { status: "paused", order: "oldest", ...(q && { q }) };
    const { runs, next } = await listRuns(filter, wanted, page.signal);
    await inbox.show(runs);
    more = Boolean(next);
    clear.disabled = !inbox.count(true);
    const none = q ? "Nothing that waits matches." : "Nothing waits for a person.";
    const words = more ? "Newer runs wait too…" : inbox.count(false) ? "That is all." : none;
    if (foot.textContent !== words) fill(foot, words);
    // A reader who keeps to the end sees the foot all along, and an observer reports only changes.
    nearTheEnd.unobserve(foot);
    nearTheEnd.observe(foot);
  });

  const nearTheEnd = new IntersectionObserver((sightings) => {
    if (!more || !sightings.at(-1).isIntersecting) return;
    wanted += batch;
    lookAgain();
  });
  nearTheEnd.observe(foot);
  page.signal.addEventListener("abort", () => nearTheEnd.disconnect());
  const bar = make("div.toolbar", {}, make("h1", {}, "Inbox"), searchForm(q), clear);
  return [bar, inbox.element, foot];
}
