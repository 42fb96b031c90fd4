// Files, on their way to a run and from it.
import { download, runPath } from "./api.js";
import { form, make } from "./dom.js";
import { countOf } from "./format.js";

/** A chosen file, as `POST /v1/runs` takes it. */
export function readAttachment(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(reader.error);
    reader.onload = () => {
      const data = reader.result.split("base64,")[1] ?? "";
      resolve({ name: file.name, media_type: file.type, data });
    };
    reader.readAsDataURL(file);
  });
}

export function attachmentsLine({ attachments }) {
  const names = attachments?.map(({ name }) => name).join(", ");
  return names && make("p.faint.small.attached", {}, `Attached: ${names}`);
}

/** A link would send no token. The copy has no type, so that it can only be saved. */
async function save(run, { id, name }) {
  const bytes = await download(`${runPath(run)}/files/${encodeURIComponent(id)}`);
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function fileButtons({ run, files = [] }) {
  const saver = (file) => {
    const label = `Save ${file.name} (${countOf(file.size, "byte")})`;
    return form("form", () => save(run, file), make("button.file", {}, label));
  };
  return files.length > 0 && make("div.row", {}, files.map(saver));
}
