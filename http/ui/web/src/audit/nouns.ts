// What an event can concern, and where each such thing is read and shown.
import { caller } from "../core/api";
import { investigations } from "../investigations/types";
import { v1 } from "../redteam/types";
import { gateFields, objectFields, reportFields, resultFields, type Answer } from "./fields";
import { byWhom, nearest, type HistoryEvent, type Scope } from "./history";

export interface Noun {
  name: string;
  /** The member of an event's data that holds its id. Without one there is only one such thing. */
  member?: string;
  /** The types of event that can change it, where others name it too. */
  types?: RegExp;
  /** Its route and its page, with * for the id. */
  api: string;
  page: string;
  /** The types of the events that begin and end it. */
  created?: string;
  deleted?: string;
  /** The streams of its events, where no id selects them. */
  streams?: string[];
  /** Its route answers for other tenants' too. */
  spansTenants?: boolean;
  /** Puts an answer into the screen's words, where the API's are not. */
  fields?: (answer: never) => Answer;
}

/** An event shows each that it names, in this order. */
const nouns: Noun[] = [
  { name: "object", member: "object_id", api: "/api/objects/*", page: "/objects/*", fields: objectFields },
  {
    name: "report",
    member: "report_id",
    api: "/api/analysis/reports/*",
    page: "/reports/*",
    created: "report.drafted",
    fields: reportFields,
  },
  { name: "alert", member: "alert_id", types: /^alert\./, api: "/api/alerts/*", page: "/alerts/*", created: "alert.opened" },
  { name: "sample", member: "analysis_id", api: "/analyses/*", page: "/samples/*", created: "sample.accepted" },
  { name: "rule", member: "rule_id", api: "/api/rules/*", page: "/rules/*", created: "rule.created", deleted: "rule.deleted" },
  { name: "run", member: "run_id", api: `${v1}/runs/*`, page: "/redteam/runs/*", created: "run.queued" },
  {
    name: "results",
    member: "run_id",
    types: /^(run\.(step_finished|alert)|drill\.)/,
    api: `${v1}/runs/*/report`,
    page: "/redteam/runs/*",
    fields: resultFields,
  },
  { name: "scenario", member: "scenario_id", types: /^scenario\./, api: `${v1}/scenarios/*`, page: "/redteam/scenarios" },
  {
    name: "engagement",
    types: /^(engagement\.|log\.restored)/,
    api: `${v1}/engage/status`,
    page: "/redteam/gates",
    streams: ["engagement", "gates"],
    fields: gateFields,
  },
  {
    name: "investigation",
    member: "investigation_id",
    api: `${investigations}/*`,
    page: "/investigations/*",
    created: "investigation.created",
    deleted: "investigation.deleted",
  },
  {
    name: "source",
    member: "source_id",
    types: /^(source|retraction)\./,
    api: "/api/sources/*",
    page: "/sources/*",
    created: "source.created",
    deleted: "source.deleted",
  },
  { name: "retraction", member: "retraction_id", api: "/api/retractions/*", page: "/retractions/*", created: "retraction.made" },
  {
    name: "webhook",
    member: "webhook_id",
    types: /^webhook\./,
    api: "/api/admin/webhooks/*",
    page: "/webhooks/*",
    created: "webhook.created",
    deleted: "webhook.deleted",
  },
  { name: "user", member: "user_id", types: /^user\./, api: "/api/admin/users/*", page: "/admin", spansTenants: true },
];

export interface Thing {
  noun: Noun;
  id: string;
}

export function routeOf({ noun, id }: Thing): string {
  return noun.api.replace("*", encodeURIComponent(id));
}

export function pageOf({ noun, id }: Thing): string {
  return noun.page.replace("*", encodeURIComponent(id));
}

export function scopeOf(thing: Thing | undefined): Scope {
  return { subject: thing?.id, streams: thing?.noun.streams };
}

export function thingsOf(event: HistoryEvent): Thing[] {
  // An ingest decision names its investigation inside its link.
  const data: Answer = { ...(event.data?.link as Answer | undefined), ...event.data };
  return nouns.flatMap((noun) => {
    const id = noun.member ? data[noun.member] || undefined : "";
    return typeof id === "string" && (noun.types?.test(event.type) ?? true) ? [{ noun, id }] : [];
  });
}

/** The thing that a page is about, if it is about one. */
export function thingAt(path: string[], query: URLSearchParams): Thing | undefined {
  for (const noun of nouns) {
    const page = new URL(noun.page, location.origin);
    const parts = page.pathname.split("/").slice(1);
    if (!parts.every((part, i) => part === "*" || part === path[i])) continue;
    const [parameter] = page.searchParams.keys();
    const id = parameter ? query.get(parameter) : path[parts.indexOf("*")];
    if (id || noun.streams) return { noun, id: id ?? "" };
  }
  return undefined;
}

export const foreign = "It belongs to another tenant, so it is not yours to read.";
export const notYet = "It did not exist yet.";

export function isForeign(event: HistoryEvent): boolean {
  return event.tenant_id !== caller.value?.tenant_id;
}

/** Why a thing is not found at a moment. A 404 does not tell, so only what the history shows is claimed. */
export async function whyAbsent({ noun, id }: Thing, moment: number): Promise<string> {
  const [created, deleted] = await Promise.all(
    [noun.created, noun.deleted].map((type) => (type ? nearest("after", 0, { subject: id, type }) : undefined)),
  );
  if (created && isForeign(created)) return foreign;
  if (created && created.sequence > moment) return notYet;
  if (deleted && deleted.sequence <= moment) return `It was deleted ${byWhom(deleted)}.`;
  return `Your tenant had no such ${noun.name} at that moment.`;
}
