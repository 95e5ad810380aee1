import type { VNode } from "preact";
import { holds, useRead } from "../core/api";
import { count, number } from "../core/format";
import { Link, useParam, withParams } from "../core/router";
import { warningsOf, type Entry } from "../intel/preview";
import { ObjectLink } from "../investigations/object";
import { Badge, Empty, Loaded, Page, Time } from "../parts/layout";
import { Name } from "../parts/name";
import { Filter, Pager, pageSize, Table, usePage } from "../parts/table";
import { changesIn, type Outcome } from "../sources/health";
import { Retract } from "../sources/retract";

interface Decided extends Entry {
  investigation_id: string | null;
}

interface Receipt {
  status: string;
  error?: string;
  received: number;
  filed: number;
  unfiled: number;
  rejected: number;
  unchanged: number;
  changes?: Outcome;
  objects: Decided[];
}

/** The time of an import, which leads to its receipt for whoever may read that. */
export function ReceiptLink({ id, at }: { id: string; at: string }): VNode {
  if (!holds("object.ingest")) return <Time at={at} />;
  return (
    <Link to={`/receipts/${id}`} title="Its receipt">
      <Time at={at} />
    </Link>
  );
}

/** What became of each object of one import. */
export function ReceiptPage({ id }: { id: string }): VNode {
  const shown = useParam("show");
  const filter = shown === "with_warnings" ? { warned: "true" } : { outcome: shown };
  const path = withParams(`/ingest/${encodeURIComponent(id)}`, { ...filter, offset: (usePage() - 1) * pageSize, limit: pageSize });
  const reading = useRead<Receipt>(path, { again: ({ status }) => status === "running" && 1000 });
  const receipt = reading.data;
  const about = receipt && (
    <>
      <Badge of={receipt.status} /> {count(receipt.received, "object")}: {receipt.filed} filed, {receipt.unfiled} unfiled and{" "}
      {receipt.rejected} rejected. {receipt.unchanged > 0 && `${number(receipt.unchanged)} unchanged. `}
      {receipt.changes && `What changed: ${changesIn(receipt.changes)}. `}
      {receipt.error}
    </>
  );
  return (
    <Page title="Receipt of an import" about={about} actions={receipt && <Retract what="the import" target={{ ingest_id: id }} />}>
      <div class="row filters">
        <Filter name="show" any="Every object" of={["filed", "unfiled", "rejected", "with_warnings"]} />
      </div>
      <Loaded from={reading}>
        {({ objects, received }) => (
          <>
            <Table
              rows={objects}
              columns={{
                Object: (entry) => <Sent entry={entry} />,
                Outcome: (entry) => (
                  <>
                    <Badge of={entry.outcome} /> {entry.unchanged && <Badge of="unchanged" />}
                  </>
                ),
                "Filed in": (entry) =>
                  entry.investigation_id && (
                    <Link to={`/investigations/${entry.investigation_id}`}>
                      <Name id={entry.investigation_id} />
                    </Link>
                  ),
                Why: warningsOf,
              }}
              empty={<Empty title="No such object in this import" />}
            />
            <Pager shown={objects.length} total={shown ? undefined : received} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** A rejected object was not kept, so it has no name and no page. */
function Sent({ entry }: { entry: Entry }): VNode {
  if (entry.id && entry.outcome !== "rejected") return <ObjectLink id={entry.id} />;
  return <code>{entry.id ?? `number ${entry.index + 1}`}</code>;
}
