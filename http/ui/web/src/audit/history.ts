// Finds events, and the moments around them. A moment is the end of an append: events that were recorded together
// have no state between them, and as_of rounds down to the moment before.
import { get, momentServed, Refusal, type Actor } from "../core/api";
import { capital, when, words } from "../core/format";
import { withParams } from "../core/router";

export interface HistoryEvent {
  sequence: number;
  type: string;
  time: string;
  stream: string;
  actor: Actor;
  tenant_id: string;
  data: Record<string, unknown> | null;
  parked?: boolean;
}

export interface HistoryPage {
  items: HistoryEvent[];
  next: number | null;
}

/** The type of an event, or an action, in words: "Investigation created". */
export function inWords(type: string): string {
  const text = words(type.replace(/^auth\.|\.v\d+$/g, "").replaceAll(".", " ")).replace("authorized", "authorised");
  return capital(text);
}

export function happening(event: HistoryEvent): string {
  return inWords(event.type);
}

export function byWhom(event: HistoryEvent): string {
  return `by ${event.actor.name || "the system"} at ${when(event.time)} UTC`;
}

/** Which events count. With streams, those of any of them. */
export interface Scope {
  subject?: string;
  type?: string;
  streams?: string[];
}

/** The nearest event of a scope on one side of a sequence. */
export async function nearest(side: "before" | "after", sequence: number, scope: Scope): Promise<HistoryEvent | undefined> {
  const { streams = [""], ...filters } = scope;
  const search = async (stream: string, from: number): Promise<HistoryEvent[]> => {
    const { items, next } = await get<HistoryPage>(withParams("/api/audit/events", { ...filters, stream, [side]: from, limit: 1 }));
    return items.length > 0 || next === null ? items : search(stream, next);
  };
  const found = await Promise.all(streams.map((stream) => search(stream, sequence)));
  const inOrder = found.flat().sort((a, b) => a.sequence - b.sequence);
  return inOrder.at(side === "after" ? 0 : -1);
}

/** The last moment that lacks an event. */
export function momentBefore(sequence: number): Promise<number> {
  return momentServed(sequence - 1);
}

/** The first moment that has an event. An append may hold hundreds, so its end is found by doubling and then halving. */
export async function momentAfter(sequence: number): Promise<number> {
  let [low, high] = [sequence, Infinity];
  while (low < high) {
    const probe = high === Infinity ? 2 * low - sequence : Math.floor((low + high) / 2);
    const served = await momentServed(probe).catch((error: unknown) => {
      const pastTheEnd = error instanceof Refusal && error.status === 422 && probe > sequence;
      if (pastTheEnd) return probe;
      throw error;
    });
    if (served >= sequence) high = served;
    else low = probe + 1;
  }
  return high;
}

/** The last step of a scope up to a moment. Its first event stands for it, since the others follow from that one. */
export async function lastStep(moment: number, scope: Scope): Promise<HistoryEvent | undefined> {
  const last = await nearest("before", moment + 1, scope);
  return last && nearest("after", await momentBefore(last.sequence), scope);
}

export type Direction = "previous" | "next";

/** The step of a scope on either side of the one that holds an event. Each leads to another moment. */
export async function stepFrom(sequence: number, direction: Direction, scope: Scope): Promise<HistoryEvent | undefined> {
  if (direction === "previous") return lastStep(await momentBefore(sequence), scope);
  return nearest("after", await momentAfter(sequence), scope);
}
