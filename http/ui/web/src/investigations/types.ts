export const investigations = "/api/analysis/investigations";
export const statuses = ["open", "in_progress", "review", "closed"];
export const resolutions = ["true_positive", "false_positive", "benign", "inconclusive"];
export const visibilities = new Map([
  ["members", "Its members"],
  ["team", "The whole team"],
]);
export const linkTypes = ["suggested", "inferred", "confirmed"];

export interface Summary {
  id: string;
  title: string;
  description: string;
  status: string;
  owner_id: string;
  members: string[];
  assignee_id: string | null;
  severity: string | null;
  due_at: string | null;
  tags: string[];
  resolution: string | null;
  visibility: string;
  evidence_count: number;
  updated_at: string;
}

export interface Investigation extends Summary {
  hypotheses: Hypothesis[];
}

export interface Task {
  id: string;
  title: string;
  assignee_id: string | null;
  due_at: string | null;
  done: boolean;
  etag: string;
}

/** An item of the evidence. One that was unfiled has a reason and a time of rejection. */
export interface Filed {
  object: StixObject;
  label: string;
  tlp: string | null;
  origin: string;
  link_type: string;
  filed_at: string;
  retracted: boolean;
  reason?: string;
  rejected_at?: string;
}

export interface Hypothesis {
  id: string;
  title: string;
  description: string;
  status: string;
  source_reliability: string;
  information_credibility: number;
  supporting_evidence: string[];
  refuting_evidence: string[];
  retracted_evidence: boolean;
  etag: string;
  tags: string[];
}

/** Foreign JSON: nothing but the id and the type can be relied on. */
export interface StixObject {
  id: string;
  type: string;
  [property: string]: unknown;
}

export interface GraphNode {
  id: string;
  type: string;
  data: { label: string; platform: string; link_type: string; stix_confidence: number | null; retracted?: boolean };
}

export interface GraphEdge {
  id: string;
  source: string;
  target: string;
  relation: string;
  link_type: string;
  retracted?: boolean;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
  truncated: boolean;
}

/** What the parts of an investigation's page are given. */
export interface Case {
  record: Investigation;
  etag: string | undefined;
  /** Its path in the API. */
  path: string;
  editable: boolean;
}
