// The UI's only door to the server: the public API, with the login's cookie.
import { useEffect, useState } from "preact/hooks";
import { capital } from "./format";
import { address, asOf, withParams } from "./router";
import { Store } from "./store";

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

/** Counts changes. Whatever is on the screen is read again after each. */
const changes = new Store(0);

export function changed(): void {
  changes.set(changes.value + 1);
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(capital(message));
  }

  /** Whether the same request may succeed later. */
  get passing(): boolean {
    return [0, 401, 429, 502, 503, 504].includes(this.status);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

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
  const raw = body === undefined || body instanceof Blob || body instanceof FormData;
  const response = await fetch(path, {
    method,
    headers: { "X-CSRF-Token": caller.value?.csrf_token ?? "", ...headers },
    body: raw ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Refusal(0, "the server cannot be reached; check that it is running, and try again");
  });
  if (response.ok) return response;
  if ([401, 403].includes(response.status) && caller.value && (await renewed(caller.value))) return send(method, path, body, headers);
  if (lapsed.value && !path.endsWith("/login")) throw new Refusal(401, "your login has ended; log in, and try again");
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

export async function get<T>(path: string): Promise<T> {
  const response = await send("GET", path);
  return (response.headers.get("Content-Type")?.includes("json") ? response.json() : response.text()) as Promise<T>;
}

/** The sequence of the moment that an as_of stands for. Any read tells, so this makes a small one. */
export async function momentServed(as_of: string | number): Promise<number> {
  const response = await send("GET", withParams("/api/users", { page_size: 1, as_of }));
  return Number(response.headers.get("X-As-Of-Sequence"));
}

export async function write<T = unknown>(method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<T> {
  const response = await send(method, path, body, headers);
  changed();
  return (response.status === 204 ? undefined : response.json()) as T;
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

export interface Reading<T> {
  data?: T;
  error?: Refusal;
}

interface ReadOptions<T> {
  /** How many milliseconds to wait before reading again, or false. */
  again?: (data: T) => number | false;
  /** Read the present, whatever moment is being shown. */
  present?: boolean;
}

/** Reads a path, or with null nothing. */
export function useRead<T>(path: string | null, options: ReadOptions<T> = {}): Reading<T> {
  address.use();
  const url = path === null || options.present ? path : dated(path);
  return useAnswer(url, get<T>, options.present || !asOf() ? options.again : undefined);
}

/** Asks whenever the key changes, or with null not at all. An answer stays on the screen while it is asked for again. */
export function useAnswer<T>(key: string | null, ask: (key: string) => Promise<T>, again?: ReadOptions<T>["again"]): Reading<T> {
  const [last, setLast] = useState<Reading<T> & { key: string | null }>({ key });
  useEffect(() => {
    let wanted = true;
    let timer: number | undefined;
    const show = (reading: Reading<T>, wait: number | false | undefined): void => {
      if (!wanted) return;
      // What was read outlasts a passing fault, and with it any form that is open.
      setLast((before) => (reading.error?.passing && before.key === key ? { ...before, ...reading } : { key, ...reading }));
      if (wait) timer = setTimeout(read, wait);
    };
    const read = (): void => {
      if (key === null) return;
      ask(key).then(
        (data) => show({ data }, again?.(data)),
        (error: Refusal) => show({ error }, error.passing && 2000),
      );
    };
    read();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key, changes.use()]);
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
