import type { VNode } from "preact";
import { may } from "../core/api";
import { words } from "../core/format";
import { useParam, withParams } from "../core/router";
import { WriteObject } from "../intel/write";
import { Empty, Marking, Page, Tags } from "../parts/layout";
import { Filter, PagedTable, Search } from "../parts/table";
import { Import } from "./import";
import { Label, ObjectLink } from "./object";
import type { StixObject } from "./types";

export function Workspace(): VNode {
  const live = { live: "true", not_live: "false" }[useParam("liveness")];
  // A type is typed as the screen shows it, with spaces.
  const type = useParam("type").trim().toLowerCase().replace(/\s+/g, "-");
  const filters = { q: useParam("q"), value: useParam("value"), type, tag: useParam("tag"), live };
  const actions = may("object.ingest") && <WriteObject class="primary" />;
  return (
    <Page title="Workspace" about="Every object that this tenant has received, filed or not." actions={actions}>
      {may("object.ingest") && <Import />}
      <div class="row filters">
        <Search name="q" label="Words of a name or description" />
        <Search name="value" label="An address, domain, URL or hash" />
        <Search name="type" label="Type, such as threat actor" />
        <Search name="tag" label="Tag" />
        <Filter name="liveness" any="Live or not" of={["live", "not_live"]} />
      </div>
      <PagedTable<{ object: StixObject; tlp: string | null; tags: string[] }>
        path={withParams("/api/objects", filters)}
        columns={{
          Object: ({ object, tags }) => (
            <>
              <ObjectLink id={object.id} label={<Label of={object} />} /> <Tags of={tags} />
            </>
          ),
          Type: ({ object }) => words(object.type),
          Marking: ({ tlp }) => <Marking tlp={tlp} />,
        }}
        empty={<Empty title="No objects">Import a bundle, write an object, or loosen the search.</Empty>}
      />
    </Page>
  );
}
