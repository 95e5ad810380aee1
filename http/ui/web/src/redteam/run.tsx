import type { VNode } from "preact";
import { Extract } from "../audit/extract";
import { dated, download, may, Refusal, send, useAnswer, useRead, write } from "../core/api";
import { count, words } from "../core/format";
import { go, Link } from "../core/router";
import { Action, Ask, Field } from "../parts/forms";
import { Badge, Card, Figures, Json, Loaded, Page, Time } from "../parts/layout";
import { Name } from "../parts/name";
import { Table } from "../parts/table";
import { DetectedBy } from "./coverage";
import { StartRun } from "./start";
import { incomplete, live, v1, type Detection, type Run, type Scenario } from "./types";

interface Result {
  technique_id: string;
  name: string;
  tactic: string;
  status: string;
  error: string | null;
  findings: { command?: string; link?: string; visits?: number }[];
  evidence: unknown[];
  detected_by: Detection[];
}

interface Report {
  executive_summary: {
    counts: Record<string, number>;
    coverage_score: number | null;
    alert_confirmed: number;
    risk_rating: string;
    key_findings: string[];
    recommendations: string[];
  };
  technique_details: Result[];
}

export function RunPage({ id }: { id: string }): VNode {
  const path = `${v1}/runs/${encodeURIComponent(id)}`;
  const reading = useRead<Run>(path, { again: (run) => live(run) && 500 });
  // An ended run still changes: by an alert, a drill's visit, or the result of a step that was cut short.
  const report = useRead<Report & { executive_summary: { status: string } }>(`${path}/report`, {
    again: ({ executive_summary }) => (["queued", "running"].includes(executive_summary.status) ? 500 : 4000),
  });
  return (
    <Loaded from={reading}>
      {(run) => (
        <Page
          title={run.scenario_name}
          up={["/redteam/runs", "Runs"]}
          about={
            <>
              <RunStatus run={run} /> asked for by {run.requested_by.name} at <Time at={run.queued_at} />{" "}
              {run.investigation_id && (
                <Link to={`/investigations/${run.investigation_id}`}>
                  Filed in <Name id={run.investigation_id} />
                </Link>
              )}{" "}
              {run.error}
            </>
          }
          actions={
            <>
              <Extract subject={run.run_id} />
              {live(run) ? (
                may("redteam.run") && <Action run={() => write("POST", `${path}/cancel`)}>Cancel the run</Action>
              ) : (
                <>
                  <Action run={() => download(dated(`${path}/bundle`), `run-${run.run_id}.json`)}>Export STIX</Action>
                  {may("redteam.run") && (run.probe ? <ProbeAgain run={run} /> : <RunAgain run={run} />)}
                </>
              )}
            </>
          }
        >
          <Loaded from={report}>{(found) => <Findings run={run} report={found} path={path} />}</Loaded>
        </Page>
      )}
    </Loaded>
  );
}

export function RunStatus({ run }: { run: Run }): VNode {
  return (
    <>
      {incomplete(run) && <Badge of="incomplete" />} {!(incomplete(run) && run.status === "completed") && <Badge of={run.status} />}{" "}
      {run.dry_run && <Badge of="dry_run" />}
    </>
  );
}

function RunAgain({ run }: { run: Run }): VNode | null {
  const { data: scenario } = useRead<Scenario>(`${v1}/scenarios/${run.scenario_id}`);
  return scenario?.status === "active" ? <StartRun scenario={scenario} earlier={run} /> : null;
}

function ProbeAgain({ run }: { run: Run }): VNode {
  const probe = async (): Promise<void> => {
    const { task_id } = await write<{ task_id: string }>("POST", `${v1}/intel/probe-request`, run.probe);
    go(`/redteam/runs/${task_id}`);
  };
  return <Action run={probe}>Probe again</Action>;
}

/** The API's "success" is the attacker's, and would read as good news. It calls a refused step a dry run. */
function outcomeOf({ status }: Result, run: Run): string {
  if (status === "dry_run" && !run.dry_run) return "refused";
  return status === "success" ? "undetected" : status;
}

function Findings({ run, report, path }: { run: Run; report: Report; path: string }): VNode {
  const summary = report.executive_summary;
  const taken = report.technique_details.filter(({ status }) => status !== "error" && status !== "dry_run").length;
  const scores = {
    Coverage: summary.coverage_score === null ? "—" : `${Math.round(summary.coverage_score)}%`,
    Risk: summary.risk_rating,
  };
  // A score over some of the steps would read as a score of the scenario.
  const progress = { Result: live(run) ? run.status : "incomplete", "Steps taken": `${taken} / ${run.technique_ids.length}` };
  const figures = {
    ...(live(run) || incomplete(run) ? progress : scores),
    Undetected: summary.counts.success,
    Detected: summary.counts.detected,
    "Confirmed by an alert": summary.alert_confirmed,
  };
  return (
    <div class="stack">
      {incomplete(run) && (
        <p class="caution warn">This run is incomplete: steps were refused, failed or never taken. It gives no coverage and no risk.</p>
      )}
      <Figures of={figures} />
      <Table
        rows={report.technique_details}
        columns={{
          Technique: (r) => (
            <>
              <code>{r.technique_id}</code> {r.name}
              <small>{words(r.tactic)}</small>
            </>
          ),
          Result: (r) => <Badge of={outcomeOf(r, run)} />,
          "Detected by": (r) => <DetectedBy of={r.detected_by} />,
          "What happened": (r) => <Happened result={r} />,
          "": (r) => may("redteam.run") && r.status !== "dry_run" && <ReportAlert path={path} techniqueID={r.technique_id} />,
        }}
      />
      <div class="grid">
        {Object.entries({ Findings: summary.key_findings, Recommendations: summary.recommendations }).map(([title, lines]) => (
          <Card key={title} title={title}>
            <ul>
              {lines.map((line) => (
                <li key={line}>{line}</li>
              ))}
            </ul>
          </Card>
        ))}
      </div>
    </div>
  );
}

function Happened({ result }: { result: Result }): VNode {
  const { command, link, visits } = result.findings[0] ?? {};
  return (
    <>
      {result.error}
      {link && <Drill link={link} visits={visits ?? 0} />}
      {result.evidence.length > 0 && <Json label={command ?? "Evidence"} of={{ findings: result.findings, evidence: result.evidence }} />}
    </>
  );
}

/** A request for only the headers is not counted as a visit. */
function isOpen(link: string): Promise<boolean> {
  return send("HEAD", link).then(
    () => true,
    (error: unknown) => {
      if (error instanceof Refusal && !error.passing) return false;
      throw error;
    },
  );
}

function Drill({ link, visits }: { link: string; visits: number }): VNode {
  const { data: open } = useAnswer(link, isOpen, (still) => still && 4000);
  return (
    <div>
      {open === false && "The drill is closed"}
      {open && (
        <>
          Hand out <code>{location.origin + link}</code>
        </>
      )}{" "}
      ({count(visits, "visit")})
    </div>
  );
}

function ReportAlert({ path, techniqueID }: { path: string; techniqueID: string }): VNode {
  return (
    <Ask
      label="Report an alert"
      verb="Report"
      submit={(values) => write("POST", `${path}/alerts`, { ...values, technique_id: techniqueID })}
    >
      <Field name="source" label={`What raised it for ${techniqueID}`} required hint="Your SIEM, your EDR, or a person." />
      <Field name="alert_id" label="The alert's id" required />
    </Ask>
  );
}
