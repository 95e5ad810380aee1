import { Fragment, type VNode } from "preact";
import { useState } from "preact/hooks";
import { get, may, useRead, write, type Paged } from "../core/api";
import { list, words } from "../core/format";
import { tell } from "../core/notices";
import { go, usePath, withParams } from "../core/router";
import { InvestigationField } from "../investigations/list";
import { labelOf, objectPath, pageOfObject } from "../investigations/object";
import type { StixObject } from "../investigations/types";
import { Choice } from "../parts/choice";
import { Ask, Field, useField } from "../parts/forms";
import { useSettled } from "./search";
import type { Finding } from "./value";

type Typed = Record<string, string>;

/** The ids of the marking definitions that every STIX reader knows. */
const definitions: Typed = {
  clear: "613f2e26-407d-48c7-9eca-b8e91df99dc9",
  green: "34098fce-860f-48ae-8e50-ebd3cc5e41da",
  amber: "f88d31f6-486f-44da-b317-01333bde0b82",
  "amber+strict": "939a9414-2ddd-4d32-a0cd-375ea402b003",
  red: "5e57c739-391a-4eb3-b6be-7d15ca92d5ed",
};
const algorithms: Record<number, string> = { 32: "MD5", 40: "SHA-1", 56: "SHA-224", 64: "SHA-256", 96: "SHA-384", 128: "SHA-512" };
const relations = ["related-to", "indicates", "uses", "targets", "attributed-to", "communicates-with", "delivers", "variant-of"];

function comparisonFor(kind: string | null, value: string): string | undefined {
  if (kind === "ip") return `${value.includes(":") ? "ipv6" : "ipv4"}-addr:value ${value.includes("/") ? "ISSUBSET" : "="}`;
  if (kind === "hash") return algorithms[value.length] && `file:hashes.'${algorithms[value.length]}' =`;
  return { domain: "domain-name:value =", url: "url:value =", email: "email-addr:value =" }[kind ?? ""];
}

/** The server says what kind of value was typed, and how it is spelled. */
async function indicatorOf({ sign = "", name, description }: Typed): Promise<object> {
  if (/^[\s(]*\[\s*\(*[a-z][\w-]+:[a-z_'].*\s/is.test(sign.trim())) return { pattern: sign.trim(), name, description };
  const [found] = (await get<{ items: Finding[] }>(withParams("/api/lookup", { value: sign }))).items;
  const comparison = found?.value && comparisonFor(found.kind, found.value);
  if (!comparison) throw new Error(`“${sign}” is no address, domain, URL, mail address or hash, and no STIX pattern in square brackets`);
  return { pattern: `[${comparison} '${found.value!.replace(/['\\]/g, "\\$&")}']`, name: name || found.value, description };
}

function named({ name, description, aliases }: Typed): object {
  return { name, description, aliases: aliases ? list(aliases) : undefined };
}

function useObjectShown(): string | undefined {
  const [area, id] = usePath();
  return area === "objects" ? id : undefined;
}

function Named(): VNode {
  return (
    <>
      <Field name="name" label="Name" required />
      <Field name="aliases" label="Aliases (optional)" hint="Separated by commas." />
      <Field name="description" label="Description" rows={3} />
    </>
  );
}

/** For each type, what is asked and the STIX properties that come of it. */
const types: Record<string, { Fields: () => VNode; properties: (typed: Typed) => object | Promise<object> }> = {
  indicator: {
    Fields: () => (
      <>
        <Field name="sign" label="Value or pattern" code required hint="An address, domain, URL, mail address or hash, or a STIX pattern." />
        <Field name="name" label="Name (optional)" />
        <Field name="description" label="Description" rows={3} />
      </>
    ),
    properties: indicatorOf,
  },
  malware: { Fields: Named, properties: (typed) => ({ ...named(typed), is_family: true }) },
  "threat-actor": { Fields: Named, properties: named },
  campaign: { Fields: Named, properties: named },
  note: {
    Fields: () => (
      <>
        <ObjectField name="about" label="About" first={useObjectShown()} />
        <Field name="abstract" label="Summary (optional)" />
        <Field name="content" label="Content" rows={4} required />
      </>
    ),
    properties: ({ about, abstract, content }) => ({ abstract, content, object_refs: [about] }),
  },
  relationship: {
    Fields: () => (
      <>
        <ObjectField name="source_ref" label="From" first={useObjectShown()} />
        <Field name="relationship_type" label="Relation" choices={relations} />
        <ObjectField name="target_ref" label="To" />
      </>
    ),
    properties: ({ source_ref, relationship_type, target_ref }) => ({ source_ref, relationship_type, target_ref }),
  },
};

/** A field that names an object of the workspace, which is found by its words. Until some are typed, it names first. */
function ObjectField(props: { name: string; label: string; first?: string }): VNode {
  const [text, setText] = useState("");
  const q = useSettled(text.trim());
  const found = useRead<Paged<{ object: StixObject }>>(q ? withParams("/api/objects", { q, page_size: 50 }) : null);
  const first = useRead<{ object: StixObject }>(!q && props.first ? objectPath(props.first) : null);
  const items = found.data?.items ?? (first.data ? [first.data] : []);
  return (
    <div class="columns">
      <label class="field">
        <span>{props.label}</span>
        <input type="search" placeholder="Words of its name" onInput={(event) => setText(event.currentTarget.value)} />
      </label>
      <label class="field">
        <span>Which object</span>
        <select name={props.name} aria-label={`Which object: ${props.label}`} required>
          {items.length === 0 && <option value="">{found.error?.message ?? (found.data ? "Nothing matches" : "Find it first")}</option>}
          {items.map(({ object }) => (
            <option key={object.id} value={object.id}>
              {labelOf(object)} ({words(object.type)})
            </option>
          ))}
        </select>
      </label>
    </div>
  );
}

async function create(typed: Typed): Promise<void> {
  const { type = "", tlp = "", investigation_id } = typed;
  const properties = Object.entries(await types[type]!.properties(typed)).filter(([, value]) => value !== "");
  const body = { type, ...Object.fromEntries(properties), object_marking_refs: [`marking-definition--${definitions[tlp]}`] };
  const { object } = await write<{ object: StixObject }>("POST", withParams("/api/objects", { investigation_id }), body);
  tell(`The ${words(type)} is in the workspace`);
  go(pageOfObject(object.id));
}

function Questions(): VNode {
  const [type, setType, kept] = useField("type", "Type", "indicator");
  const { Fields } = types[type]!;
  return (
    <>
      <Choice label="Type" value={type} choices={Object.keys(types)} choose={setType} />
      {kept}
      <Fragment key={type}>
        <Fields />
      </Fragment>
      <div class="columns">
        <Field name="tlp" label="TLP" value="amber" choices={Object.keys(definitions)} />
        {may("investigation.update.own") && <InvestigationField label="File it in" none="No investigation" />}
      </div>
    </>
  );
}

export function WriteObject(props: { class?: string }): VNode {
  return (
    <Ask class={props.class} label="Write an object" verb="Write" submit={create}>
      <Questions />
    </Ask>
  );
}
