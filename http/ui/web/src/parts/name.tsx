// <Name id={…} /> names an object, user, investigation, rule, sample, report or scenario. A screen's names come in one request.
import type { VNode } from "preact";
import { dated, send } from "../core/api";
import { useQuestion } from "../core/cache";
import { words } from "../core/format";
import { address, asOf } from "../core/router";

interface Named {
  id: string;
  kind: string;
  name: string;
}

const mostIDs = 1000;
let batch: { path: string; ids: string[]; answer: Promise<Named[]> } | undefined;

async function askSoon(path: string, ids: string[]): Promise<Named[]> {
  await new Promise((resolve) => setTimeout(resolve));
  if (batch?.ids === ids) batch = undefined;
  return (await (await send("POST", path, { ids })).json()).items;
}

async function lookUp(path: string, id: string): Promise<{ data: string }> {
  if (batch?.path !== path || batch.ids.length === mostIDs) {
    const ids: string[] = [];
    batch = { path, ids, answer: askSoon(path, ids) };
  }
  batch.ids.push(id);
  const named = await batch.answer;
  return { data: named.find((item) => item.id === id)?.name ?? "" };
}

/** A hook: the name, or "" for what the caller may not read or is gone, or undefined until that is known. */
export function useName(id: string | null | undefined): string | undefined {
  address.use();
  const path = dated("/api/names");
  const { data, error } = useQuestion(id ? { key: `${path} ${id}`, ask: () => lookUp(path, id), follows: () => !asOf() } : null);
  return data ?? (error && "");
}

export function Name({ id }: { id: string | null | undefined }): VNode | null {
  const name = useName(id);
  if (!id) return null;
  if (name) return <>{name}</>;
  const unknown = id.includes("--") ? `unknown ${words(id.split("--")[0]!)}` : "unknown";
  return (
    <span class="about" title={id}>
      {name === undefined ? "…" : unknown}
    </span>
  );
}
