// Gathers a run's events into steps, and redraws only the step that an event changes.
import { fill, make } from "./dom.js";
import { formatElapsed } from "./format.js";
import { isRefused, stepContent } from "./steps.js";

/** The sub-run that a key belongs to, and the effect of which it is an item. */
const branchOf = (key) => key.slice(0, key.lastIndexOf("/") + 1);
const effectOf = (key) => key.slice(0, key.lastIndexOf("."));

export class Timeline {
  element = make("ol.timeline", { ariaLabel: "Steps" });
  #steps = new Map();
  #unmended = new Set();
  #began;

  constructor(began) {
    this.#began = Date.parse(began);
  }

  addEntry(entry) {
    const step = this.#stepAt(entry.key || `pickup ${entry.time}`, entry.time);
    step.entries.push(entry);
    step.live = "";
    if (isRefused(step)) this.#unmended.add(step);
    else if (entry.body.admitted) this.#markAsCorrection(step);
    this.#draw(step);
  }

  /** For what is never stored: a draft, a retry or progress. */
  addNews({ key, kind, body, time }) {
    if (kind === "progress" && !this.#steps.has(key)) return;
    const step = this.#stepAt(key, time);
    if (kind === "draft") step.live = (step.drafting ? step.live : "") + body.text;
    else step.live = kind === "retry" ? `${body.reason}; trying again` : body.message;
    step.drafting = kind === "draft";
    this.#draw(step);
  }

  /** A new stream drafts the reply that is under way from its start. */
  forgetDrafts() {
    for (const step of this.#steps.values()) step.drafting = false;
  }

  /** Once the run has ended, no call of it waits or is under way. */
  end() {
    for (const step of this.#steps.values()) {
      Object.assign(step, { over: true, live: "" });
      this.#draw(step);
    }
  }

  /** A call mends the earlier refusals of its tool, and the latest of a tool that does not exist. */
  #markAsCorrection(step) {
    for (const refused of this.#unmended) {
      const { tool, reason } = refused.entries[0].body;
      const later = effectOf(refused.key) !== effectOf(step.key);
      const same = tool === step.entries[0].body.tool || reason === "unknown_tool";
      if (!later || !same || branchOf(refused.key) !== branchOf(step.key)) continue;
      refused.mended = step;
      this.#unmended.delete(refused);
      this.#draw(refused);
    }
  }

  #stepAt(key, time) {
    if (!this.#steps.has(key)) {
      const content = make("div.content");
      const since = formatElapsed(Math.max(Date.parse(time) - this.#began, 0));
      const item = make("li", {}, make("time", { dateTime: time }, `+${since}`), content);
      item.style.setProperty("--depth", key.split("/").length - 1);
      this.#steps.set(key, { key, entries: [], live: "", content, item });
      this.#place(key, item);
    }
    return this.#steps.get(key);
  }

  /** Branches write at the same time, so a step goes after the last of its own branch. */
  #place(key, item) {
    const branch = branchOf(key);
    const kin = (other) => `${other.dataset.key}/`.startsWith(branch);
    const last = branch && [...this.element.children].findLast(kin);
    item.dataset.key = key;
    if (last) last.after(item);
    else this.element.append(item);
  }

  #draw(step) {
    step.item.className = step.entries[0]?.body.tool ? "call" : "";
    fill(step.content, stepContent(step));
  }
}
