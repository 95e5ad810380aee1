import { areaOf } from "../parts/area";

export const Area = areaOf({
  Alerts: ["The live values that were seen, and the rules that fired."],
  Sweeps: ["Search the kept logs and the SIEMs for a list of values.", "rule.test"],
  Logs: ["The batches that were sent, and what they matched.", "object.ingest"],
  SIEMs: ["The OpenSearch and Elasticsearch clusters that a sweep asks too.", "intel.manage"],
});
