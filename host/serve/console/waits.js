// Calls that wait for a person: who may decide one, and what became of it.

const verbs = {
  approve: "Approved",
  edit: "Edited and approved",
  deny: "Denied",
  answer: "Answered",
  result: "Result given",
};

/** A call's id gains a suffix whenever the user says more, and the journal has it without. */
export function waitId(pending) {
  return pending.id.replace(/@\d+$/, "");
}

export function mayDecide(caller, { kind }) {
  const forTheUser = kind === "question" || kind === "external";
  return caller.can.includes("approve") || (forTheUser && caller.can.includes("run"));
}

export function hasEnded({ status, error }) {
  return !["running", "interrupted", "paused"].includes(status) && error?.kind !== "outage";
}

export function whoDecided({ verdict, by, expired }) {
  if (expired) return "Denied, since nobody decided in time";
  return `${verbs[verdict] ?? "Decided"}${by ? ` by ${by}` : ""}`;
}

export function whoCancelled({ cancelled_by: by }) {
  return by ? `Cancelled by ${by}` : "Cancelled";
}

/**
 * The entries `{decision?, result?}` that ended a wait, or nothing while it lasts. The journal is
 * asked, since a run's report lists no pending calls while the run is busy with another.
 */
export function fateOf(run, id) {
  const start = run.entries.findIndex(({ body }) => body.pending?.id === id);
  if (start < 0) return hasEnded(run) ? {} : undefined;
  const later = run.entries.slice(start + 1).filter(({ key }) => key === run.entries[start].key);
  if (!later.length && !hasEnded(run)) return undefined;
  const nextWait = later.findIndex(({ kind }) => kind === "pending");
  const own = nextWait < 0 ? later : later.slice(0, nextWait);
  const find = (wanted) => own.find(({ kind }) => kind === wanted);
  return { decision: find("decision"), result: find("result") };
}
