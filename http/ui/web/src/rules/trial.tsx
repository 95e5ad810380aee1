// The two ways to try a rule before it is promoted.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Records } from "../alerts/records";
import { may, messageOf } from "../core/api";
import { count } from "../core/format";
import { job } from "../core/notices";
import { ObjectLink } from "../investigations/object";
import { Field, Form, useField } from "../parts/forms";
import { Badge, Card, Empty, Time } from "../parts/layout";
import { Table, type Columns } from "../parts/table";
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

/** Tests the text that the editor shows, saved or not. A verdict is shown only beside the text that it is of. */
export function Test({ path, source }: { path: string; source: Source }): VNode {
  const [last, setLast] = useState<{ verdict: Verdict; of: Source }>();
  const verdict = last?.of.body === source.body && last.of.engine === source.engine ? last.verdict : undefined;
  const test = async ({ fixture = "" }: Record<string, string>): Promise<void> => {
    setLast(undefined);
    setLast({ verdict: await job<Verdict>("Testing", `${path}/test`, { ...source, fixture: parse(fixture) }), of: source });
  };
  return (
    <Card title="Test" actions={verdict && <Badge of={verdict.matched ? "matched" : "no match"} />}>
      <div onInput={() => setLast(undefined)}>
        <Form id={`${path} fixture`} verb="Test" submit={test} keep>
          <Fixture />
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
  matched_at: string;
}

export const hitColumns: Columns<Hit> = {
  Arrived: (hit) => <Time at={hit.matched_at} />,
  Objects: (hit) => (
    <>
      {hit.object_ids.slice(0, 5).map((id) => (
        <div key={id}>
          <ObjectLink id={id} />
        </div>
      ))}
      {hit.object_ids.length === 0 && <span class="about">The ingest as a whole</span>}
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
