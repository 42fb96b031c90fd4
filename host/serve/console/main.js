// Starting up, and which page the address shows.
import { agentsPage } from "./agents_page.js";
import { get } from "./api.js";
import { fill, ignoreSecondClicks, make } from "./dom.js";
import { inboxPage } from "./inbox_page.js";
import { forever, keepLooking, keepTrying } from "./refresh.js";
import { runsPage } from "./runs_page.js";
import { offerSignOut, signInForm } from "./sign_in.js";
import { offerThemes } from "./theme.js";
import { tryPage } from "./try_page.js";
import { mayDecide } from "./waits.js";

/** The first that a token may see is where it lands. */
const pages = [
  { path: "try", title: "Try", right: "run", render: tryPage },
  { path: "inbox", title: "Inbox", right: "read", render: inboxPage },
  { path: "runs", title: "Runs", right: "read", render: runsPage },
  { path: "agents", title: "Agents", render: agentsPage },
];

const main = document.querySelector("main");
const nav = document.querySelector("nav");

/** Keeps the count beside the inbox's link true. Returns the function that refreshes it now. */
function countInbox(caller) {
  const link = nav.querySelector("[href='#/inbox']");
  if (!link) return () => {};
  const count = link.appendChild(make("span.count"));
  return keepLooking(forever, 5000, async () => {
    const { runs, next } = await get("v1/runs?status=paused&limit=100");
    const mine = runs.flatMap((run) => run.pending).filter((call) => mayDecide(caller, call));
    fill(count, mine.length && `${mine.length}${next ? "+" : ""}`);
  });
}

function start(caller) {
  const allowed = pages.filter(({ right }) => !right || caller.can.includes(right));
  const links = allowed.map(({ path, title }) => make("a", { href: `#/${path}` }, title));
  fill(nav, links);
  offerSignOut(caller);
  const inboxChanged = countInbox(caller);
  let visit;

  const route = () => {
    visit?.abort();
    visit = new AbortController();
    const { signal } = visit;
    const [, path, id, query] = location.hash.match(/^(?:#\/([a-z]*)\/?([^?]*)\??(.*))?/);
    const page = allowed.find((each) => each.path === path) ?? allowed[0];
    for (const link of links) link.ariaCurrent = link.hash === `#/${page.path}` ? "page" : null;
    document.title = `${page.title} · Mortise`;
    // The last page is no longer kept up to date, so it must not stay to be acted on.
    fill(main);
    keepTrying(signal, async () => {
      const { agents } = await get("v1/agents", signal);
      const place = { id: decodeURIComponent(id ?? ""), query: new URLSearchParams(query) };
      fill(main, page.render({ caller, agents, signal, inboxChanged, ...place }));
      (main.querySelector(".composer textarea") ?? main).focus({ preventScroll: true });
    });
  };
  addEventListener("hashchange", route);
  route();
}

offerThemes();
ignoreSecondClicks();
keepTrying(forever, async () => {
  try {
    start(await get("v1/me"));
  } catch (error) {
    if (error.status !== 401) throw error;
    fill(main, signInForm(start)).querySelector("input").focus();
  }
});
