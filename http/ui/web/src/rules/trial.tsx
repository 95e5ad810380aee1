// The two ways to try a rule before it is promoted.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Records } from "../alerts/records";
import { may, messageOf, useRead } from "../core/api";
import { count } from "../core/format";
import { job } from "../core/notices";
import { withParams } from "../core/router";
import { Sliced } from "../intel/paging";
import { useSettled } from "../intel/search";
import { ObjectLink } from "../investigations/object";
import { Field, Form, useField } from "../parts/forms";
import { Badge, Card, Empty, Loaded, Time } from "../parts/layout";
import { Table, type Columns } from "../parts/table";
import { nameOf, SampleLink } from "../samples/quoted";
import type { Analysis } from "../samples/types";
import { Code } from "./code";

export interface Source {
  body: string;
  engine: string;
}

interface Verdict {
  matched: boolean;
  details: { condition: string; matched: boolean; message: string }[];
}

const example = JSON.stringify({ type: "bundle", objects: [{ type: "process", command_line: "/usr/bin/uname -a" }] }, null, 2);

function parse(fixture: string): unknown {
  try {
    return JSON.parse(fixture);
  } catch (error) {
    throw new Error(`The fixture is not JSON: ${messageOf(error)}`);
  }
}

function Fixture(): VNode {
  const [text, type, kept] = useField("fixture", "Fixture", example);
  return (
    <>
      <small>Fixture: a STIX bundle. Its objects need no ids or times.</small>
      <Code label="Fixture" text={text} language="json" typed={type} />
      {kept}
    </>
  );
}

/** One of the newest samples, or of those that are found by name. */
function SampleField(): VNode {
  const [typed, setTyped] = useState("");
  const q = useSettled(typed.trim());
  const reading = useRead<{ items: Analysis[] }>(withParams("/analyses", { q, limit: 50 }));
  const isStored = (a: Analysis): boolean => !a.erased;
  const choiceOf = (a: Analysis): [string, string] => [a.id, `${nameOf(a)} (${a.sample_hash_sha256.slice(0, 8)})`];
  return (
    <>
      <label class="field">
        <span>Find by part of a name</span>
        <input type="search" value={typed} onInput={(event) => setTyped(event.currentTarget.value)} />
      </label>
      <Loaded from={reading}>
        {({ items }) =>
          items.some(isStored) ? (
            <Field name="analysis_id" label="Sample" choices={new Map(items.filter(isStored).map(choiceOf))} />
          ) : (
            <p class="about">{q ? "No sample has such a name." : "There is no sample yet. Submit one under Samples."}</p>
          )
        }
      </Loaded>
    </>
  );
}

/** Tests the text that the editor shows, saved or not. A verdict is shown only beside the text that it is of. */
export function Test({ path, source }: { path: string; source: Source }): VNode {
  const [last, setLast] = useState<{ verdict: Verdict; of: Source }>();
  const verdict = last?.of.body === source.body && last.of.engine === source.engine ? last.verdict : undefined;
  const scansSamples = source.engine === "yara";
  const test = async ({ fixture = "", analysis_id }: Record<string, string>): Promise<void> => {
    setLast(undefined);
    if (scansSamples && !analysis_id) throw new Error("Choose a sample to test it on");
    const subject = scansSamples ? { analysis_id } : { fixture: parse(fixture) };
    setLast({ verdict: await job<Verdict>("Testing", `${path}/test`, { ...source, ...subject }), of: source });
  };
  return (
    <Card title="Test" actions={verdict && <Badge of={verdict.matched ? "matched" : "no match"} />}>
      <div onInput={() => setLast(undefined)}>
        <Form id={`${path} fixture`} verb="Test" submit={test} keep>
          {scansSamples ? <SampleField /> : <Fixture />}
        </Form>
      </div>
      <Table
        rows={verdict?.details ?? []}
        columns={{
          Condition: (d) => <code>{d.condition}</code>,
          Holds: (d) => <Badge of={d.matched ? "matched" : "no"} />,
          Why: (d) => d.message,
        }}
      />
    </Card>
  );
}

interface Hit {
  object_ids: string[];
  analysis_id?: string;
  matched_at: string;
}

export const hitColumns: Columns<Hit> = {
  Arrived: (hit) => <Time at={hit.matched_at} />,
  Matched: (hit) => (
    <>
      {hit.analysis_id && <SampleLink id={hit.analysis_id} />}
      {hit.object_ids.slice(0, 5).map((id) => (
        <div key={id}>
          <ObjectLink id={id} />
        </div>
      ))}
      {hit.object_ids.length === 0 && !hit.analysis_id && <span class="about">The ingest as a whole</span>}
      {hit.object_ids.length > 5 && <small>and {hit.object_ids.length - 5} more</small>}
    </>
  ),
};

interface Hunted {
  ingests_scanned: number;
  hit_count: number;
  hits: Hit[];
  log_matches?: { count: number; examples: string[] };
}

const scopes = new Map([
  ["", "Past ingests"],
  ["logs", "Past ingests and the kept logs"],
]);

export function Hunt({ path, seesLogs }: { path: string; seesLogs: boolean }): VNode {
  const [found, setFound] = useState<Hunted>();
  const hunt = async ({ since, scope }: Record<string, string>): Promise<void> =>
    setFound(await job("Hunting", `${path}/hunt`, { since: since || undefined, logs: scope === "logs" }));
  return (
    <div class="stack">
      {may("rule.test") && (
        <Form class="inline" verb="Hunt" submit={hunt} keep>
          <Field name="since" label="Since (UTC; empty for all time)" type="datetime-local" />
          {seesLogs && <Field name="scope" label="Run it over" choices={scopes} />}
        </Form>
      )}
      {found ? (
        <>
          <p>
            {count(found.hit_count, "hit")} in {count(found.ingests_scanned, "ingest")}.
          </p>
          <Table rows={found.hits} columns={hitColumns} />
          {found.log_matches && (
            <>
              <p>It matches {count(found.log_matches.count, "record")} of the kept logs.</p>
              <Records of={found.log_matches.examples} />
            </>
          )}
        </>
      ) : (
        <Empty title="Would it have fired?">A hunt runs the newest version over past ingests, and changes nothing.</Empty>
      )}
    </div>
  );
}

interface SampleHit {
  analysis_id: string;
  rule: string;
}

const sampleHitColumns: Columns<SampleHit> = {
  Sample: (hit) => <SampleLink id={hit.analysis_id} />,
  Rule: (hit) => <code>{hit.rule}</code>,
};

export function SampleHunt({ path }: { path: string }): VNode {
  const [found, setFound] = useState<{ samples_scanned: number; hit_count: number; hits: SampleHit[] }>();
  const hunt = async ({ since }: Record<string, string>): Promise<void> =>
    setFound(await job("Hunting", `${path}/hunt`, { since: since || undefined }));
  return (
    <div class="stack">
      {may("rule.test") && (
        <Form class="inline" verb="Hunt" submit={hunt} keep>
          <Field name="since" label="Since (UTC; empty for all time)" type="datetime-local" />
        </Form>
      )}
      {found ? (
        <>
          <p>
            {count(found.hit_count, "hit")} in {count(found.samples_scanned, "sample")}.
            {found.hits.length < found.hit_count && ` The first ${found.hits.length} follow.`}
          </p>
          <Sliced rows={found.hits}>{(rows) => <Table rows={rows} columns={sampleHitColumns} />}</Sliced>
        </>
      ) : (
        <Empty title="Would it have matched?">A hunt runs the newest version over the stored samples, and changes nothing.</Empty>
      )}
    </div>
  );
}
