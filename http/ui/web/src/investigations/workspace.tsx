import type { VNode } from "preact";
import { may } from "../core/api";
import { words } from "../core/format";
import { Link, useParam, withParams } from "../core/router";
import { Carriers, Mark } from "../intel/standing";
import { WriteObject } from "../intel/write";
import { Empty, Marking, Page, Tags } from "../parts/layout";
import { Filter, PagedTable, Search } from "../parts/table";
import { SourceLink } from "../sources/health";
import { Import } from "./import";
import { Label, ObjectLink, type Linked } from "./object";

export function Workspace(): VNode {
  const live = { live: "true", not_live: "false" }[useParam("liveness")];
  // A type is typed as the screen shows it, with spaces.
  const type = useParam("type").trim().toLowerCase().replace(/\s+/g, "-");
  const source_id = useParam("source_id");
  const filters = { q: useParam("q"), value: useParam("value"), type, tag: useParam("tag"), live, source_id };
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
        {source_id && (
          <p>
            Only from <SourceLink id={source_id} />. <Link to={withParams("/workspace" + location.search, { source_id: "", page: "" })}>Show all</Link>
          </p>
        )}
      </div>
      <PagedTable<Omit<Linked, "links">>
        path={withParams("/api/objects", filters)}
        columns={{
          Object: ({ object, tags, ...standing }) => (
            <>
              <ObjectLink id={object.id} label={<Label of={object} />} /> <Mark of={standing} /> <Tags of={tags} />
            </>
          ),
          Type: ({ object }) => words(object.type),
          Marking: ({ tlp }) => <Marking tlp={tlp} />,
          Sources: (found) => <Carriers of={found} />,
        }}
        empty={<Empty title="No objects">Import a file, add a source, write an object, or loosen the search.</Empty>}
      />
    </Page>
  );
}
