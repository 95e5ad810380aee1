// Turns an answer of the API into named values that can be set side by side.
import { capital, words } from "../core/format";
import type { StixObject } from "../investigations/types";
import type { EngagementStatus } from "../redteam/types";

export type Answer = Record<string, unknown>;

/** These repeat the event, or what the thing's other fields say. */
const plumbing = /^(id|report_id|run_id|scenario_id|user_id|tenant_id|updated_at|audit_trail|indicators|observables|sequence)$/;

const labels = new Map(
  Object.entries({
    evidence_count: "objects filed",
    hypotheses: "hypothesis",
    notes: "note",
    content: "text",
    source_reliability: "source",
    information_credibility: "information",
    supporting_evidence: "supported by",
    refuting_evidence: "refuted by",
    stages: "stage",
    investigations: "filed in",
    yara_matches: "signatures",
    quarantine_reason: "held",
    diagnostics: "problem",
    sample_size_bytes: "size in bytes",
    sample_mime_type: "type",
  }),
);

function labelOf(name: string): string {
  const plain = name.replace(/^(sample_(hash_)?|is_)|_(id|at)$/g, "").replace(/_ids$/, "s");
  if (/^(md5|sha1|sha256|tlp|tlsh)$/.test(plain)) return plain.toUpperCase();
  return labels.get(name) ?? words(plain.replace(/^vt_/, "reputation "));
}

/** The values of an answer by their labels, with users by name. A list of plain values has one on each line. */
export function flatten(answer: Answer, users: Map<string, string>): Map<string, string> {
  const fields = new Map<string, string>();
  const textOf = (value: unknown): string => {
    if (typeof value === "boolean") return value ? "yes" : "no";
    return users.get(String(value)) ?? String(value ?? "");
  };
  const add = (label: string, value: unknown): void => {
    if (Array.isArray(value) && value.some((item) => item instanceof Object)) value.forEach((item, i) => add(`${label} ${i + 1}`, item));
    else if (Array.isArray(value)) fields.set(label, value.map(textOf).join("\n"));
    else if (value instanceof Object) addAll(`${label}: `, value);
    else fields.set(label, textOf(value));
  };
  const addAll = (prefix: string, of: object): void => {
    for (const [name, value] of Object.entries(of)) {
      if (!plumbing.test(name)) add(prefix + labelOf(name), name === "status" ? words(String(value)) : value);
    }
  };
  addAll("", answer);
  return fields;
}

interface Linked {
  object: StixObject;
  tlp: string | null;
  links: { title: string; link_type: string; origin: string }[];
}

/** A STIX object is foreign JSON, so its properties get their labels here, and none is taken for plumbing of ours. */
export function objectFields({ object, tlp, links }: Linked): Answer {
  const { type, name, ...others } = object;
  const nested = (value: unknown): boolean => [value].flat().some((item) => item instanceof Object);
  const properties = Object.entries(others).map(([property, value]) => [
    property === "id" ? "STIX id" : capital(words(property)),
    nested(value) ? JSON.stringify(value, null, 2) : value,
  ]);
  return {
    name,
    type,
    Marking: tlp && `TLP:${tlp.toUpperCase()}`,
    "Filed in": links.map((link) => `${link.title} (${link.link_type}, ${link.origin})`),
    ...Object.fromEntries(properties),
  };
}

export function reportFields({ sections, ...report }: { sections: { evidence: { items: unknown[]; withheld: number } } }): Answer {
  const { evidence, ...texts } = sections;
  return { ...report, ...texts, "objects cited": evidence.items.length, "objects withheld": evidence.withheld };
}

interface Results {
  technique_details: { technique_id: string; name: string; status: string; detected_by: { name: string }[] }[];
}

export function resultFields({ technique_details }: Results): Answer {
  const steps = technique_details.map((step, i) => [
    `Step ${i + 1}, ${step.technique_id} ${step.name}`,
    { result: step.status === "success" ? "undetected" : words(step.status), detected_by: step.detected_by.map(({ name }) => name) },
  ]);
  return Object.fromEntries(steps);
}

export function gateFields(status: EngagementStatus): Answer {
  const state = (open: boolean): string => (open ? "open" : "shut");
  const assumed = status.gates_assumed ? " (today's setting; none was recorded yet)" : "";
  return {
    "Gate 1, the flag": state(status.phase2_config_enabled) + assumed,
    "Gate 2, the variable": state(status.phase2_unlock_env_set) + assumed,
    "Gate 3, the token": state(status.token_active),
    "Kill switch": status.kill_switch_active ? "active" : "not active",
    "Kill key required": status.kill_key_required,
    "Token expires": status.token_expires_at,
  };
}
