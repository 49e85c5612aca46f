// Requests to Curaloop. The token lies in a cookie that scripts cannot read, masked by a key that only this origin has.

const KEY = "curaloop key";
const HERE = location.pathname.replace(/\/$/, "");

export class Refusal extends Error {
  /** @param {string} message @param {number} status 0 if no answer came. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {unknown} [body] @param {{seconds?: number, method?: string}} [how] @returns {Promise<any>} */
export async function ask(path, body, { seconds = 10, method = body === undefined ? "GET" : "POST" } = {}) {
  const headers = { "Content-Type": "application/json", "X-Curaloop-Key": localStorage.getItem(KEY) ?? "" };
  const request = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(seconds * 1000) };
  const response = await fetch(`${HERE}/${path}`, request).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.ok && answer) return answer;
  throw new Refusal(answer?.error ?? "Curaloop does not answer.", answer ? (response?.status ?? 0) : 0);
}

/** @param {string} token */
export async function signIn(token) {
  localStorage.setItem(KEY, (await ask("session", { token }, { seconds: 30 })).key);
}

export async function signOut() {
  localStorage.removeItem(KEY);
  await ask("session", undefined, { method: "DELETE" });
}

export function hasKey() {
  return localStorage.getItem(KEY) !== null;
}
