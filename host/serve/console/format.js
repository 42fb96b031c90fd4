// Values, as people read them.

const hiddenCharacters = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Spells out each character that could hide or reorder others. */
export function reveal(text) {
  const spell = (character) =>
    character
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join("");
  return text.replace(hiddenCharacters, spell);
}

export function formatJson(value, indent = 2) {
  return reveal(JSON.stringify(value, null, indent));
}

/** Text as it is, and any other value as JSON. */
export function formatValue(value, indent = 2) {
  return typeof value === "string" && value ? reveal(value) : formatJson(value, indent);
}

/** Nothing is rounded, since this also shows limits. */
export function formatDuration(ms) {
  if (ms < 1000) return `${ms} ms`;
  const parts = [
    [Math.floor(ms / 86_400_000), "d"],
    [Math.floor(ms / 3_600_000) % 24, "h"],
    [Math.floor(ms / 60_000) % 60, "min"],
    [(ms % 60_000) / 1000, "s"],
  ];
  return parts.flatMap((part) => (part[0] ? part : [])).join(" ");
}

/** A measured time, to no more detail than is of use at its size. */
export function formatElapsed(ms) {
  const unit = (ms >= 3_600_000 && 60_000) || (ms >= 60_000 && 1000) || (ms >= 1000 && 100) || 1;
  return formatDuration(Math.round(ms / unit) * unit);
}

export function formatTime(iso) {
  return new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}

/** Joins the facts that there are. */
export function dotted(...facts) {
  return facts.filter(Boolean).join(" · ");
}

export function formatTokens({ input_tokens = 0, output_tokens = 0 }) {
  return `${input_tokens.toLocaleString()} in · ${output_tokens.toLocaleString()} out`;
}

export function countOf(number, one, many = `${one}s`) {
  return `${number.toLocaleString()} ${number === 1 ? one : many}`;
}
