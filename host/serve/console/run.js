// One run, followed live. What is said and decided comes first, and the steps are beside or below
// it, so that a timeline that grows moves no button.
import { Draft, outcome } from "./answer.js";
import { events, get, post, runPath } from "./api.js";
import { confirmThen } from "./confirm.js";
import { DecisionCard } from "./decision.js";
import { badge, button, fill, form, make, runLink } from "./dom.js";
import { attachmentsLine } from "./files.js";
import { countOf, dotted, formatTime, formatTokens } from "./format.js";
import { keepLooking } from "./refresh.js";
import { Timeline } from "./timeline.js";
import { fateOf, hasEnded, waitId } from "./waits.js";

const cancelling = {
  question: "Cancel this run?",
  consequence:
    "It ends for good, and nothing that waits in it will run. What it has done stays done.",
  yes: "Cancel the run",
  no: "Keep it",
};

function usageLine({ usage }) {
  return dotted(
    countOf(usage.model_calls, "reply", "replies"),
    countOf(usage.tool_calls, "call"),
    usage.corrections && countOf(usage.corrections, "correction"),
    `tokens ${formatTokens(usage)}`,
    usage.cost && `cost ${usage.cost.toFixed(4)}`,
  );
}

function heading(run) {
  const facts = dotted(run.scope, run.user, run.agent, formatTime(run.created));
  return [badge(run.status), make("span.faint", {}, `${facts} · `, runLink(run.run))];
}

function actions(caller, run, changed) {
  if (hasEnded(run) || !["run", "approve"].some((right) => caller.can.includes(right))) return null;
  const act = (route, body) => () => post(`${runPath(run.run)}/${route}`, body).finally(changed);
  return [
    run.error?.kind === "outage" &&
      form("form", act("resume", { wait: false }), make("button", {}, "Try again")),
    button("button.cancel", "Cancel run…", () => confirmThen(cancelling, act("cancel"))),
  ];
}

export class RunPanel {
  /** The run as it was last read. */
  run;
  #drawn = Promise.withResolvers();
  #page;
  #id;
  #onRead;
  #lookAgain;
  #timeline;
  #draft = new Draft();
  #cards = new Map();
  #entries = [];
  #seen = 0;
  /** The states of the run that were last shown, and last followed to their end. */
  #shown;
  #followed;
  #parts = {
    head: make("div.head"),
    input: make("p.prose.input"),
    messages: make("div.stack"),
    cards: make("div.stack"),
    end: make("div.stack", { role: "status" }),
    steps: make("div"),
    foot: make("div.row"),
  };

  /** `onRead` is called each time that `run` has been read again. */
  constructor(page, run, onRead = () => {}) {
    this.run = run;
    this.#page = page;
    this.#id = run.run;
    this.#onRead = onRead;
    const { head, input, messages, cards, end, steps, foot } = this.#parts;
    const talk = make("div.stack", {}, input, messages, cards, this.#draft.element, end);
    const columns = make("div.columns", {}, talk, make("div.stack", {}, steps, foot));
    this.element = make("article.card.run", {}, head, columns);
    this.#lookAgain = keepLooking(page.signal, 2000, () => this.#look());
  }

  /** Settles once all that has happened so far is on the page. */
  get drawn() {
    return this.#drawn.promise;
  }

  refresh = () => {
    this.#lookAgain();
    this.#page.inboxChanged();
  };

  async #look() {
    await this.#read();
    const ended = hasEnded(this.run);
    const state = this.#shown;
    if (this.run.status === "running") this.#drawn.resolve();
    // A run that is still in the same pause has no new events.
    if (this.run.status !== "paused" || this.#followed !== state) {
      await this.#follow();
      this.#followed = state;
      if (ended) this.#timeline.end();
      else await this.#read();
    }
    this.#showCards();
    this.#drawn.resolve();
    if (this.#shown !== state) this.refresh();
    return ended;
  }

  async #read() {
    const run = await get(`${runPath(this.#id)}?entries=false`, this.#page.signal);
    this.run = run;
    const state = `${run.status} ${run.updated}`;
    if (state !== this.#shown) this.#show(run);
    this.#shown = state;
    this.#onRead();
  }

  #show(run) {
    const { head, input, end, steps, foot } = this.#parts;
    if (!this.#timeline) {
      this.#timeline = new Timeline(run.created);
      fill(steps, this.#timeline.element);
      fill(input, run.input);
      fill(this.#parts.messages, attachmentsLine(run));
    }
    if (run.status !== "running") this.#draft.clear();
    fill(head, heading(run));
    fill(end, outcome(run));
    const usage = run.status !== "running" && make("span.figures", {}, usageLine(run));
    fill(foot, actions(this.#page.caller, run, this.refresh), usage);
  }

  /** Takes events until the run ends or pauses. */
  async #follow() {
    this.#timeline.forgetDrafts();
    this.#draft.rewind();
    for await (const { id, name, data } of events(this.#id, this.#seen, this.#page.signal)) {
      if (id) {
        this.#seen = id;
        this.#addEntry(data);
      } else if (name === "draft" && !data.key.includes("/")) {
        this.#draft.add(data);
      } else if (["draft", "retry", "progress"].includes(name)) {
        if (name === "retry") this.#draft.clear();
        this.#timeline.addNews(data);
      }
    }
  }

  #addEntry(entry) {
    this.#entries.push(entry);
    this.#timeline.addEntry(entry);
    const { calls, refused, blocked, text } = entry.body;
    if (entry.kind === "message") this.#parts.messages.append(make("p.prose.input", {}, text));
    // A reply that may be the answer stays in sight until the report takes its place.
    if (entry.kind !== "reply" || calls?.length || refused || blocked) this.#draft.clear();
    // While the past is first being read, a card would take its height from half an outcome.
    if (this.#followed && ["decision", "result"].includes(entry.kind)) this.#showCards();
  }

  #showCards() {
    const run = { ...this.run, entries: this.#entries };
    for (const { body } of this.#entries.filter(({ kind }) => kind === "pending")) {
      const { id } = body.pending;
      const waiting = run.pending.find((pending) => waitId(pending) === id);
      if (!this.#cards.has(id) && (waiting || fateOf(run, id))) {
        const options = { changed: this.refresh };
        const card = new DecisionCard(this.#page.caller, run.run, waiting ?? body.pending, options);
        this.#cards.set(id, card);
      }
      const card = this.#cards.get(id);
      card?.update(run);
      if (card && !card.element.parentNode) this.#parts.cards.append(card.element);
    }
  }
}
