// Other people's changes. A browser has six connections to a server, so one tab holds the stream and tells the others.
import { refresh } from "./cache";

/** The kind that stands for whatever was missed while there was no stream. */
const anything = "*";

/**
 * The kinds that can alter a costly read. A job is polled until it ends.
 * Any other read follows every kind but `log_batch`, which shippers change all the time.
 */
const concerns: [RegExp, string[]][] = [
  [/^\/api\/users/, ["user"]],
  [/^\/logs/, ["log_batch"]],
  [/^\/analyses/, ["analysis"]],
  [/^\/api\/jobs\//, []],
  [/^\/api\/alerts\?.*object_id/, ["alert", "object"]],
  [/^\/api\/alerts/, ["alert"]],
  [/^\/api\/analysis\/reports/, ["report", "investigation", "object", "retraction"]],
  [/^\/api\/(analysis\/)?investigations/, ["investigation", "object", "report", "allowlist", "user", "retraction"]],
  [/^\/api\/objects\/[^/]+\/coverage/, ["object", "rule", "run", "alert"]],
  [/^\/api\/(objects|lookup)/, ["object", "investigation", "allowlist", "source", "retraction"]],
  [/^\/api\/sources(\/[^/]+)?(\?|$)/, ["source", "object", "allowlist", "retraction"]],
];

export function followedBy(path: string): (kind: string) => boolean {
  const kinds = concerns.find(([pattern]) => pattern.test(path))?.[1];
  return (kind) => kind === anything || (kinds ? kinds.includes(kind) : kind !== "log_batch");
}

const pause = (milliseconds: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, milliseconds));
const heard = new Set<string>();
let catchingUp = false;

/** Refreshes at most once a second, and in a hidden tab not at all until it is shown. */
async function catchUp(): Promise<void> {
  if (catchingUp) return;
  catchingUp = true;
  while (heard.size > 0 && !document.hidden) {
    await pause(100);
    const kinds = [...heard];
    heard.clear();
    await refresh(kinds);
    await pause(900);
  }
  catchingUp = false;
}

function hear(kind: string): void {
  heard.add(kind);
  void catchUp();
}

/** Holds the stream until told to stop. The browser reconnects after a lost connection, but not after a refusal. */
async function listen(tell: (kind: string) => void, stop: AbortSignal): Promise<void> {
  while (!stop.aborted) {
    const stream = new EventSource("/api/changes/stream");
    stream.onopen = () => tell(anything);
    stream.onmessage = (event: MessageEvent<string>) => tell(JSON.parse(event.data).kind);
    await new Promise<void>((resolve) => {
      stop.onabort = () => resolve();
      stream.onerror = () => stream.readyState === EventSource.CLOSED && pause(5000).then(resolve);
    });
    stream.close();
  }
}

function joinTabs(user: string): () => void {
  const name = `changes ${user}`;
  const stop = new AbortController();
  const tabs = new BroadcastChannel(name);
  tabs.onmessage = (event: MessageEvent<string>) => hear(event.data);
  document.addEventListener("visibilitychange", catchUp, { signal: stop.signal });
  const tell = (kind: string): void => {
    hear(kind);
    tabs.postMessage(kind);
  };
  const lead = (): Promise<void> => listen(tell, stop.signal);
  // Only secure origins have locks. A request for one is rejected when this tab stops waiting for its turn.
  if (navigator.locks) navigator.locks.request(name, { signal: stop.signal }, lead).catch(() => undefined);
  else void lead();
  return () => {
    stop.abort();
    tabs.close();
  };
}

/** Keeps the open page up to date until the function that it gives is called. */
export function followChanges(user: string): () => void {
  let leave = joinTabs(user);
  const done = new AbortController();
  // A page that the browser keeps for Back runs nothing, so it must not keep the stream from the other tabs.
  const rejoin = (event: PageTransitionEvent): void => {
    if (!event.persisted) return;
    leave = joinTabs(user);
    hear(anything);
  };
  addEventListener("pagehide", () => leave(), { signal: done.signal });
  addEventListener("pageshow", rejoin, { signal: done.signal });
  return () => {
    done.abort();
    leave();
  };
}
