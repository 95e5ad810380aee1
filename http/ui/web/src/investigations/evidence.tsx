import type { VNode } from "preact";
import { write } from "../core/api";
import { words } from "../core/format";
import { Link, useParam, withParams } from "../core/router";
import { Mark } from "../intel/standing";
import { Action, Ask, Field } from "../parts/forms";
import { Badge, Empty, Marking, Time } from "../parts/layout";
import { Filter, PagedTable, Search, type Columns } from "../parts/table";
import { Import } from "./import";
import { Label, ObjectLink, Origin } from "./object";
import { linkTypes, type Case, type Filed } from "./types";

/** An analyst's two verdicts on a link. */
export function Review({ of, id, linkType }: { of: Case; id: string; linkType: string }): VNode {
  const link = `${of.path}/evidence/${encodeURIComponent(id)}`;
  const citing = of.record.hypotheses.filter((h) => [...h.supporting_evidence, ...h.refuting_evidence].includes(id));
  return (
    <>
      {linkType !== "confirmed" && <Action run={() => write("PATCH", link, { link_type: "confirmed" })}>Confirm</Action>}
      <Ask label="Unfile" title="Unfile the object?" id={link} submit={({ reason }) => write("DELETE", withParams(link, { reason }))}>
        <p>It stays in the workspace, and only an analyst can file it here again.</p>
        {citing.length > 0 && (
          <div class="theirs warn" role="alert">
            <span>These hypotheses cite it, and will lose the citation:</span>
            {citing.map((h) => (
              <p key={h.id}>{h.title}</p>
            ))}
          </div>
        )}
        <Field name="reason" label="Reason (optional)" hint="It shows in the timeline, and in the list of what was unfiled." />
      </Ask>
    </>
  );
}

const naming: Columns<Filed> = {
  Object: ({ object, retracted }) => (
    <>
      <ObjectLink id={object.id} label={<Label of={object} />} /> <Mark of={{ retracted }} />
    </>
  ),
  Type: ({ object }) => words(object.type),
  Marking: ({ tlp }) => (tlp ? <Marking tlp={tlp} /> : <span class="about">unmarked</span>),
};

function Rejected({ path, editable, list }: Case & { list: string }): VNode {
  return (
    <PagedTable<Filed>
      path={withParams(list, { rejected: "true" })}
      columns={{
        ...naming,
        Reason: (item) => item.reason || <span class="about">none given</span>,
        Unfiled: (item) => <Time at={item.rejected_at ?? null} />,
        "": ({ object }) => editable && <Action run={() => write("POST", `${path}/evidence`, { object_id: object.id })}>File again</Action>,
      }}
      empty={<Empty title="Nothing unfiled here">What an analyst takes out of the investigation is listed here, with the reason.</Empty>}
    />
  );
}

export function Evidence(it: Case): VNode {
  const { record, path, editable } = it;
  const rejected = useParam("rejected") !== "";
  const linkType = useParam("link_type");
  const list = withParams(`${path}/evidence`, { q: useParam("q"), type: useParam("type") });
  return (
    <>
      {editable && <Import into={record.id} />}
      <div class="row filters">
        <Search name="q" label="Search the evidence" />
        <Search name="type" label="Type, such as indicator" />
        {!rejected && <Filter name="link_type" any="Any link" of={linkTypes} />}
        <Link class="push" to={withParams(`/investigations/${record.id}/evidence`, { rejected: rejected ? "" : "1" })}>
          {rejected ? "Show what is filed" : "Show what was unfiled"}
        </Link>
      </div>
      {rejected ? (
        <Rejected {...it} list={list} />
      ) : (
        <PagedTable<Filed>
          path={withParams(list, { link_type: linkType })}
          columns={{
            ...naming,
            Origin: ({ origin }) => <Origin of={origin} />,
            Link: (item) => <Badge of={item.link_type} />,
            Filed: (item) => <Time at={item.filed_at} />,
            "": (item) => editable && <Review of={it} id={item.object.id} linkType={item.link_type} />,
          }}
          empty={
            <Empty title="No evidence here">
              Import a file, submit a sample to this investigation, or file an object from the workspace.
            </Empty>
          }
        />
      )}
    </>
  );
}
