import type { VNode } from "preact";
import { may, write } from "../core/api";
import { number } from "../core/format";
import { runJob, tell } from "../core/notices";
import { Link } from "../core/router";
import { Badge } from "../parts/layout";
import { Name } from "../parts/name";
import { sources, type Polled } from "./types";

export interface Outcome {
  added: number;
  changed: number;
  unchanged: number;
  withdrawn: number;
}

function healthOf(source: Polled): string {
  if (source.retracted) return "retracted";
  if (!source.enabled) return "disabled";
  if (source.last_error) return "failing";
  if (source.last_success_at) return "healthy";
  return source.kind === "push" ? "nothing yet" : "not polled yet";
}

export function Health({ of }: { of: Polled }): VNode {
  return <Badge of={healthOf(of)} />;
}

export function SourceLink({ id, name }: { id: string; name?: string | null }): VNode {
  return <Link to={`/sources/${id}`}>{name ?? <Name id={id} />}</Link>;
}

export function mayPoll(source: Polled): boolean {
  return may("intel.manage") && source.kind !== "push" && source.enabled && !source.retracted;
}

/** What a poll or an edition changed, without the counts that are 0. */
export function changesIn(outcome: Outcome): string {
  const changes = (["added", "changed", "withdrawn"] as const).filter((name) => outcome[name] > 0);
  return changes.map((name) => `${number(outcome[name])} ${name}`).join(", ") || "nothing new";
}

export async function poll({ id, name }: Polled, force = false): Promise<void> {
  const [outcome] = await runJob<Outcome>(`Polling ${name}`, () => write("POST", `${sources}/${id}/poll`, { force }));
  tell(`${name}: ${changesIn(outcome)}`);
}
