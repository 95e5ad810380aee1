import type { ComponentChildren, VNode } from "preact";
import { may, useRead } from "../core/api";
import { when, words } from "../core/format";
import { Link, withParams } from "../core/router";
import { Carriers, MarkExplained, type Standing } from "../intel/standing";
import { lines } from "../intel/value";
import { Ask, Field, type Edit } from "../parts/forms";
import { Badge, Facts, Json, Loaded, Marking, Tags, Time } from "../parts/layout";
import { Name } from "../parts/name";
import type { StixObject } from "./types";

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  if (typeof value === "string" && /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(value) && !isNaN(Date.parse(value))) return when(value);
  return typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}

export function labelOf(object: StixObject): string {
  const names = ["name", "value", "abstract", "pattern", "command_line", "path", "key", "subject", "description", "result", "content"];
  const telling = names.find((name) => object[name]);
  return telling ? textOf(object[telling]).slice(0, 160) : words(object.type);
}

export function objectPath(id: string): string {
  return `/api/objects/${encodeURIComponent(id)}`;
}

export function pageOfObject(id: string): string {
  return `/objects/${encodeURIComponent(id)}`;
}

/** What an object is called. A relationship is called after its ends. */
export function Label({ of }: { of: StixObject }): VNode {
  if (of.type !== "relationship") return <>{labelOf(of)}</>;
  return (
    <>
      <Name id={textOf(of.source_ref)} /> <span class="about">{words(textOf(of.relationship_type))}</span> <Name id={textOf(of.target_ref)} />
    </>
  );
}

export function ObjectLink(props: { id: string; label?: VNode }): VNode {
  return <Link to={pageOfObject(props.id)}>{props.label ?? <Name id={props.id} />}</Link>;
}

export function Origin(props: { of: string }): VNode {
  return <span class={`origin ${props.of}`}>{props.of}</span>;
}

export interface Linked extends Standing {
  object: StixObject;
  tlp: string | null;
  tags: string[];
  tags_etag: string;
  links: { investigation_id: string; title: string; link_type: string }[];
}

function OwnTags({ of: { object, tags, tags_etag } }: { of: Linked }): VNode {
  const edit: Edit = { method: "PUT", path: `${objectPath(object.id)}/tags`, etag: tags_etag, body: (typed) => ({ tags: lines(typed.tags) }) };
  return (
    <div class="row">
      {tags.map((tag) => (
        <Link key={tag} to={withParams("/workspace", { tag })}>
          <Tags of={[tag]} />
        </Link>
      ))}
      {may("object.ingest") && (
        <Ask class="link" label="Edit tags" verb="Save" edit={edit}>
          <Field name="tags" label="Tags, one a line" value={tags.join("\n")} rows={4} hint="They are the team's own, and no part of the object." />
        </Ask>
      )}
    </div>
  );
}

const plumbing = /^(type|id|spec_version|name|description|x_platform_.*|.*_refs?|external_references|granular_markings)$/;
/** The date of what came without one, as from a list. */
const undated = /^1970-01-01 00:00:00$/;

export function FiledIn({ of: { object, links } }: { of: Linked }): VNode {
  return (
    <>
      {links.map((link) => (
        <div key={link.investigation_id}>
          <Link to={withParams(`/investigations/${link.investigation_id}`, { node: object.id })}>{link.title}</Link>{" "}
          <Badge of={link.link_type} />
        </div>
      ))}
    </>
  );
}

export function ObjectFacts({ of, more }: { of: Linked; more?: Record<string, ComponentChildren> }): VNode {
  const { object, tlp, tags } = of;
  const properties = Object.entries(object).filter(([name, value]) => !plumbing.test(name) && !undated.test(textOf(value)));
  return (
    <>
      <MarkExplained of={of} />
      {!!object.description && (
        <p class="prose excerpt" tabIndex={0}>
          {textOf(object.description)}
        </p>
      )}
      <Facts
        of={{
          marking: tlp && <Marking tlp={tlp} />,
          ...Object.fromEntries(properties.map(([name, value]) => [name, textOf(value).slice(0, 400)])),
          [of.withdrawn ? "last listed by" : "sources"]: of.sources.length > 0 && <Carriers of={of} />,
          [of.expired ? "expired" : "expires"]: of.expires_at && <Time at={of.expires_at} />,
          "team tags": (tags.length > 0 || may("object.ingest")) && <OwnTags of={of} />,
          id: <code>{object.id}</code>,
          ...more,
        }}
      />
      <Json label="STIX" of={object} />
    </>
  );
}

/** A workspace object beside a graph. Where the workspace lacks it, missing says why. */
export function ObjectDetail(props: { id: string; missing: string }): VNode {
  const reading = useRead<Linked>(objectPath(props.id));
  if (reading.error?.status === 404) return <p class="about">{props.missing}</p>;
  return (
    <Loaded from={reading}>
      {(found) => (
        <>
          <Link to={pageOfObject(props.id)}>Open its page</Link>
          <ObjectFacts of={found} more={{ "filed in": found.links.length > 0 && <FiledIn of={found} /> }} />
        </>
      )}
    </Loaded>
  );
}
