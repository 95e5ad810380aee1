import type { VNode } from "preact";
import { useRead, write } from "../core/api";
import { go, Link } from "../core/router";
import { InvestigationField } from "../investigations/list";
import { Ask, Checks } from "../parts/forms";
import { v1, type EngagementStatus, type Run, type Scenario, type Technique } from "./types";

/** Says beforehand which of these steps would be refused, and why. */
export function GateWarning({ techniques }: { techniques: string[] }): VNode | null {
  const { data: status } = useRead<EngagementStatus>(`${v1}/engage/status`, { present: true });
  const { data: catalogue = [] } = useRead<Technique[]>(`${v1}/intel/techniques`, { present: true });
  if (!status) return null;
  if (status.kill_switch_active) return <p class="caution warn">The kill switch is active, so nothing runs until it is lifted.</p>;
  const gates = { "the flag": status.phase2_config_enabled, "the variable": status.phase2_unlock_env_set, "the token": status.token_active };
  const shut = Object.entries(gates).flatMap(([name, open]) => (open ? [] : [name]));
  const gated = catalogue.filter((t) => t.phase === 2 && techniques.includes(t.technique_id));
  if (shut.length === 0 || gated.length === 0) return null;
  return (
    <p class="caution warn">
      {shut.length === 1 ? "A gate is" : "Gates are"} shut: {shut.join(", ")}. The run would be incomplete, without{" "}
      {gated.map((t) => `${t.technique_id} ${t.name}`).join(", ")}. <Link to="/redteam/gates">See the gates</Link>
    </p>
  );
}

/** Runs a scenario as it now is. An earlier run of it gives the choices to begin with. */
export function StartRun({ scenario, earlier }: { scenario: Scenario; earlier?: Run }): VNode {
  const start = async ({ investigation_id, mode }: Record<string, string>): Promise<void> => {
    const body = { investigation_id, dry_run: mode === "dry" };
    const run = await write<Run>("POST", `${v1}/scenarios/${scenario.scenario_id}/run`, body);
    go(`/redteam/runs/${run.run_id}`);
  };
  const edited = earlier && earlier.technique_ids.join() !== scenario.technique_ids.join();
  return (
    <Ask label={earlier ? "Run again" : "Run"} verb="Run" title={`Run ${scenario.name}`} submit={start}>
      <GateWarning techniques={scenario.technique_ids} />
      {edited && <p>The scenario has been edited since. It now has {scenario.technique_ids.join(", ")}.</p>}
      <InvestigationField label="File the results in" none="No investigation" value={earlier?.investigation_id ?? ""} />
      <Checks name="mode" label="Options" choices={new Map([["dry", "Dry run: touch nothing"]])} chosen={earlier?.dry_run ? ["dry"] : []} />
    </Ask>
  );
}
