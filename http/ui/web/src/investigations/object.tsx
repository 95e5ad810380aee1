import type { VNode } from "preact";
import { may, useRead, write } from "../core/api";
import { when, words } from "../core/format";
import { Link, withParams } from "../core/router";
import { lines } from "../intel/value";
import { Ask, Field } from "../parts/forms";
import { Badge, Facts, Json, Loaded, Marking, Tags } from "../parts/layout";
import type { StixObject } from "./types";

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  if (typeof value === "string" && /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(value) && !isNaN(Date.parse(value))) return when(value);
  return typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}

export function labelOf(object: StixObject): string {
  const names = ["name", "value", "abstract", "pattern", "command_line", "path", "key", "description", "result"];
  const telling = names.find((name) => object[name]);
  return telling ? textOf(object[telling]).slice(0, 160) : object.id;
}

function End({ id }: { id: string }): VNode {
  const { data } = useRead<Linked>(`/api/objects/${encodeURIComponent(id)}`);
  return <>{data ? labelOf(data.object) : words(id.split("--")[0] ?? "")}</>;
}

/** What an object is called. A relationship is called after its ends. */
export function Label({ of }: { of: StixObject }): VNode {
  if (of.type !== "relationship") return <>{labelOf(of)}</>;
  return (
    <>
      <End id={textOf(of.source_ref)} /> <span class="about">{words(textOf(of.relationship_type))}</span> <End id={textOf(of.target_ref)} />
    </>
  );
}

export function ObjectLink(props: { id: string; label?: VNode }): VNode {
  return <Link to={withParams("/workspace", { object: props.id })}>{props.label ?? <code>{props.id}</code>}</Link>;
}

export function Origin(props: { of: string }): VNode {
  return <span class={`origin ${props.of}`}>{props.of}</span>;
}

interface Linked {
  object: StixObject;
  tlp: string | null;
  tags: string[];
  links: { investigation_id: string; title: string; link_type: string }[];
}

function OwnTags({ id, tags }: { id: string; tags: string[] }): VNode {
  const retag = (typed: Record<string, string>): Promise<unknown> =>
    write("PUT", `/api/objects/${encodeURIComponent(id)}/tags`, { tags: lines(typed.tags) });
  return (
    <div class="row">
      {tags.map((tag) => (
        <Link key={tag} to={withParams("/workspace", { tag })}>
          <Tags of={[tag]} />
        </Link>
      ))}
      {may("object.ingest") && (
        <Ask class="link" label="Edit tags" verb="Save" submit={retag}>
          <Field name="tags" label="Tags, one a line" value={tags.join("\n")} rows={4} hint="They are the team's own, and no part of the object." />
        </Ask>
      )}
    </div>
  );
}

const plumbing = /^(type|id|spec_version|name|description|x_platform_.*|.*_refs?|external_references|granular_markings)$/;

/** A workspace object. Where the workspace lacks it, missing says why. */
export function ObjectDetail(props: { id: string; missing?: string; titled?: boolean }): VNode {
  const reading = useRead<Linked>(`/api/objects/${encodeURIComponent(props.id)}`);
  if (reading.error?.status === 404 && props.missing) return <p class="about">{props.missing}</p>;
  return (
    <Loaded from={reading}>
      {({ object, tlp, tags, links }) => (
        <>
          {props.titled && (
            <h2>
              <Label of={object} />
            </h2>
          )}
          {!!object.description && <p class="prose excerpt">{textOf(object.description)}</p>}
          <Facts
            of={{
              marking: tlp && <Marking tlp={tlp} />,
              ...Object.fromEntries(
                Object.entries(object).flatMap(([name, value]) => (plumbing.test(name) ? [] : [[name, textOf(value).slice(0, 400)]])),
              ),
              "team tags": (tags.length > 0 || may("object.ingest")) && <OwnTags id={object.id} tags={tags} />,
              id: <code>{object.id}</code>,
              "filed in":
                links.length > 0 &&
                links.map((link) => (
                  <div key={link.investigation_id}>
                    <Link to={withParams(`/investigations/${link.investigation_id}`, { node: object.id })}>{link.title}</Link>{" "}
                    <Badge of={link.link_type} />
                  </div>
                )),
            }}
          />
          <Json label="STIX" of={object} />
        </>
      )}
    </Loaded>
  );
}
