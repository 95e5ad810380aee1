export const sources = "/api/sources";
export const retractions = "/api/retractions";

export const kinds = new Map([
  ["list", "List of values"],
  ["csv", "CSV table"],
  ["stix", "STIX file"],
  ["misp", "MISP feed"],
  ["taxii", "TAXII collection"],
  ["push", "Pushed to Custody"],
]);

/** How a source's polls have gone. */
export interface Polled {
  id: string;
  name: string;
  kind: string;
  enabled: boolean;
  retracted: boolean;
  last_poll_at: string | null;
  last_success_at: string | null;
  last_error: string | null;
  failures: number;
  next_poll_at: string | null;
}

export interface Source extends Polled {
  url: string | null;
  has_credential: boolean;
  interval_minutes: number | null;
  tlp: string | null;
  reliability: string | null;
  expire_after_days: number | null;
  column: string | null;
  objects: number;
  live_values: number;
  alerts: number;
  only_here: number;
  created_at: string;
}
