// The service's API.
import { Refusal, Unreachable } from "./errors.js";
import { endSession } from "./session.js";

/** A connection that died with its service may never say so. */
const patience = 20_000;

/** A stream that is alive sends at least a comment, several times in this long. */
const longestSilence = 60_000;

/** Keeps the digits of an integer that a double cannot hold: an approver must see what would run. */
export function parseJson(text) {
  return JSON.parse(text, (_key, value, context) => {
    const inexact = Number.isInteger(value) && !Number.isSafeInteger(value);
    return inexact && context ? JSON.rawJSON(context.source) : value;
  });
}

function lost(error) {
  throw error.name === "AbortError" ? error : new Unreachable();
}

/** Only in memory, since a browser may write even a tab's own storage to disk. */
let ownToken;

async function send(path, { headers, token = ownToken, ...options }) {
  const authorization = token && { Authorization: `Bearer ${token}` };
  const request = { ...options, headers: { ...authorization, ...headers } };
  const response = await fetch(path, request).catch(lost);
  if (response.ok) return response;
  // The token has been withdrawn since it signed in.
  if (response.status === 401 && token && token === ownToken) endSession();
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(response.status, problem.error?.message);
}

async function ask(path, options) {
  const response = await send(path, options);
  return parseJson(await response.text().catch(lost));
}

export function get(path, signal) {
  const signals = [AbortSignal.timeout(patience), signal].filter(Boolean);
  return ask(path, { signal: AbortSignal.any(signals) });
}

export async function download(path) {
  return (await send(path, {})).blob().catch(lost);
}

export function post(path, body = {}, headers = {}) {
  return ask(path, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
    signal: body.wait ? undefined : AbortSignal.timeout(patience),
  });
}

/** Gives the token's caller, and sends the token from now on. */
export async function adoptToken(token) {
  const caller = await ask("v1/me", { token });
  ownToken = token;
  return caller;
}

export function runPath(id) {
  return `v1/runs/${encodeURIComponent(id)}`;
}

/**
 * Up to `wanted` runs that fit `filter`, and the cursor of the `next`. A page of a search may be
 * short or empty before the end, so this goes on until it has enough.
 */
export async function listRuns(filter, wanted, signal) {
  const runs = [];
  let next = filter.cursor;
  do {
    const limit = Math.min(wanted - runs.length, 1000);
    const query = new URLSearchParams({ ...filter, limit, ...(next && { cursor: next }) });
    const page = await get(`v1/runs?${query}`, signal);
    runs.push(...page.runs);
    next = page.next;
  } while (next && runs.length < wanted);
  return { runs, next };
}

/** A run's events after the first `seen` entries. EventSource is of no use: it sends no token. */
export async function* events(id, seen, signal) {
  const headers = { "Last-Event-ID": seen };
  const silence = new AbortController();
  const options = { headers, signal: AbortSignal.any([signal, silence.signal]) };
  const response = await send(`${runPath(id)}/events`, options);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const read = () => {
    const timer = setTimeout(() => silence.abort(new Unreachable()), longestSilence);
    return reader
      .read()
      .catch(lost)
      .finally(() => clearTimeout(timer));
  };
  let unfinished = "";
  for (let piece = await read(); !piece.done; piece = await read()) {
    const blocks = (unfinished + piece.value).split("\n\n");
    unfinished = blocks.pop();
    for (const block of blocks) {
      const lines = block.split("\n");
      const value = (name) => lines.find((line) => line.startsWith(name))?.slice(name.length);
      const data = value("data: ");
      if (data) yield { name: value("event: "), id: value("id: "), data: parseJson(data) };
    }
  }
}
