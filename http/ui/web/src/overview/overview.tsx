// The caller's morning: what is theirs to do, and what has happened.
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { AlertList, listed } from "../alerts/related";
import type { Alert } from "../alerts/types";
import { ifMatch, may, useRead, write } from "../core/api";
import { count, number } from "../core/format";
import { tell } from "../core/notices";
import { asOf, Link, setParams, useParam, withParams } from "../core/router";
import { investigations } from "../investigations/types";
import { Action } from "../parts/forms";
import { Badge, Card, Loaded, Page, Time } from "../parts/layout";
import { inOrder } from "../samples/quoted";
import { Health, SourceLink } from "../sources/health";
import type { Polled } from "../sources/types";
import { Trend } from "./trend";

interface Task {
  id: string;
  investigation_id: string;
  investigation_title: string;
  title: string;
  due_at: string | null;
  etag: string;
}

interface Day {
  date: string;
  objects: number;
  samples: number;
  rule_hits: number;
}

interface Morning {
  since: string;
  assigned: { id: string; title: string; status: string; severity: string | null; due_at: string | null; evidence_count: number }[];
  tasks: Task[];
  alerts: { open: number; new: number; mine: number; items: Alert[] };
  sources: Polled[];
  samples: { submitted: number; recent: { id: string; name: string; status: string; verdict: string | null; submitted_at: string }[] };
  changes: { objects: number; rule_hits: number; investigations: { id: string; title: string; updated_at: string }[]; daily: Day[] };
}

const spans = new Map([
  ["", "The last 24 hours"],
  ["3", "The last 3 days"],
  ["7", "The last 7 days"],
  ["14", "The last 14 days"],
]);

export function Overview(): VNode {
  const chosen = useParam("days");
  const days = spans.has(chosen) && !asOf() ? chosen : "";
  const since = useMemo(() => days && new Date(Date.now() - Number(days) * 86_400_000).toISOString(), [days]);
  const reading = useRead<Morning>(withParams("/api/overview", { since }));
  const span = !asOf() && (
    <select aria-label="Period" value={days} onChange={(event) => setParams({ days: event.currentTarget.value })}>
      {[...spans].map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
  const about = reading.data && (
    <>
      What is yours to do, and what has happened since <Time at={reading.data.since} />.
    </>
  );
  return (
    <Page title="Overview" about={about} actions={span}>
      <Loaded from={reading}>
        {(morning) => (
          <div class="stack">
            <OpenAlerts of={morning} />
            <Yours of={morning} />
            <Trends of={morning} />
            <News of={morning} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Trends({ of: { changes, samples } }: { of: Morning }): VNode {
  const trends: [label: string, n: number, Exclude<keyof Day, "date">, colour: string, to: string][] = [
    ["New objects", changes.objects, "objects", "external", "/workspace"],
    ["Samples", samples.submitted, "samples", "sandbox", "/samples"],
    ["Rule hits", changes.rule_hits, "rule_hits", "redteam", "/rules"],
  ];
  return (
    <div class="trends">
      {trends.map(([label, n, series, colour, to]) => (
        <Card key={label} title={<Link to={to}>{label}</Link>} actions={<strong>{n.toLocaleString("en")}</strong>}>
          <Trend label={label} colour={colour} days={changes.daily.map((day) => [day.date, day[series]])} />
        </Card>
      ))}
    </div>
  );
}

function Entries<T extends { id: string }>(props: { of: T[]; none: ComponentChildren; children: (entry: T) => ComponentChildren }): VNode {
  if (props.of.length === 0) return <p class="about">{props.none}</p>;
  return (
    <ul class="entries">
      {props.of.map((entry) => (
        <li key={entry.id}>{props.children(entry)}</li>
      ))}
    </ul>
  );
}

/** In the past nothing is called overdue, since the browser's clock says nothing of that moment. */
function Due({ at }: { at: string | null }): VNode | null {
  if (!at) return null;
  return (
    <>
      {" "}
      · due <Time at={at} /> {!asOf() && Date.parse(at) < Date.now() && <Badge of="failed" label="overdue" />}
    </>
  );
}

async function finish({ id, investigation_id, title, etag }: Task): Promise<void> {
  await write("PATCH", `${investigations}/${investigation_id}/tasks/${id}`, { done: true }, ifMatch(etag));
  tell(`Done: ${title}`);
}

function OpenAlerts({ of: { alerts } }: { of: Morning }): VNode {
  const counts = alerts.open > 0 && (
    <span class="about">
      <Link to="/alerts">{number(alerts.open)} open</Link> · <Link to="/alerts?status=new">{number(alerts.new)} new</Link> ·{" "}
      <Link to="/alerts?assignee_id=me">{number(alerts.mine)} yours</Link>
    </span>
  );
  return (
    <Card title="Open alerts" actions={counts}>
      {alerts.open > 0 ? <AlertList of={alerts.items.slice(0, listed)} /> : <p class="about">No alert is open.</p>}
    </Card>
  );
}

function Yours({ of }: { of: Morning }): VNode {
  return (
    <div class="grid">
      <Card title="Assigned to you">
        <Entries of={of.assigned} none="No open investigation is assigned to you.">
          {({ id, title, status, severity, due_at, evidence_count }) => (
            <>
              <div>
                <Link to={`/investigations/${id}`}>{title}</Link>
                <small>
                  {count(evidence_count, "object")}
                  <Due at={due_at} />
                </small>
              </div>
              {severity && <Badge of={severity} />}
              <Badge of={status} />
            </>
          )}
        </Entries>
      </Card>
      <Card title="Your tasks">
        <Entries of={of.tasks} none="No task waits for you.">
          {(task) => (
            <>
              <div>
                <Link to={`/investigations/${task.investigation_id}/tasks`}>{task.title}</Link>
                <small>
                  {task.investigation_title}
                  <Due at={task.due_at} />
                </small>
              </div>
              {may("investigation.update.own") && <Action run={() => finish(task)}>Done</Action>}
            </>
          )}
        </Entries>
      </Card>
    </div>
  );
}

function News({ of }: { of: Morning }): VNode {
  return (
    <div class="grid">
      <Card title="Investigations that changed">
        <Entries of={of.changes.investigations} none="None that you may read.">
          {({ id, title, updated_at }) => (
            <>
              <div>
                <Link to={`/investigations/${id}`}>{title}</Link>
              </div>
              <small>
                <Time at={updated_at} />
              </small>
            </>
          )}
        </Entries>
      </Card>
      {of.sources.length > 0 && (
        <Card title="Sources">
          <Entries of={of.sources} none="">
            {(source) => (
              <>
                <div>
                  <SourceLink id={source.id} name={source.name} />
                  <small>{source.last_error}</small>
                </div>
                <Health of={source} />
              </>
            )}
          </Entries>
        </Card>
      )}
      <Card title="Recent samples">
        <Entries of={of.samples.recent} none="None was submitted.">
          {({ id, name, status, verdict, submitted_at }) => (
            <>
              <div>
                <Link to={`/samples/${id}`}>{inOrder(name)}</Link>
              </div>
              <Badge of={verdict ?? status} />
              <small>
                <Time at={submitted_at} />
              </small>
            </>
          )}
        </Entries>
      </Card>
    </div>
  );
}
