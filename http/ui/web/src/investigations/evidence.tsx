import type { VNode } from "preact";
import { write } from "../core/api";
import { words } from "../core/format";
import { useParam, withParams } from "../core/router";
import { Action, Ask } from "../parts/forms";
import { Badge, Empty, Marking, Time } from "../parts/layout";
import { Filter, PagedTable, Search } from "../parts/table";
import { Import } from "./import";
import { Label, ObjectLink, Origin } from "./object";
import { linkTypes, type Case, type StixObject } from "./types";

/** An analyst's two verdicts on a link. */
export function Review({ path, id, linkType }: { path: string; id: string; linkType: string }): VNode {
  const link = `${path}/evidence/${encodeURIComponent(id)}`;
  return (
    <>
      {linkType !== "confirmed" && <Action run={() => write("PATCH", link, { link_type: "confirmed" })}>Confirm</Action>}
      <Ask label="Unfile" title="Unfile the object?" submit={() => write("DELETE", link)}>
        <p>It stays in the workspace, and only an analyst can file it here again.</p>
      </Ask>
    </>
  );
}

export function Evidence({ record, path, editable }: Case): VNode {
  const filters = { type: useParam("type"), link_type: useParam("link_type") };
  return (
    <>
      {editable && <Import into={record.id} />}
      <div class="row filters">
        <Search name="type" label="Type, such as indicator" />
        <Filter name="link_type" any="Any link" of={linkTypes} />
      </div>
      <PagedTable<{ object: StixObject; tlp: string | null; origin: string; link_type: string; filed_at: string }>
        path={withParams(`${path}/evidence`, filters)}
        columns={{
          Object: ({ object }) => <ObjectLink id={object.id} label={<Label of={object} />} />,
          Type: ({ object }) => words(object.type),
          Marking: ({ tlp }) => (tlp ? <Marking tlp={tlp} /> : <span class="about">unmarked</span>),
          Origin: ({ origin }) => <Origin of={origin} />,
          Link: (item) => <Badge of={item.link_type} />,
          Filed: (item) => <Time at={item.filed_at} />,
          "": (item) => editable && <Review key={item.object.id} path={path} id={item.object.id} linkType={item.link_type} />,
        }}
        empty={
          <Empty title="No evidence here">
            Import a bundle, submit a sample to this investigation, or file an object from the workspace.
          </Empty>
        }
      />
    </>
  );
}
