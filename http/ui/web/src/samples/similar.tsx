import type { VNode } from "preact";
import { useRead } from "../core/api";
import { percent } from "../core/format";
import { Badge, Card, Loaded } from "../parts/layout";
import { Table } from "../parts/table";
import { SampleLink } from "./quoted";

interface Neighbour {
  analysis_id: string;
  similarity: number;
  flavour: string;
  relation: string;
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
              Similarity: (n) => `${percent(n.similarity)} by ${n.flavour}`,
              Relation: (n) => <Badge of={n.relation} />,
            }}
            empty={<p class="about">No other sample of this tenant is like it.</p>}
          />
        )}
      </Loaded>
    </Card>
  );
}
