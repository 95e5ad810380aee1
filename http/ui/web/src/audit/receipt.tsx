import type { VNode } from "preact";
import { useRead } from "../core/api";
import { count } from "../core/format";
import { Link, useParam, withParams } from "../core/router";
import { ObjectLink } from "../investigations/object";
import { Badge, Empty, Loaded, Page } from "../parts/layout";
import { Name } from "../parts/name";
import { Filter, Pager, pageSize, Table, usePage } from "../parts/table";

interface Entry {
  index: number;
  id: string | null;
  outcome: string;
  investigation_id: string | null;
  warnings: { message: string }[];
}

interface Receipt {
  status: string;
  error?: string;
  received: number;
  filed: number;
  unfiled: number;
  rejected: number;
  objects: Entry[];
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
      {receipt.rejected} rejected. {receipt.error}
    </>
  );
  return (
    <Page title="Receipt of an import" about={about}>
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
                Outcome: (entry) => <Badge of={entry.outcome} />,
                "Filed in": (entry) =>
                  entry.investigation_id && (
                    <Link to={`/investigations/${entry.investigation_id}`}>
                      <Name id={entry.investigation_id} />
                    </Link>
                  ),
                Why: (entry) => entry.warnings.map(({ message }) => message).join("; "),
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
