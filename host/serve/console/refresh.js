// Asking the service again and again, and saying so while that fails.
import { fill } from "./dom.js";
import { explain, isLasting } from "./errors.js";

const banner = document.querySelector("#trouble");

/** Each loop's present trouble, so that one's success does not hide another's failure. */
const troubles = new Map();

function note(loop, error) {
  if (error) troubles.set(loop, explain(error) + (isLasting(error) ? "" : " Trying again…"));
  else troubles.delete(loop);
  const [words = ""] = troubles.values();
  if (banner.textContent !== words) fill(banner, words);
}

/**
 * Runs `look` again and again, `interval` ms apart, until it returns true, the service refuses it
 * for good, or `signal` aborts. The function that this returns cuts the next wait short.
 */
export function keepLooking(signal, interval, look) {
  let wake = () => {};
  signal.addEventListener("abort", () => note(look, null));
  (async () => {
    while (!signal.aborted) {
      const woken = new Promise((resolve) => {
        wake = resolve;
      });
      try {
        const finished = await look();
        note(look, null);
        if (finished) return;
      } catch (error) {
        if (signal.aborted) return;
        note(look, error);
        if (isLasting(error)) return;
      }
      await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, interval))]);
    }
  })();
  return () => wake();
}

/** Runs `action` until it has worked once. */
export function keepTrying(signal, action) {
  keepLooking(signal, 2000, async () => {
    await action();
    return true;
  });
}

/** The signal of what goes on for as long as the page is open. */
export const forever = new AbortController().signal;
