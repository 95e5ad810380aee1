import { Store } from "./store";

/** The share of the present upload that has been sent. */
export const uploaded = new Store<number | undefined>(undefined);

/** As fetch, which cannot tell how far an upload has come. */
export function upload(method: string, path: string, body: Blob | FormData, headers: Record<string, string>): Promise<Response> {
  return new Promise<Response>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, path);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = (event) => uploaded.set(event.loaded / (event.total || 1));
    request.onerror = request.onabort = reject;
    request.onload = () => resolve(new Response(request.responseText || null, { status: request.status }));
    uploaded.set(0);
    request.send(body);
  }).finally(() => uploaded.set(undefined));
}

function fingerprint(request: unknown): string {
  const text = JSON.stringify(request, (_, value: unknown) => {
    if (value instanceof File) return [value.name, value.size, value.lastModified];
    return value instanceof FormData ? [...value] : value;
  });
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 16777619) ^ text.charCodeAt(i)) >>> 0;
  return String(hash);
}

/** After so long, the same request is meant anew, and is no repeat of one whose answer was lost. */
const repeatMillis = 15 * 60_000;

/** The Idempotency-Key of a request, which stays the same, across a reload too, until the request is known to be answered. */
export function keyFor(request: unknown): { key: string; answered: () => void } {
  const slot = `unanswered ${fingerprint(request)}`;
  const kept = sessionStorage.getItem(slot) ?? "";
  const isRecent = Date.now() - parseInt(kept) < repeatMillis;
  const key = isRecent ? kept : [Date.now(), ...crypto.getRandomValues(new Uint32Array(4))].join("-");
  sessionStorage.setItem(slot, key);
  return { key, answered: () => sessionStorage.removeItem(slot) };
}
