import type { VNode } from "preact";
import { ifMatch, may, useRead, write } from "../core/api";
import { count } from "../core/format";
import { tell } from "../core/notices";
import { Link } from "../core/router";
import { members, type Values } from "../parts/drafts";
import { Action, Ask, Checks, Field } from "../parts/forms";
import { Badge, Empty, Page, Tabs, Tags, Time } from "../parts/layout";
import { WindowTable } from "../parts/table";
import { Coverage } from "./coverage";
import { Engagement } from "./engagement";
import { RunStatus } from "./run";
import { StartRun } from "./start";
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

function ScenarioFields({ of }: { of?: Scenario }): VNode {
  const { data = [] } = useRead<Technique[]>(`${v1}/intel/techniques`, { present: true });
  const choices = new Map(data.map((t) => [t.technique_id, `${t.technique_id} ${t.name}${t.phase === 2 ? " (gated)" : ""}`]));
  return (
    <>
      <Field name="name" label="Name" value={of?.name} required />
      <Field name="description" label="Description" value={of?.description} />
      <Checks name="technique_ids" label="Techniques" choices={choices} chosen={of?.technique_ids} />
    </>
  );
}

async function fromIntelligence(): Promise<void> {
  const { feeds_ingested: made } = await write<{ feeds_ingested: number }>("POST", `${v1}/intel/ingest`);
  tell(made ? `${count(made, "new feed")} taken from the workspace` : "No campaign, intrusion set or analysis has new techniques");
}

function ScenarioActions({ scenario }: { scenario: Scenario }): VNode {
  const path = `${v1}/scenarios/${scenario.scenario_id}`;
  const setStatus = (status: string): Promise<unknown> => write("PATCH", path, { status }, ifMatch(scenario.etag));
  // Steps keep their order, and new ones come last.
  const body = ({ technique_ids, ...texts }: Values): Record<string, unknown> => {
    const chosen = members(technique_ids);
    const kept = scenario.technique_ids.filter((id) => chosen.includes(id));
    return { ...texts, technique_ids: [...kept, ...chosen.filter((id) => !kept.includes(id))] };
  };
  if (scenario.status === "archived") {
    return (
      <Ask label="Restore" title={`Restore ${scenario.name}?`} submit={() => setStatus("active")}>
        <p>It can then be run and edited again.</p>
      </Ask>
    );
  }
  return (
    <>
      <StartRun scenario={scenario} />
      <Ask label="Edit" title={`Edit ${scenario.name}`} verb="Save" edit={{ path, etag: scenario.etag, body }}>
        <ScenarioFields of={scenario} />
      </Ask>
      <Action run={() => setStatus("archived")}>Archive</Action>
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
            <ScenarioFields />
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
        Status: (run) => <RunStatus run={run} />,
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
