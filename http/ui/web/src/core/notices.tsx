// What is going on in the background, and what came of it, in one corner that screen readers announce.
import type { VNode } from "preact";
import { changed, messageOf, write } from "./api";
import { Store } from "./store";

interface Notice {
  id: number;
  text: string;
  tone: "good" | "bad" | "busy";
  progress?: number;
  topic?: string;
}

const notices = new Store<Notice[]>([]);
let lastID = 0;

function dismiss(id: number): void {
  notices.set(notices.value.filter((notice) => notice.id !== id));
}

function show(notice: Notice): void {
  notices.set([...notices.value.filter(({ id }) => id !== notice.id), notice].sort((a, b) => a.id - b.id));
}

/** Good news fades. Bad news stays until it is dismissed. A notice with a topic replaces the last one on it. */
export function tell(text: string, tone: "good" | "bad" = "good", topic?: string): void {
  const id = ++lastID;
  const last = topic && notices.value.find((notice) => notice.topic === topic);
  if (last) dismiss(last.id);
  show({ id, text, tone, topic });
  if (tone === "good") setTimeout(() => dismiss(id), 6000);
}

export async function attempt(action: () => Promise<unknown>): Promise<void> {
  await action().catch((error: unknown) => tell(messageOf(error), "bad"));
}

interface JobMessage<T> {
  type: string;
  progress: number;
  message: string;
  status: string;
  result: T;
  error: string | null;
}

/** Starts a job, shows its progress from its stream, and gives its result beside the answer that started it. */
export async function runJob<T, Started = unknown>(
  title: string,
  start: () => Promise<Started & { job_id: string }>,
): Promise<[T, Started]> {
  const id = ++lastID;
  show({ id, text: title, tone: "busy" });
  try {
    const started = await start();
    const result = await new Promise<T>((resolve, reject) => {
      const stream = new EventSource(`/api/jobs/${started.job_id}/stream`);
      stream.onerror = () =>
        stream.readyState === EventSource.CLOSED && reject(new Error(`${title}: the progress was lost, but the job goes on`));
      stream.onmessage = (event: MessageEvent<string>) => {
        const message: JobMessage<T> = JSON.parse(event.data);
        if (message.type === "progress") show({ id, text: `${title}: ${message.message}`, tone: "busy", progress: message.progress });
        if (message.type !== "done") return;
        stream.close();
        if (message.status === "success") resolve(message.result);
        else reject(new Error(`${title}: ${message.error ?? message.status}`));
      };
    });
    return [result, started];
  } finally {
    dismiss(id);
    changed();
  }
}

/** The usual case of runJob: a POST that answers with the job's id. */
export async function job<T>(title: string, path: string, body?: unknown): Promise<T> {
  const [result] = await runJob<T>(title, () => write("POST", path, body));
  return result;
}

export function Notices(): VNode {
  return (
    <div class="notices" role="status">
      {notices.use().map(({ id, text, tone, progress }) => (
        <div key={id} class={`notice ${tone}`}>
          <span>{text}</span>
          {tone === "busy" ? (
            <progress value={progress} aria-label="Progress" />
          ) : (
            <button class="quiet" aria-label="Dismiss" onClick={() => dismiss(id)}>
              ×
            </button>
          )}
        </div>
      ))}
    </div>
  );
}
