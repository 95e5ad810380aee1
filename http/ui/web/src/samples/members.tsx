// The tree of what a file held.
import type { VNode } from "preact";
import { dated, get } from "../core/api";
import { useQuestion } from "../core/cache";
import { size } from "../core/format";
import { asOf, Link, withParams } from "../core/router";
import { Card, Loaded } from "../parts/layout";
import { nameOf } from "./quoted";
import type { Analysis } from "./types";
import { levels, VerdictBadge } from "./verdict";

interface Branch {
  analysis: Analysis;
  members: Branch[];
}

/** How the notes of a file that held others begin. */
const unpacked = /^Members unpacked: [1-9]/;

function rankOf({ verdict }: Analysis): number {
  return Object.keys(levels).indexOf(verdict?.level ?? "nothing_found");
}

/** The worst come first. */
async function membersOf(parent: Analysis): Promise<Analysis[]> {
  const limit = 200;
  const members: Analysis[] = [];
  for (let offset = 0; members.length === offset; offset += limit) {
    const page = await get<{ items: Analysis[] }>(dated(withParams("/analyses", { parent_id: parent.id, offset, limit })));
    members.push(...page.items);
  }
  return members.sort((a, b) => rankOf(a) - rankOf(b) || a.sample_name.localeCompare(b.sample_name));
}

async function branchesOf(parent: Analysis): Promise<Branch[]> {
  const branches: Branch[] = [];
  // One at a time, so that a large archive does not crowd out the server's other callers.
  for (const analysis of await membersOf(parent)) {
    branches.push({ analysis, members: unpacked.test(analysis.intake_notes ?? "") ? await branchesOf(analysis) : [] });
  }
  return branches;
}

/** For a file that held nothing, it shows nothing. */
export function Members({ of }: { of: Analysis }): VNode | null {
  const reading = useQuestion({
    key: `members ${dated(of.id)}`,
    ask: async () => ({ data: await branchesOf(of) }),
    follows: (kind) => !asOf() && ["*", "analysis"].includes(kind),
  });
  if (!reading.data?.length && !reading.error) return null;
  return (
    <Card title="What it held">
      <Loaded from={reading}>{(branches) => <Tree of={branches} />}</Loaded>
    </Card>
  );
}

function Tree({ of }: { of: Branch[] }): VNode {
  return (
    <ul class="tree">
      {of.map(({ analysis, members }) => (
        <li key={analysis.id}>
          <Link to={`/samples/${analysis.id}`}>{nameOf(analysis)}</Link> <VerdictBadge of={analysis} />{" "}
          <small>
            {analysis.sample_mime_type}, {size(analysis.sample_size_bytes)}
          </small>
          {members.length > 0 && <Tree of={members} />}
        </li>
      ))}
    </ul>
  );
}
