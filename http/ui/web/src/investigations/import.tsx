import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { get, messageOf, write } from "../core/api";
import { count, number } from "../core/format";
import { runJob, tell } from "../core/notices";
import { withParams, type Params } from "../core/router";
import { warningsOf, type Entry } from "../intel/preview";
import { Dialog, Drop, Modal } from "../parts/forms";
import { Badge } from "../parts/layout";
import { Table } from "../parts/table";
import { changesIn, type Outcome } from "../sources/health";
import { formatOf } from "./format";
import { ImportForm, type Dropped } from "./review";

interface Receipt {
  received: number;
  filed: number;
  unfiled: number;
  rejected: number;
  changes?: Outcome;
  objects: Entry[];
}

function summaryOf({ received, filed, unfiled, rejected, changes }: Receipt): string {
  if (changes && filed === 0) return changesIn(changes) + (rejected > 0 ? `, and ${number(rejected)} rejected` : "");
  return `${count(received, "object")}, of which ${filed} filed, ${unfiled} unfiled and ${rejected} rejected`;
}

/** Ingests what is dropped or pasted, into an investigation, a source or only the workspace, and shows each object that drew a warning. */
export function Import(props: { into?: string; source?: string }): VNode {
  const [waiting, setWaiting] = useState<Dropped[]>([]);
  const [warned, setWarned] = useState<{ summary: string; receipt: Receipt }[]>([]);
  const target = { investigation_id: props.into, source_id: props.source };

  const ingest = async (file: File, terms: Params): Promise<void> => {
    const [, started] = await runJob<unknown, { ingest_id: string; repeat: boolean }>(`Importing ${file.name}`, () =>
      write("POST", withParams("/ingest", terms), file, { Prefer: "respond-async" }),
    );
    if (started.repeat) return tell(`${file.name} was imported before, so nothing new was ${props.into ? "filed" : "added"}`);
    const receipt = await get<Receipt>(`/ingest/${started.ingest_id}?warned=true&limit=100`);
    const summary = `${file.name}: ${summaryOf(receipt)}`;
    if (receipt.objects.length > 0) setWarned((earlier) => [...earlier, { summary, receipt }]);
    else tell(summary);
  };
  const take = async (file: File): Promise<void> => {
    const review = (format: string): void => setWaiting((earlier) => [...earlier, { file, format }]);
    const format = await formatOf(file);
    if (format !== undefined || props.source) return review(format ?? "");
    await ingest(file, target).catch((error: unknown) => {
      const advised = /\bformat=(\w+)/.exec(messageOf(error))?.[1];
      if (!advised) throw error;
      review(advised);
    });
  };

  const [next] = waiting;
  const skip = (): void => setWaiting((all) => all.filter((dropped) => dropped !== next));
  const pasted = `paste ${props.into ?? props.source ?? ""}`;
  const purpose = props.into ? "file it in this investigation" : `add it to ${props.source ? "this source" : "the workspace"}`;
  return (
    <div class="intake">
      <Drop take={take}>Drop STIX, MISP, CSV, a list or a text here to {purpose}</Drop>
      <Dialog label="Paste text" draft={pasted}>
        {(close) => <ImportForm id={pasted} target={target} ingest={ingest} close={close} />}
      </Dialog>
      {next && (
        <Modal key={next} title={`Import ${next.file.name}?`} close={skip}>
          <ImportForm id={`import ${next.file.name}`} dropped={next} target={target} ingest={ingest} close={skip} />
        </Modal>
      )}
      {!next && warned.length > 0 && (
        <Modal title="Imported, with warnings" close={() => setWarned([])}>
          {warned.map(({ summary, receipt }, i) => (
            <div key={i} class="stack">
              <p>{summary}.</p>
              <Table
                rows={receipt.objects}
                columns={{
                  Object: (entry) => <code>{entry.id ?? `number ${entry.index + 1}`}</code>,
                  Outcome: (entry) => <Badge of={entry.outcome} />,
                  Why: warningsOf,
                }}
              />
            </div>
          ))}
          <form method="dialog" class="row end">
            <button class="primary">Close</button>
          </form>
        </Modal>
      )}
    </div>
  );
}
