// The UI's only door to the server: the public API, with the login's cookie.
import { useEffect, useState } from "preact/hooks";
import { changed, useQuestion, type Reading } from "./cache";
import { followedBy } from "./changes";
import { Refusal } from "./errors";
import { address, asOf, withParams } from "./router";
import { Store } from "./store";
import { keyFor, upload } from "./transport";

export { changed, type Reading } from "./cache";
export { messageOf, Refusal } from "./errors";

export interface Caller {
  user_id: string;
  username: string;
  role: string;
  permissions: string[];
  tenant_id: string;
  csrf_token: string;
  read_only: boolean;
}

export interface Actor {
  kind: string;
  id: string;
  name: string;
}

export interface Paged<T> {
  items: T[];
  total: number;
  page: number;
  page_size: number;
}

/** Who is logged in: undefined until that is known, and null for nobody. */
export const caller = new Store<Caller | null | undefined>(undefined);

/** Set when the login has ended under an open page, which stays so that nothing typed is lost. */
export const lapsed = new Store(false);

/** Tells a refusal from a login that has ended, or that another tab has replaced. It reports whether to try again. */
async function renewed(known: Caller): Promise<boolean> {
  const response = await fetch("/api/auth/me").catch(() => undefined);
  if (response?.status === 401) lapsed.set(true);
  if (!response?.ok) return false;
  const now: Caller = await response.json();
  caller.set(now);
  return now.user_id === known.user_id && now.csrf_token !== known.csrf_token;
}

export async function send(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<Response> {
  const signed = { "X-CSRF-Token": caller.value?.csrf_token ?? "", ...headers };
  const isFile = body instanceof Blob || body instanceof FormData;
  const answer = isFile ? upload(method, path, body, signed) : fetch(path, { method, headers: signed, body: JSON.stringify(body) });
  const response = await answer.catch(() => {
    throw new Refusal(0, "the server cannot be reached; check that it is running, and try again");
  });
  if (response.ok) return response;
  if ([401, 403].includes(response.status) && caller.value && (await renewed(caller.value))) return send(method, path, body, headers);
  if (lapsed.value && !path.endsWith("/login")) throw new Refusal(401, "your login has ended; log in, and try again");
  if (response.status === 412) {
    await changed();
    throw new Refusal(412, "someone else changed this in the meantime, so nothing was done; check it as it is now, and try again");
  }
  const problem: Record<string, string | undefined> = await response.json().catch(() => ({}));
  throw new Refusal(
    response.status,
    problem.rejection_reason ?? problem.detail ?? problem.error ?? `the server answered ${response.status}`,
  );
}

/** A path of the API, at the moment that is being shown. */
export function dated(path: string): string {
  return withParams(path, { as_of: asOf() });
}

async function read<T>(path: string): Promise<{ data: T; etag?: string }> {
  const response = await send("GET", path);
  const data = await (response.headers.get("Content-Type")?.includes("json") ? response.json() : response.text());
  return { data, etag: response.headers.get("ETag") ?? undefined };
}

export async function get<T>(path: string): Promise<T> {
  return (await read<T>(path)).data;
}

/** The sequence of the moment that an as_of stands for. Any read tells, so this makes a small one. */
export async function momentServed(as_of: string | number): Promise<number> {
  const response = await send("GET", withParams("/api/users", { page_size: 1, as_of }));
  return Number(response.headers.get("X-As-Of-Sequence"));
}

/** The header with which a write is refused if the thing is no longer as it was read. */
export function ifMatch(etag: string | undefined): Record<string, string> {
  return etag ? { "If-Match": etag } : {};
}

/** Changes something, and reads the screen again. A POST that is repeated after a lost answer is done only once. */
export async function write<T = unknown>(method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<T> {
  const once = method === "POST" && !path.endsWith("/login") ? keyFor([path, body, headers]) : undefined;
  try {
    const response = await send(method, path, body, once ? { "Idempotency-Key": once.key, ...headers } : headers);
    const answer = response.status === 204 ? undefined : await response.json();
    once?.answered();
    void changed();
    return answer;
  } catch (error) {
    if (error instanceof Refusal && !error.passing && error.status < 500) once?.answered();
    throw error;
  }
}

/** Saves an answer as a file. A plain link would lack the CSRF header, and would save an error as if it were the file. */
export async function download(path: string, name: string): Promise<void> {
  save(await (await send("GET", path)).blob(), name);
}

export function save(content: Blob, name: string): void {
  const url = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

interface ReadOptions<T> {
  /** How many milliseconds to wait before reading again, or false. */
  again?: (data: T) => number | false;
  /** Read the present, whatever moment is being shown. */
  present?: boolean;
}

/** Reads a path, or with null nothing, and again whenever anybody changes what it shows. */
export function useRead<T>(path: string | null, options: ReadOptions<T> = {}): Reading<T> {
  address.use();
  const url = path === null || options.present ? path : dated(path);
  const live = options.present || !asOf();
  return useQuestion(
    url === null ? null : { key: url, ask: () => read<T>(url), ...(live && { again: options.again, follows: followedBy(url) }) },
  );
}

/** Asks whenever the key changes, or with null not at all, and again after one's own changes. */
export function useAnswer<T>(key: string | null, ask: (key: string) => Promise<T>, again?: ReadOptions<T>["again"]): Reading<T> {
  const [asker] = useState(Math.random);
  return useQuestion(key === null ? null : { key: `${asker} ${key}`, ask: async () => ({ data: await ask(key) }), again });
}

/** Asks what a request would do. That changes nothing, so the screen is not read again. */
export async function preview<T>(path: string, body: unknown): Promise<T> {
  return (await send("POST", path, body)).json();
}

/** Asks once for each key, or with null not at all: for a preview, which is costly and is refused once the thing is done. */
export function useOnce<T>(key: unknown, ask: () => Promise<T>): Reading<T> {
  const [last, setLast] = useState<Reading<T> & { key?: unknown }>({});
  useEffect(() => {
    if (key === null) return;
    let wanted = true;
    ask().then(
      (data) => wanted && setLast({ key, data }),
      (error: Refusal) => wanted && setLast({ key, error }),
    );
    return () => void (wanted = false);
  }, [key]);
  return last.key === key ? last : {};
}

/** Whether the caller may read with a permission. */
export function holds(permission: string): boolean {
  return caller.value?.permissions.includes(permission) ?? false;
}

/** Whether the caller may change something with a permission, which nobody may in the past or in a replay. */
export function may(permission: string): boolean {
  return holds(permission) && !asOf() && !caller.value?.read_only;
}

export function runsInstallation(): boolean {
  return caller.value?.tenant_id === "default";
}

/** A hook: the names of the tenant's users by their ids. */
export function useNames(): Map<string, string> {
  const { data } = useRead<Paged<{ user_id: string; username: string }>>("/api/users?page_size=200");
  return new Map(data?.items.map((user) => [user.user_id, user.username]));
}
