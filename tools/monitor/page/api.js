// Asks the monitor. The page polls, so a page that is slow or hidden just asks less often.

/** The monitor answered, and said why it will not. */
export class Refusal extends Error {}

/** It did not answer. */
export class Silence extends Error {
  mayPass = true;
}

const storeTimeoutMs = 120000; // A disk may be slow.

function urlOf(path, query) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  return `api/${path}?${new URLSearchParams(given)}`;
}

/** `form` is the method that reads the answer's body. */
async function get(path, query, form, timeoutMs = 10000) {
  try {
    const response = await fetch(urlOf(path, query), { signal: AbortSignal.timeout(timeoutMs) });
    if (!response.ok) throw Object.assign(new Refusal(await response.text()), { mayPass: response.status === 503 });
    return await response[form]();
  } catch (error) {
    throw error instanceof Refusal ? error : new Silence("The monitor cannot be reached.");
  }
}

/** Each has `width` values, but for the last, which has the rest. */
function readColumns(buffer) {
  const end = new Uint8Array(buffer).indexOf(10);
  const answer = JSON.parse(new TextDecoder().decode(buffer.slice(0, end)));
  const values = new Float32Array(buffer.slice(end + 1));
  answer.columns.forEach((column, at, { length }) =>
    (column.values = values.subarray(at * answer.width, at + 1 < length ? (at + 1) * answer.width : undefined)));
  return answer;
}

export const getNodes = (node) => get("nodes", { node }, "json");
export const getFrames = (query) => get("frames", query, "arrayBuffer").then(readColumns);

export const storedUrl = (what, query) => urlOf(`store/${what}`, query);
export const getStored = (what, query, form = "json") => get(`store/${what}`, query, form, storeTimeoutMs);
export const getStoredColumns = (what, query) => getStored(what, query, "arrayBuffer").then(readColumns);

/** Runs `step` for ever while the page is in sight, pausing for as many milliseconds as it returns. */
export async function repeat(step) {
  for (;;) {
    const pauseMs = document.hidden ? 200 : await step().catch((error) => (console.error(error), 1000));
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}
