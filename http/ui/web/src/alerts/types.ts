import { defang } from "../intel/value";
import { inOrder } from "../samples/quoted";

export const alerts = "/api/alerts";

export const severities = ["critical", "high", "medium", "low"];

export interface Alert {
  id: string;
  kind: string;
  title: string;
  severity: string;
  status: string;
  resolution: string | null;
  assignee_id: string | null;
  value: string | null;
  indicator_id: string | null;
  rule_id: string | null;
  rule_version: number | null;
  analysis_id: string | null;
  count: number;
  first_seen: string;
  last_seen: string;
  known_since: string | null;
  retroactive: boolean;
  retracted_evidence: boolean;
  tlp: string | null;
  examples: string[];
  investigation_id: string | null;
  created_at: string;
  etag: string;
}

export function titleOf({ kind, title, value }: Alert): string {
  if (kind === "sample") return inOrder(title);
  return value ? title.replace(/^\S+/, defang) : title;
}
