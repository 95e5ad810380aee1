import type { VNode } from "preact";
import { may, useRead, write } from "../core/api";
import { count } from "../core/format";
import { tell } from "../core/notices";
import { go, Link } from "../core/router";
import { InvestigationField } from "../investigations/list";
import { Action, Ask, Checks, Field } from "../parts/forms";
import { Badge, Empty, Page, Tabs, Tags, Time } from "../parts/layout";
import { WindowTable } from "../parts/table";
import { Coverage } from "./coverage";
import { Engagement } from "./engagement";
import { live, v1, type Run, type Scenario, type Technique } from "./types";

export function RedTeam({ tab }: { tab: string | undefined }): VNode {
  return (
    <Page title="Red team" about="Harmless simulations on the server's own host, judged by your active rules.">
      <Tabs
        base="/redteam"
        current={tab}
        tabs={{ Coverage: () => <Coverage />, Scenarios: () => <Scenarios />, Runs: () => <Runs />, Gates: () => <Engagement /> }}
      />
    </Page>
  );
}

function TechniqueChecks(): VNode {
  const { data = [] } = useRead<Technique[]>(`${v1}/intel/techniques`, { present: true });
  const choices = new Map(data.map((t) => [t.technique_id, `${t.technique_id} ${t.name}${t.phase === 2 ? " (gated)" : ""}`]));
  return <Checks name="technique_ids" label="Techniques" choices={choices} />;
}

async function fromIntelligence(): Promise<void> {
  const { feeds_ingested: made } = await write<{ feeds_ingested: number }>("POST", `${v1}/intel/ingest`);
  tell(made ? `${count(made, "new feed")} taken from the workspace` : "No campaign, intrusion set or analysis has new techniques");
}

function ScenarioActions({ scenario }: { scenario: Scenario }): VNode {
  const path = `${v1}/scenarios/${scenario.scenario_id}`;
  const run = async ({ investigation_id, mode }: Record<string, string>): Promise<void> => {
    go(`/redteam/runs/${(await write<Run>("POST", `${path}/run`, { investigation_id, dry_run: mode === "dry" })).run_id}`);
  };
  if (scenario.status === "archived") return <Action run={() => write("PATCH", path, { status: "active" })}>Restore</Action>;
  return (
    <>
      <Ask label="Run" title={`Run ${scenario.name}`} submit={run}>
        <InvestigationField label="File the results in" none="No investigation" />
        <Checks name="mode" label="Options" choices={new Map([["dry", "Dry run: touch nothing"]])} />
      </Ask>
      <Action run={() => write("PATCH", path, { status: "archived" })}>Archive</Action>
    </>
  );
}

function Scenarios(): VNode {
  const create = (values: Record<string, string>, form: FormData): Promise<unknown> =>
    write("POST", `${v1}/scenarios`, { ...values, technique_ids: form.getAll("technique_ids") });
  return (
    <>
      {may("redteam.run") && (
        <div class="row filters">
          <Ask class="primary" label="New scenario" verb="Create" submit={create}>
            <Field name="name" label="Name" required />
            <Field name="description" label="Description" />
            <TechniqueChecks />
          </Ask>
          <Action run={fromIntelligence}>Make scenarios from intelligence</Action>
        </div>
      )}
      <WindowTable<Scenario>
        path={`${v1}/scenarios`}
        columns={{
          Scenario: (s) => (
            <>
              <strong>{s.name}</strong> {s.status === "archived" && <Badge of={s.status} />}
              <small>{s.description}</small>
            </>
          ),
          Techniques: (s) => <Tags of={s.technique_ids} />,
          "": (s) => may("redteam.run") && <ScenarioActions key={s.scenario_id} scenario={s} />,
        }}
        empty={<Empty title="No scenarios">Make one by hand, or from the campaigns in the workspace.</Empty>}
      />
    </>
  );
}

function Runs(): VNode {
  return (
    <WindowTable<Run>
      path={`${v1}/runs`}
      busy={live}
      columns={{
        Scenario: (run) => <Link to={`/redteam/runs/${run.run_id}`}>{run.scenario_name}</Link>,
        Status: (run) => (
          <>
            <Badge of={run.status} /> {run.dry_run && <Badge of="dry_run" />}
          </>
        ),
        Steps: (run) => run.technique_ids.length,
        "Asked for by": (run) => `${run.requested_by.name} (${run.triggered_by})`,
        Queued: (run) => <Time at={run.queued_at} />,
      }}
      empty={
        <Empty title="No runs yet">
          Run one of the <Link to="/redteam/scenarios">scenarios</Link>. “Host discovery” needs no gate.
        </Empty>
      }
    />
  );
}
