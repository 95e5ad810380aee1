// What is on the screen, kept true: components that ask the same share one request, and all ask again after a change.
import { QueryClient, QueryObserver, type Query } from "@tanstack/query-core";
import { useEffect, useState } from "preact/hooks";
import type { Refusal } from "./errors";

// Nothing outlives the screen that read it, so no page opens on old text.
const client = new QueryClient({ defaultOptions: { queries: { gcTime: 0, retry: false, networkMode: "always" } } });

export interface Reading<T> {
  data?: T;
  error?: Refusal;
  /** The version of the data, for If-Match. */
  etag?: string;
}

export interface Question<T> {
  /** Equal keys share an answer. */
  key: string;
  ask: () => Promise<{ data: T; etag?: string }>;
  /** How many milliseconds to wait before asking again, or false. */
  again?: (data: T) => number | false;
  /** Whether somebody else's change to this kind of thing calls for asking again. */
  follows?: (kind: string) => boolean;
}

/** An answer stays on the screen while it is asked for again. With null, nothing is asked. */
export function useQuestion<T>(question: Question<T> | null): Reading<T> {
  const key = question?.key;
  const [last, setLast] = useState<Reading<T> & { key?: string }>({});
  useEffect(() => {
    if (!question) return;
    const observer = new QueryObserver<{ data: T; etag?: string }, Refusal>(client, {
      queryKey: [key],
      queryFn: question.ask,
      meta: { follows: question.follows },
      notifyOnChangeProps: ["data", "error"],
      refetchInterval: ({ state }) => (state.error ? state.error.passing && 2000 : !!state.data && question.again?.(state.data.data)),
    });
    const show = (): void => {
      const { data, error, isPending, errorUpdateCount } = observer.getCurrentResult();
      // The library forgets a refusal while it asks again, but a screen may rest on one, such as that of a deleted source.
      if (isPending && errorUpdateCount > 0) return;
      // What was read outlasts a passing fault, and with it any form that is open.
      setLast({ key, error: error ?? undefined, ...(error && !error.passing ? {} : data) });
    };
    const leave = observer.subscribe(show);
    show();
    return leave;
  }, [key]);
  return last.key === key ? last : {};
}

/** Reads everything again, after a change of one's own. An answer that is under way may be older than it, and is dropped. */
export async function changed(): Promise<void> {
  await client.cancelQueries();
  await client.invalidateQueries();
}

/** Reads again what follows these kinds. Answers under way are awaited first, or a steady flow of changes would starve a slow one. */
export async function refresh(kinds: string[]): Promise<void> {
  const predicate = (query: Query): boolean => {
    const follows = query.meta?.follows as Question<unknown>["follows"];
    return !!follows && kinds.some(follows);
  };
  const underWay = client.getQueryCache().findAll({ predicate, fetchStatus: "fetching" });
  await Promise.allSettled(underWay.map((query) => query.promise));
  await client.invalidateQueries({ predicate }, { cancelRefetch: false });
}
