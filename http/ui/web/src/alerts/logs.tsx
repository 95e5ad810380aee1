import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { may, useRead, write, type Actor } from "../core/api";
import { count, number, size, when } from "../core/format";
import { tell } from "../core/notices";
import { Link, withParams } from "../core/router";
import { Sliced } from "../intel/paging";
import type { Values } from "../parts/drafts";
import { Ask, Drop, Field } from "../parts/forms";
import { Badge, Card, Empty, Facts, Figures, Loaded, Page, Time } from "../parts/layout";
import { PagedTable, Table } from "../parts/table";
import { Area } from "./area";
import { Span } from "./records";
import { AlertsOf } from "./related";

interface Batch {
  batch_id: string;
  status: string;
  error?: string;
  repeat: boolean;
  records: number;
  skipped: number;
  without_logsource: number;
  indicator_matches: number;
  rule_matches: number;
  alerts: number;
  problems: { line: number; reason: string }[];
  received_at: string;
  sender: Actor;
  format: string;
  product: string | null;
  service: string | null;
  category: string | null;
  bytes: number;
  first_seen: string | null;
  last_seen: string | null;
  kept: boolean;
  erased: boolean;
}

const formats = new Map([
  ["json", "JSON"],
  ["csv", "A table, such as CSV or Zeek's"],
  ["lines", "Lines of text"],
]);

const isRunning = (batch: Batch): boolean => batch.status === "running";

function formatOf(name: string): string {
  const extension = /\.(\w+)$/.exec(name.toLowerCase().replace(/\.(gz|zst)$/, ""))?.[1];
  return extension === "csv" || extension === "tsv" ? "csv" : extension === "txt" ? "lines" : "json";
}

async function sendFile(file: File, { format, ...source }: Values): Promise<void> {
  const batch = await write<Batch>("POST", withParams("/logs", { ...source, format: format || formatOf(file.name) }), file);
  const [problem] = batch.problems;
  if (batch.status !== "completed") throw new Error(batch.error ?? `its matching was ${batch.status}`);
  if (batch.records === 0 && problem) {
    throw new Error(`no record could be read (line ${problem.line}: ${problem.reason}). Choose its format, and send it again`);
  }
  const counts = [count(batch.records, "record"), batch.skipped > 0 && `${number(batch.skipped)} skipped`, count(batch.alerts, "alert")];
  tell(`${file.name}: ${batch.repeat ? "already sent, and not counted again" : counts.filter(Boolean).join(", ")}`);
}

function Send(): VNode {
  const options = useRef<HTMLFormElement>(null);
  return (
    <div class="submit">
      <Drop take={(file) => sendFile(file, Object.fromEntries(new FormData(options.current!)) as Values)}>
        Drop log files here to match them, plain or as gzip or zstd
      </Drop>
      <form ref={options} class="form" onSubmit={(event) => event.preventDefault()}>
        <Field name="format" label="Format" choices={new Map([["", "JSON, or by .csv, .tsv or .txt"], ...formats])} />
        <details>
          <summary>State the Sigma logsource</summary>
          <div class="form">
            <small>Windows, Zeek, Suricata and CloudTrail are known without it.</small>
            <Field name="product" label="Product" />
            <Field name="service" label="Service" />
            <Field name="category" label="Category" />
          </div>
        </details>
      </form>
    </div>
  );
}

function Erase({ of }: { of: Batch }): VNode | null {
  const erase = async ({ reason }: Values): Promise<void> => {
    await write("POST", "/api/admin/erasures", { batch_id: of.batch_id, reason });
    tell("The batch is erased");
  };
  if (!may("admin.users") || of.erased) return null;
  return (
    <Ask label="Erase" title={`Erase the batch of ${when(of.received_at)}?`} danger submit={erase}>
      <p>Its records are deleted, and this cannot be undone. Its counts stay, and so do the examples that alerts hold.</p>
      <Field name="reason" label="Reason" required hint="It stays in the history." />
    </Ask>
  );
}

function Status({ of }: { of: Batch }): VNode {
  return (
    <>
      <Badge of={of.status} /> {!of.kept && <Badge of={of.erased ? "erased" : "not kept"} />}
    </>
  );
}

export function Logs(): VNode {
  return (
    <Area section="Logs">
      {may("object.ingest") && <Send />}
      <PagedTable<Batch>
        path="/logs"
        again={(batches) => (batches.some(isRunning) ? 1000 : 5000)}
        columns={{
          Received: (batch) => (
            <>
              <Link to={`/logs/${batch.batch_id}`}>
                <Time at={batch.received_at} />
              </Link>
              <small>{batch.sender.name}</small>
            </>
          ),
          Status: (batch) => <Status of={batch} />,
          Records: ({ records, skipped }) => (
            <>
              {number(records)}
              {skipped > 0 && <small>{number(skipped)} skipped</small>}
            </>
          ),
          Size: (batch) => size(batch.bytes),
          "Indicator matches": (batch) => number(batch.indicator_matches),
          "Rule matches": (batch) => number(batch.rule_matches),
          Alerts: (batch) => number(batch.alerts),
          "": (batch) => <Erase of={batch} />,
        }}
        empty={
          <Empty title="No logs yet">
            Each record is matched against the live values and the Sigma rules. A log shipper sends with a key that has the scope “logs”.
          </Empty>
        }
      />
    </Area>
  );
}

export function BatchPage({ id }: { id: string }): VNode {
  return (
    <Loaded from={useRead<Batch>(`/logs/${encodeURIComponent(id)}`, { again: (batch) => isRunning(batch) && 1000 })}>
      {(batch) => (
        <Page title={`Logs of ${when(batch.received_at)}`} up={["/logs", "Logs"]} about={<Status of={batch} />} actions={<Erase of={batch} />}>
          <div class="stack sheet">
            {batch.error && <p class="caution bad">{batch.error}</p>}
            <Figures of={{ Records: batch.records, "Indicator matches": batch.indicator_matches, "Rule matches": batch.rule_matches }} />
            {batch.without_logsource > 0 && (
              <p class="caution warn">
                No rule saw {count(batch.without_logsource, "record")} of no known source. State the logsource when you send such records.
              </p>
            )}
            <Card>
              <Facts
                of={{
                  "Sent by": batch.sender.name,
                  Format: formats.get(batch.format),
                  Product: batch.product,
                  Service: batch.service,
                  Category: batch.category,
                  Size: size(batch.bytes),
                  "Its records' times": batch.first_seen && <Span from={batch.first_seen} to={batch.last_seen} />,
                  Id: <code>{batch.batch_id}</code>,
                }}
              />
            </Card>
            <AlertsOf filter={{ batch_id: batch.batch_id }} />
            {batch.skipped > 0 && <Skipped of={batch} />}
          </div>
        </Page>
      )}
    </Loaded>
  );
}

function Skipped({ of }: { of: Batch }): VNode {
  return (
    <Card title={`${count(of.skipped, "record")} skipped`}>
      {of.problems.length < of.skipped && <p class="about">The first {of.problems.length} are listed.</p>}
      <Sliced rows={of.problems} size={10}>
        {(rows) => <Table rows={rows} columns={{ Line: ({ line }) => number(line), Cause: ({ reason }) => reason }} />}
      </Sliced>
    </Card>
  );
}
