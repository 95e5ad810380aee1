// Whether a value is live, and why.
import type { VNode } from "preact";
import { dated, get, may, send, write } from "../core/api";
import { useQuestion, type Reading } from "../core/cache";
import { followedBy } from "../core/changes";
import { words } from "../core/format";
import { tell } from "../core/notices";
import { useParam } from "../core/router";
import { ObjectLink, objectPath } from "../investigations/object";
import type { StixObject } from "../investigations/types";
import { Action } from "../parts/forms";
import { Badge, Marking, Time } from "../parts/layout";
import { Defanged, type Finding, type Sign } from "./value";

const kinds: Record<string, string> = { ip: "IP address", url: "URL", email: "mail address" };
const relations = { exact: "this value", covers: "covers it", related: "under it" };
const reasons: Record<string, string> = {
  revoked: "its author revoked it",
  benign: "it is said to be harmless",
  expired: "it has expired",
  not_yet_valid: "it is not valid yet",
  withdrawn: "its source no longer lists it",
  retracted: "it was taken back",
  allowed: "it is on the allowlist",
  reserved: "it is private, reserved or too wide to act on",
  unproven: "only an analysis or an emulation saw it",
};

export async function ask(body: { values: string[] } | { text: string }): Promise<Finding[]> {
  const answer: { items: Finding[] } = await (await send("POST", dated("/api/lookup"), body)).json();
  return answer.items;
}

/** A hook: the answer of a look-up, which is made again when what it rests on changes. With null, none is made. */
export function useFindings(key: string | null, find: () => Promise<Finding[]>): Reading<Finding[]> {
  const moment = useParam("as_of");
  const follows = moment ? undefined : followedBy("/api/lookup");
  return useQuestion(key === null ? null : { key: `look-up ${moment} ${key}`, ask: async () => ({ data: await find() }), follows });
}

export function kindOf({ kind }: Finding): string | null {
  return kind && (kinds[kind] ?? kind);
}

export function inWords(reason: string | null): string {
  return reason ? (reasons[reason] ?? words(reason)) : "its pattern needs more than this value";
}

export function Status({ of }: { of: Finding }): VNode {
  if (!of.kind) return <span class="about">Not a value</span>;
  if (of.live) return <Badge of="malicious" label="Live" />;
  const nearest = of.indicators.find(({ relation }) => relation !== "related");
  const known = of.indicators.length > 0 || of.objects > 0;
  const why = of.allowed ? inWords("allowed") : nearest ? inWords(nearest.reason) : known && "no indicator covers it";
  return (
    <>
      <Badge of={why ? "Not live" : "Never seen"} />
      {why && <small>{why}</small>}
    </>
  );
}

export function Vouch({ for: of }: { for: Sign }): VNode | null {
  const vouch = async (): Promise<void> => {
    const { object } = await get<{ object: StixObject }>(objectPath(of.id));
    const receipt = await write<{ rejected: number; objects: { warnings: { message: string }[] }[] }>("POST", "/ingest", object);
    if (receipt.rejected > 0) throw new Error(`The indicator was rejected: ${receipt.objects[0]?.warnings[0]?.message}`);
    tell("The indicator is now in your name");
  };
  if (of.reason !== "unproven" || !may("object.ingest")) return null;
  return (
    <Action run={vouch} title="Vouch for the indicator, by ingesting it in your own name">
      Make live
    </Action>
  );
}

export function Indicator({ of }: { of: Sign }): VNode {
  return (
    <div class="sign">
      <div class="row">
        <ObjectLink id={of.id} label={of.relation === "exact" ? <>{relations.exact}</> : <Defanged value={of.value} />} />
        {of.relation !== "exact" && <span>{relations[of.relation]}</span>}
        <Marking tlp={of.tlp} />
        <Vouch for={of} />
      </div>
      <small>
        {of.live ? "live" : `not live: ${inWords(of.reason)}`} · known since <Time at={of.known_since} />
        {of.sources.length > 0 && ` · from ${of.sources.join(", ")}`}
      </small>
    </div>
  );
}
