import type { VNode } from "preact";
import { count } from "../core/format";
import { job, tell } from "../core/notices";
import { Ask, Field } from "../parts/forms";

export function SeedsField(): VNode {
  const hint = "Addresses, domains, URLs, hashes, CVEs, technique ids or names. Defanged is fine.";
  return <Field name="seeds" label="Values, one a line" rows={5} code required hint={hint} />;
}

export function seedsOf(text = ""): { type: string; value: string }[] {
  const lines = text.split("\n").filter((line) => line.trim());
  return lines.map((value) => ({ type: "auto", value }));
}

export interface Built {
  truncated?: boolean;
}

export const truncatedBuild = "There was more than one build adds. Expand a node to add more.";

export function AddSeeds({ path }: { path: string }): VNode {
  const add = async (values: Record<string, string>): Promise<void> => {
    const seeds = seedsOf(values.seeds);
    const built = await job<Built>("Adding values", `${path}/seeds`, { seeds });
    tell(built.truncated ? truncatedBuild : `The graph was built on from ${count(seeds.length, "value")}`);
  };
  return (
    <Ask label="Add values" title="Build on from more values" verb="Add" id={`${path}/seeds`} submit={add}>
      <SeedsField />
    </Ask>
  );
}
