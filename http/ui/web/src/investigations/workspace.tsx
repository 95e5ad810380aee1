import type { VNode } from "preact";
import { may, write } from "../core/api";
import { words } from "../core/format";
import { tell } from "../core/notices";
import { setParams, useParam, withParams } from "../core/router";
import { Related } from "../intel/related";
import { WriteObject } from "../intel/write";
import { Ask } from "../parts/forms";
import { Badge, Card, Empty, Marking, Page, Tags } from "../parts/layout";
import { Filter, PagedTable, Search, usePage } from "../parts/table";
import { Import } from "./import";
import { InvestigationField } from "./list";
import { Label, ObjectDetail } from "./object";
import { investigations, type StixObject } from "./types";

export function Workspace(): VNode {
  const live = { live: "true", not_live: "false" }[useParam("liveness")];
  const filters = { q: useParam("q"), value: useParam("value"), type: useParam("type"), tag: useParam("tag"), live };
  const [selected, page] = [useParam("object"), usePage()];
  const file = async (values: Record<string, string>): Promise<void> => {
    await write("POST", `${investigations}/${values.investigation_id}/evidence`, { object_id: selected });
    tell("Filed as confirmed");
  };
  return (
    <Page title="Workspace" about="Every object that this tenant has received, filed or not." actions={may("object.ingest") && <WriteObject />}>
      {may("object.ingest") && <Import />}
      <div class="row filters">
        <Search name="q" label="Words of a name or description" />
        <Search name="value" label="An address, domain, URL or hash" />
        <Search name="type" label="Type, such as malware" />
        <Search name="tag" label="Tag" />
        <Filter name="liveness" any="Live or not" of={["live", "not_live"]} />
      </div>
      <div class={selected && "split"}>
        <div>
          <PagedTable<{ object: StixObject; tlp: string | null; tags: string[] }>
            path={withParams("/api/objects", filters)}
            columns={{
              Object: ({ object, tags }) => (
                <>
                  <button class="link" onClick={() => setParams({ object: object.id, page })}>
                    <Label of={object} />
                  </button>{" "}
                  <Tags of={tags} />
                </>
              ),
              Type: ({ object }) => words(object.type),
              Marking: ({ tlp }) => <Marking tlp={tlp} />,
            }}
            empty={<Empty title="No objects">Import a bundle, send one to /ingest, or loosen the search.</Empty>}
          />
        </div>
        {selected && (
          <div key={selected} class="stack chosen">
            <Card
              title={<Badge of={words(selected.split("--")[0] ?? "")} />}
              actions={
                may("investigation.update.own") && (
                  <Ask label="File" title="File as evidence" submit={file}>
                    <InvestigationField label="Investigation" />
                  </Ask>
                )
              }
            >
              <ObjectDetail id={selected} titled />
            </Card>
            <Related id={selected} />
          </div>
        )}
      </div>
    </Page>
  );
}
