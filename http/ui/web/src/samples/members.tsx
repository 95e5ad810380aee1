// The tree of what a file held.
import type { VNode } from "preact";
import { dated, get } from "../core/api";
import { useQuestion } from "../core/cache";
import { followedBy } from "../core/changes";
import { size } from "../core/format";
import { Link, useParam, withParams } from "../core/router";
import { Card, Loaded } from "../parts/layout";
import { nameOf } from "./quoted";
import { typeOf, undecided, type Analysis } from "./types";
import { levels, VerdictBadge } from "./verdict";

/** Analyses by the id of their parent. */
type Families = Map<string | null, Analysis[]>;

function rankOf({ verdict }: Analysis): number {
  return Object.keys(levels).indexOf(verdict?.level ?? "nothing_found");
}

/** The worst come first. A member that arrives between two pages makes the second repeat one. */
async function heldBy(ancestor_id: string): Promise<Families> {
  const limit = 200;
  const read: Analysis[] = [];
  for (let offset = 0; read.length === offset; offset += limit) {
    read.push(...(await get<{ items: Analysis[] }>(dated(withParams("/analyses", { ancestor_id, offset, limit })))).items);
  }
  const members = [...new Map(read.map((member) => [member.id, member])).values()];
  members.sort((a, b) => rankOf(a) - rankOf(b) || a.sample_name.localeCompare(b.sample_name));
  return Map.groupBy(members, (member) => member.parent_id);
}

/** For a file that held nothing, it shows nothing. */
export function Members({ of: { id } }: { of: Analysis }): VNode | null {
  const moment = useParam("as_of");
  const reading = useQuestion({
    key: `members ${moment} ${id}`,
    ask: async () => ({ data: await heldBy(id) }),
    ...(!moment && { follows: followedBy("/analyses"), again: (held: Families) => [...held.values()].flat().some(undecided) && 1000 }),
  });
  if (!reading.data?.size && !reading.error) return null;
  return (
    <Card title="What it held">
      <Loaded from={reading}>{(families) => <Tree parent={id} families={families} />}</Loaded>
    </Card>
  );
}

function Tree({ parent, families }: { parent: string; families: Families }): VNode {
  return (
    <ul class="tree">
      {families.get(parent)?.map((member) => (
        <li key={member.id}>
          <Link to={`/samples/${member.id}`}>{nameOf(member)}</Link> <VerdictBadge of={member} />{" "}
          <small>
            {typeOf(member)}, {size(member.sample_size_bytes)}
            {member.erased && ", erased"}
          </small>
          {families.has(member.id) && <Tree parent={member.id} families={families} />}
        </li>
      ))}
    </ul>
  );
}
