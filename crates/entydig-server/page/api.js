// Requests to the server. `npm run types` checks their use against openapi.json.

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @typedef {Record<string, string | number | undefined>} Query */

/**
 * @param {string} method
 * @param {string} path
 * @param {Query} query
 * @param {object} [body]
 */
async function send(method, path, query, body) {
  const url = new URL(`api/${path}`, location.href);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) url.searchParams.set(name, String(value));
  }
  // Not a cookie, which browsers also send to other ports of the same host.
  const token = localStorage.getItem("token");
  const response = await fetch(url, {
    method,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Refusal(0, "The server does not answer. Is `entydig serve` still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ error: response.statusText }));
  throw new Refusal(response.status, problem.error);
}

/** @typedef {import("./openapi.js").paths} Paths */
/**
 * @template Operation
 * @typedef {Operation extends {responses: {200: {content: {"application/json": infer T}}}} ? T : never} Answer
 */
/**
 * @template Operation
 * @typedef {Operation extends {requestBody: {content: {"application/json": infer T}}} ? T & object : Blob} Sent
 */
/** @typedef {keyof Paths extends `/api/${infer P}` ? P : never} Path */

/**
 * @template {Path} P
 * @param {P} path
 * @param {Query} query
 * @returns {Promise<Answer<Paths[`/api/${P}`]["get"]>>}
 */
export const get = async (path, query = {}) => (await send("GET", path, query)).json();

/**
 * @template {Path} P
 * @param {P} path
 * @param {Sent<Paths[`/api/${P}`]["post"]>} body
 * @param {Query} query
 * @returns {Promise<Answer<Paths[`/api/${P}`]["post"]>>}
 */
export const post = async (path, body, query = {}) =>
  (await send("POST", path, query, body)).json();

/**
 * Saves what the server sends, under the name that it gives.
 * @param {Path} path
 */
export async function download(path) {
  const response = await send("GET", path, {});
  const link = document.createElement("a");
  const name = response.headers.get("content-disposition")?.split("''")[1] ?? "";
  link.download = decodeURIComponent(name);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** The name that this browser signs decisions with, if not the server's default. */
export const reviewer = () => localStorage.getItem("reviewer") || undefined;
