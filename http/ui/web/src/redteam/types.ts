import type { Actor } from "../core/api";

export const v1 = "/api/v1";

export interface Technique {
  technique_id: string;
  name: string;
  tactic: string;
  description: string;
  phase: number;
}

export interface Scenario {
  scenario_id: string;
  name: string;
  description: string;
  status: string;
  technique_ids: string[];
  etag: string;
}

export interface Run {
  run_id: string;
  scenario_id: string;
  scenario_name: string;
  /** False unless every step was taken, and none was refused or failed. */
  complete: boolean;
  /** The request, if the run is a probe. */
  probe?: unknown;
  status: string;
  technique_ids: string[];
  triggered_by: string;
  requested_by: Actor;
  dry_run: boolean;
  investigation_id: string | null;
  error: string | null;
  queued_at: string;
}

export interface EngagementStatus {
  phase2_config_enabled: boolean;
  phase2_unlock_env_set: boolean;
  token_active: boolean;
  token_expires_at: string | null;
  kill_switch_active: boolean;
  kill_key_required: boolean;
  /** The moment is before any record of gates 1 and 2, so they are as today. */
  gates_assumed?: boolean;
}

export interface Detection {
  kind: "rule" | "alert";
  id: string;
  name: string;
}

export function live(run: Run): boolean {
  return run.status === "queued" || run.status === "running";
}

/** A dry run is not meant to take its steps. */
export function incomplete(run: Run): boolean {
  return !live(run) && !run.complete && !run.dry_run;
}
