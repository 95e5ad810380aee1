export type Level = "malicious" | "suspicious" | "incomplete" | "nothing_found";

export interface Reason {
  code: string;
  message: string;
  analysis_id: string;
  indicator_id: string | null;
}

export interface Verdict {
  level: Level;
  reasons: Reason[];
}

export interface Analysis {
  id: string;
  status: string;
  sample_name: string;
  sample_mime_type: string;
  sample_size_bytes: number;
  sample_hash_md5: string;
  sample_hash_sha1: string;
  sample_hash_sha256: string;
  imphash: string;
  ssdeep: string;
  tlsh: string;
  submitted_at: string;
  submitter: string;
  yara_matches: string[];
  vt_verdict: string;
  vt_detection_count: number | null;
  vt_total_engines: number | null;
  stages: Record<string, { status: string; reason: string }>;
  static_completed_at: string | null;
  completed_at: string | null;
  intake_decision: string;
  intake_notes: string | null;
  quarantine_reason: string | null;
  verdict: Verdict | null;
  erased: boolean;
  erased_at: string | null;
  parent_id: string | null;
  investigations: { investigation_id: string }[];
}

export function unfinished(analysis: Analysis): boolean {
  return analysis.status === "queued" || analysis.status === "running";
}

/** Its verdict comes only after those of all that it held. */
export function undecided(analysis: Analysis): boolean {
  return !analysis.verdict && !analysis.erased && analysis.status !== "quarantined";
}

/** Its media type, without the long beginning that those of office documents share. */
export function typeOf({ sample_mime_type }: Analysis): string {
  return sample_mime_type.replace(/^application\/vnd\.(openxmlformats-officedocument\.|oasis\.)?/, "");
}

export interface Mail {
  from: string;
  reply_to: string;
  to: string[];
  subject: string;
  date: string;
  authentication: Record<string, string>;
  hops: string[];
  text: string;
}

/** What a reader found in a mail, a document or an archive. */
export interface Content {
  format: string;
  facts: Record<string, string>;
  links: string[];
  findings: { code: string; severity: string; detail: string }[];
  macros: { module: string; source: string }[];
  mail: Mail | null;
  warnings: string[];
}
