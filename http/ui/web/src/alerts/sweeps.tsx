import type { VNode } from "preact";
import { may, useRead, write, type Paged } from "../core/api";
import { count, number } from "../core/format";
import { setParams, useParam } from "../core/router";
import { sortLines } from "../intel/lookup";
import { Sliced } from "../intel/paging";
import { ask } from "../intel/status";
import { defang, ValueLink } from "../intel/value";
import type { Values } from "../parts/drafts";
import { Action, Dialog, Field, Form, useValues } from "../parts/forms";
import { Badge, Card, Empty, Loaded } from "../parts/layout";
import { Table } from "../parts/table";
import { sources, type Source } from "../sources/types";
import { Area } from "./area";
import { Records, Span } from "./records";

interface Seen {
  value: string;
  count: number;
  first_seen: string | null;
  last_seen: string | null;
  examples: string[];
  stores: string[];
}

interface Result {
  complete: boolean;
  values: number;
  values_seen: number;
  searched: { name: string; from: string | null; to: string | null; error: string | null }[];
  seen: Seen[];
}

interface Job {
  kind: string;
  status: string;
  progress: number;
  message: string;
  result: Result | null;
  error: string | null;
}

const isUnderWay = ({ status }: Job): boolean => status === "pending" || status === "running";

/** A line of one word goes as it is, so that a mistyped value is refused, and does not pass for one that was not seen. */
async function valuesIn(text: string): Promise<string[]> {
  const { values, prose } = sortLines(text);
  const held = prose ? await ask({ text: prose }) : [];
  return [...values, ...held.map(({ input }) => input)];
}

async function start({ text = "", source_id, since, until }: Values): Promise<void> {
  // If this question is refused, the last one's answer must not stand beneath it.
  setParams({ job: "" });
  const what = source_id ? { source_id } : { values: await valuesIn(text) };
  setParams({ job: (await write<{ job_id: string }>("POST", "/api/sweeps", { ...what, since, until })).job_id }, true);
}

export function Sweeps(): VNode {
  const job = useParam("job");
  return (
    <Area section="Sweeps">
      <div class="stack">
        {may("rule.test") && <Question />}
        {job ? (
          <Sweep key={job} path={`/api/jobs/${encodeURIComponent(job)}`} />
        ) : (
          <Empty title="Have we ever seen any of these?">A sweep raises no alert, and contacts none of the hosts that it looks for.</Empty>
        )}
      </div>
    </Area>
  );
}

function Question(): VNode {
  const [values, watch] = useValues();
  const feeds = useRead<Paged<Source>>(`${sources}?page_size=200`).data?.items ?? [];
  const choices = new Map([["", "A list that I paste"]]);
  for (const { id, name } of feeds) choices.set(id, `The live values of ${name}`);
  return (
    <Form verb="Sweep" submit={start} watch={watch} keep>
      <div class="columns">
        <Field name="source_id" label="Search for" choices={choices} />
        <Field name="since" label="Since (UTC; optional)" hint="A date or a time, such as 2026-01-31." />
        <Field name="until" label="Until (UTC; optional)" />
      </div>
      {!values.source_id && (
        <Field name="text" label="Values or text" hint="One value a line, or any text that holds some. Defanged is fine." rows={5} code required />
      )}
    </Form>
  );
}

function Sweep({ path }: { path: string }): VNode {
  const reading = useRead<Job>(path, { again: (job) => isUnderWay(job) && 500 });
  if (reading.error?.status === 404 || (reading.data && reading.data.kind !== "sweep")) {
    return <Empty title="There is no such sweep of yours">A sweep can be read by whoever started it, and by admins.</Empty>;
  }
  return (
    <Loaded from={reading}>
      {(job) =>
        isUnderWay(job) ? (
          <div class="row" role="status">
            <progress value={job.progress} aria-label="Progress" /> Sweeping{job.message && `: ${job.message}`}
            {may("rule.test") && <Action run={() => write("POST", `${path}/cancel`)}>Cancel</Action>}
          </div>
        ) : job.status === "success" && job.result ? (
          <Outcome of={job.result} />
        ) : (
          <p class="caution bad" role="status">
            The sweep {job.error ? `failed: ${job.error}` : "was cancelled"}. It says nothing of what was seen.
          </p>
        )
      }
    </Loaded>
  );
}

function verdictOf({ complete, values, values_seen }: Result): string {
  const found = `${number(values_seen)} of ${count(values, "value")}`;
  if (!complete) return `The sweep is incomplete. It found ${found} in what it could search, and there may be more.`;
  return values_seen === 0 ? `Not seen: ${count(values, "value")}, in all that was searched.` : `Seen: ${found}.`;
}

function Outcome({ of }: { of: Result }): VNode {
  const hasRecords = of.searched.some(({ from }) => from);
  return (
    <>
      <p class={`caution ${of.values_seen > 0 ? "bad" : of.complete && hasRecords ? "good" : "warn"}`} role="status">
        {verdictOf(of)}
        {of.complete && !hasRecords && of.values_seen === 0 && " But there was no record to search."}
        {of.seen.length < of.values_seen && ` The first ${number(of.seen.length)} are listed.`}
      </p>
      {of.seen.length > 0 && <Sliced rows={of.seen}>{(rows) => <Sightings rows={rows} />}</Sliced>}
      <Card title="What was searched" class="sheet">
        <Table
          rows={of.searched}
          columns={{
            Store: ({ name }) => name,
            "Its records": ({ from, to, error }) => (from ? <Span from={from} to={to} /> : error ? "—" : "none"),
            Outcome: ({ error }) => (
              <>
                <Badge of={error ? "incomplete" : "completed"} />
                {error && <small class="cause">{error}</small>}
              </>
            ),
          }}
          empty={<p class="about">No logs are kept, and there is no SIEM.</p>}
        />
      </Card>
    </>
  );
}

function Sightings({ rows }: { rows: Seen[] }): VNode {
  return (
    <Table
      rows={rows}
      columns={{
        Value: ({ value }) => <ValueLink value={value} />,
        Records: (seen) => number(seen.count),
        Seen: (seen) => <Span from={seen.first_seen} to={seen.last_seen} />,
        In: ({ stores }) => stores.join(", "),
        "": ({ value, examples }) =>
          examples.length > 0 && (
            <Dialog label="Examples" title={`Records with ${defang(value)}`}>
              {(close) => (
                <>
                  <Records of={examples} value={value} />
                  <div class="row end">
                    <button onClick={close}>Done</button>
                  </div>
                </>
              )}
            </Dialog>
          ),
      }}
    />
  );
}
