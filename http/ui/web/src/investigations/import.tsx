import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { get, write } from "../core/api";
import { count } from "../core/format";
import { runJob, tell } from "../core/notices";
import { withParams } from "../core/router";
import { Drop, Modal } from "../parts/forms";
import { Badge } from "../parts/layout";
import { Table } from "../parts/table";

interface Receipt {
  received: number;
  filed: number;
  unfiled: number;
  rejected: number;
  objects: { index: number; id: string | null; outcome: string; warnings: { message: string }[] }[];
}

/** Ingests the bundles that are dropped, into an investigation or only the workspace, and shows each object that drew a warning. */
export function Import(props: { into?: string }): VNode {
  const [warned, setWarned] = useState<{ summary: string; receipt: Receipt }[]>([]);
  const take = async (file: File): Promise<void> => {
    const [, started] = await runJob<unknown, { ingest_id: string; repeat: boolean }>(`Importing ${file.name}`, () =>
      write("POST", withParams("/ingest", { investigation_id: props.into }), file, { Prefer: "respond-async" }),
    );
    if (started.repeat) return tell(`${file.name} was imported before, so nothing new was ${props.into ? "filed" : "added"}`);
    const receipt = await get<Receipt>(`/ingest/${started.ingest_id}?warned=true&limit=100`);
    const summary = `${file.name}: ${count(receipt.received, "object")}, of which ${receipt.filed} filed, ${receipt.unfiled} unfiled and ${receipt.rejected} rejected`;
    if (receipt.objects.length > 0) setWarned((earlier) => [...earlier, { summary, receipt }]);
    else tell(summary);
  };
  return (
    <>
      <Drop take={take}>Drop a STIX bundle here to {props.into ? "file it in this investigation" : "add it to the workspace"}</Drop>
      {warned.length > 0 && (
        <Modal title="Imported, with warnings" close={() => setWarned([])}>
          {warned.map(({ summary, receipt }, i) => (
            <div key={i} class="stack">
              <p>{summary}.</p>
              <Table
                rows={receipt.objects}
                columns={{
                  Object: (entry) => <code>{entry.id ?? `number ${entry.index + 1}`}</code>,
                  Outcome: (entry) => <Badge of={entry.outcome} />,
                  Why: (entry) => entry.warnings.map(({ message }) => message).join("; "),
                }}
              />
            </div>
          ))}
          <form method="dialog" class="row end">
            <button class="primary">Close</button>
          </form>
        </Modal>
      )}
    </>
  );
}
