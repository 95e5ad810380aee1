export const investigations = "/api/analysis/investigations";
export const statuses = ["open", "in_progress", "review", "closed"];
export const linkTypes = ["suggested", "inferred", "confirmed"];

export interface Summary {
  id: string;
  title: string;
  description: string;
  status: string;
  owner_id: string;
  members: string[];
  evidence_count: number;
  updated_at: string;
}

export interface Investigation extends Summary {
  hypotheses: Hypothesis[];
  notes: { id: string; content: string; author_id: string; created_at: string }[];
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
  data: { label: string; platform: string; link_type: string; stix_confidence: number | null };
}

export interface GraphEdge {
  id: string;
  source: string;
  target: string;
  relation: string;
  link_type: string;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
  truncated: boolean;
}

/** What the parts of an investigation's page are given. */
export interface Case {
  record: Investigation;
  /** Its path in the API. */
  path: string;
  editable: boolean;
}
