import type { VNode } from "preact";
import { useRead } from "../core/api";
import { percent } from "../core/format";
import { Badge, Card, Loaded } from "../parts/layout";
import { Table } from "../parts/table";
import { SampleLink } from "./quoted";

interface Neighbour {
  analysis_id: string;
  byte_similarity: number | null;
  opcode_similarity: number | null;
  only_opcodes_agree: boolean;
  relation: string;
}

function scoreOf(share: number | null): string {
  return share === null ? "none" : percent(share);
}

function Relation({ of }: { of: Neighbour }): VNode {
  if (!of.only_opcodes_agree) return <Badge of={of.relation} />;
  return (
    <>
      <Badge of="only the opcodes agree" />
      <small>A shared compiler or runtime is enough for that.</small>
    </>
  );
}

export function Similar({ path }: { path: string }): VNode {
  return (
    <Card title="Similar samples">
      <Loaded from={useRead<{ items: Neighbour[] }>(`${path}/similar?limit=10`)}>
        {({ items }) => (
          <Table
            rows={items}
            columns={{
              Sample: (n) => <SampleLink id={n.analysis_id} />,
              Bytes: (n) => scoreOf(n.byte_similarity),
              Opcodes: (n) => scoreOf(n.opcode_similarity),
              Relation: (n) => <Relation of={n} />,
            }}
            empty={<p class="about">No other sample of this tenant is like it.</p>}
          />
        )}
      </Loaded>
    </Card>
  );
}
