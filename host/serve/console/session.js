// What this tab remembers across a reload. The browser drops it with the tab, and so does signing out.

export function recall(name) {
  return JSON.parse(sessionStorage.getItem(name)) ?? undefined;
}

/** With no value, it forgets. */
export function remember(name, value) {
  try {
    sessionStorage.setItem(name, JSON.stringify(value ?? null));
  } catch {
    // Storage that is full must not stop a message from being sent.
  }
}

/** What the tab remembers of one caller is not for the next. */
export function beginSession({ name, scope }) {
  const caller = JSON.stringify([name, scope]);
  if (recall("caller") !== caller) sessionStorage.clear();
  remember("caller", caller);
}

/** Loading the page again also drops all that it showed, and ends every request. */
export function endSession() {
  sessionStorage.clear();
  location.reload();
}
