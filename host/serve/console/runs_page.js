import { listRuns } from "./api.js";
import { badge, field, fill, form, make, reconcile, runLink, select } from "./dom.js";
import { formatTime, formatTokens } from "./format.js";
import { keepLooking } from "./refresh.js";
import { runPage } from "./run_page.js";

const statuses = ["running", "paused", "done", "limit", "failed", "cancelled", "interrupted"];
const pageSize = 50;

/** Each has a heading, a cell's tag, and its content. A phone leaves out those that are `extra`. */
const columns = [
  ["Status", "td", (run) => badge(run.status)],
  ["Input", "td.clipped", (run) => runLink(run.run, run.input || run.run)],
  ["Agent", "td.extra", (run) => run.agent],
  ["Scope", "td", (run) => run.scope],
  ["Calls", "td.extra", (run) => String(run.usage.tool_calls)],
  ["Corrections", "td.extra", (run) => String(run.usage.corrections)],
  ["Tokens", "td.faint.extra", (run) => formatTokens(run.usage)],
  ["Started", "td.faint", (run) => formatTime(run.created)],
];

function filters({ caller, agents, query }, apply) {
  const choice = (name, words) =>
    select(name, [["", "any"], ...words.map((word) => [word, word])], query.get(name));
  const text = (name, placeholder) =>
    make("input", { name, type: "search", value: query.get(name) ?? "", placeholder });
  const agentNames = agents.map(({ name }) => name);
  return form(
    "form.row.filters",
    apply,
    field("Search", text("q", "Part of a message, a name or an id")),
    field("Status", choice("status", statuses)),
    field("Agent", choice("agent", agentNames)),
    caller.scope === "*" && field("Exact scope", text("scope", "any")),
    query.has("conversation") && field("Conversation", text("conversation", "any")),
    make("button", {}, "Search"),
  );
}

function row(run) {
  const cells = columns.map(([, tag, content]) => make(tag, {}, content(run)));
  return make("tr", {}, cells);
}

export function runsPage(page) {
  if (page.id) return runPage(page);

  const filter = Object.fromEntries(page.query);
  const rows = make("tbody");
  const foot = make("p", {}, make("span.empty", {}, "Looking…"));
  let shownFoot;
  // A search may read the whole store, so it is seldom repeated unasked.
  const lookAgain = keepLooking(page.signal, filter.q ? 60_000 : 3000, async () => {
    const { runs, next } = await listRuns(filter, pageSize, page.signal);
    reconcile(rows, runs, (run) => `${run.run} ${run.status} ${run.updated}`, row);
    const state = `${next} ${runs.length}`;
    if (state === shownFoot) return;
    shownFoot = state;
    const href = `#/runs?${new URLSearchParams({ ...filter, cursor: next })}`;
    fill(
      foot,
      !runs.length && make("span.empty", {}, "No run matches."),
      next && make("a", { href }, "Older runs"),
    );
  });
  const apply = (fields) => {
    const given = Object.entries(fields).filter(([, value]) => value.trim());
    location.hash = `/runs?${new URLSearchParams(given.map(([name, value]) => [name, value.trim()]))}`;
    lookAgain();
  };
  const headings = columns.map(([name, tag]) => make(tag.replace("td", "th"), {}, name));
  const table = make("table.runs", {}, make("thead", {}, make("tr", {}, headings)), rows);
  return [make("h1", {}, "Runs"), filters(page, apply), make("div.card.flush", {}, table), foot];
}
