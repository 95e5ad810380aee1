import type { VNode } from "preact";
import { useRead } from "../core/api";
import { words } from "../core/format";
import { Link, withParams } from "../core/router";
import { Badge, Facts, Json, Loaded, Marking } from "../parts/layout";
import type { StixObject } from "./types";

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}

export function labelOf(object: StixObject): string {
  const kind = (reference: unknown): string => words(textOf(reference).split("--")[0] ?? "");
  if (object.type === "relationship")
    return `${kind(object.source_ref)} → ${textOf(object.relationship_type)} → ${kind(object.target_ref)}`;
  const telling = ["name", "value", "abstract", "pattern", "command_line", "path", "key", "description"].find((name) => object[name]);
  return telling ? textOf(object[telling]).slice(0, 160) : object.id;
}

export function ObjectLink(props: { id: string; label?: string }): VNode {
  return <Link to={withParams("/workspace", { object: props.id })}>{props.label ?? <code>{props.id}</code>}</Link>;
}

export function Origin(props: { of: string }): VNode {
  return <span class={`origin ${props.of}`}>{props.of}</span>;
}

interface Linked {
  object: StixObject;
  tlp: string | null;
  links: { investigation_id: string; title: string; link_type: string }[];
}

const plumbing = /^(type|id|spec_version|name|description|x_platform_.*|.*_refs?|external_references|granular_markings)$/;

/** A workspace object. Where the workspace lacks it, missing says why. */
export function ObjectDetail(props: { id: string; missing?: string }): VNode {
  const reading = useRead<Linked>(`/api/objects/${encodeURIComponent(props.id)}`);
  if (reading.error?.status === 404 && props.missing) return <p class="about">{props.missing}</p>;
  return (
    <Loaded from={reading}>
      {({ object, tlp, links }) => (
        <>
          {!!object.description && <p class="prose excerpt">{textOf(object.description)}</p>}
          <Facts
            of={{
              marking: tlp && <Marking tlp={tlp} />,
              ...Object.fromEntries(
                Object.entries(object).flatMap(([name, value]) => (plumbing.test(name) ? [] : [[name, textOf(value).slice(0, 400)]])),
              ),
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
