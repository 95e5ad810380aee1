import type { VNode } from "preact";
import { ChangeLink } from "../audit/change";
import { caller, holds, may, useNames, useRead, write, type Actor } from "../core/api";
import { count } from "../core/format";
import { job, tell } from "../core/notices";
import { go, Link, withParams } from "../core/router";
import { Export } from "../intel/disclosure";
import { Action, Ask, Checks, Field } from "../parts/forms";
import { Badge, Empty, Loaded, Page, Tabs, Time } from "../parts/layout";
import { PagedTable } from "../parts/table";
import { Evidence } from "./evidence";
import { Gaps } from "./gaps";
import { GraphTab } from "./graph";
import { Hypotheses, Notes } from "./notebook";
import { Reports } from "./reports";
import { investigations, statuses, type Case, type Investigation } from "./types";

export function InvestigationPage({ id, tab }: { id: string; tab: string | undefined }): VNode {
  const path = `${investigations}/${encodeURIComponent(id)}`;
  const names = useNames();
  return (
    <Loaded from={useRead<Investigation>(path)}>
      {(record) => {
        const own = [record.owner_id, ...record.members].includes(caller.value?.user_id ?? "");
        const it: Case = { record, path, editable: may("investigation.update.any") || (own && may("investigation.update.own")) };
        const about = (
          <>
            <Badge of={record.status} /> {count(record.evidence_count, "object")} · {names.get(record.owner_id)}
            {record.description && ` · ${record.description}`}
          </>
        );
        return (
          <Page title={record.title} up={["/investigations", "Investigations"]} about={about} actions={<Actions {...it} names={names} />}>
            <Tabs
              base={`/investigations/${id}`}
              current={tab}
              tabs={{
                Graph: () => <GraphTab {...it} />,
                Evidence: () => <Evidence {...it} />,
                Hypotheses: () => <Hypotheses {...it} />,
                Notes: () => <Notes {...it} />,
                Gaps: () => <Gaps {...it} />,
                Reports: () => <Reports {...it} />,
                Timeline: () => <Timeline {...it} />,
              }}
            />
          </Page>
        );
      }}
    </Loaded>
  );
}

function Actions({ record, path, editable, names }: Case & { names: Map<string, string> }): VNode {
  const owner = record.owner_id === caller.value?.user_id;
  const colleagues = new Map([...names].filter(([id]) => id !== record.owner_id));
  const setsMembers = (owner || may("investigation.update.any")) && colleagues.size > 0;
  const edit = (values: Record<string, string>, form: FormData): Promise<unknown> => {
    const unlisted = record.members.filter((id) => !colleagues.has(id));
    return write("PATCH", path, { ...values, members: setsMembers ? [...form.getAll("members"), ...unlisted] : undefined });
  };
  const materialize = async (): Promise<void> => {
    const done = await job<{ objects_written: number }>("Materializing", `/api/investigations/${record.id}/materialize`);
    tell(`${count(done.objects_written, "object")} written to the workspace`);
  };
  return (
    <>
      {holds("audit.read") && (
        <Link class="button" to={withParams("/audit/events", { subject: record.id })}>
          History
        </Link>
      )}
      <Export path={`${path}/bundle`} name={`investigation-${record.id}.json`} />
      {may("investigation.materialize") && (
        <Action run={materialize} title="Write the seeds and the engine's links to the workspace as STIX">
          Materialize
        </Action>
      )}
      {editable && (
        <Ask label="Edit" title="Edit the investigation" verb="Save" submit={edit}>
          <Field name="title" label="Title" value={record.title} required />
          <Field name="description" label="Description" value={record.description} rows={3} />
          <Field name="status" label="Status" value={record.status} choices={statuses} />
          {setsMembers && <Checks name="members" label="Members" choices={colleagues} chosen={record.members} />}
        </Ask>
      )}
      {(may("investigation.delete.any") || (owner && may("investigation.delete.own"))) && (
        <Ask label="Delete" title="Delete the investigation?" danger submit={() => write("DELETE", path).then(() => go("/investigations"))}>
          <p>Its objects stay in the workspace, and auditors can still see it as it was.</p>
        </Ask>
      )}
    </>
  );
}

function Timeline({ record, path }: Case): VNode {
  return (
    <PagedTable<{ sequence: number; timestamp: string; actor: Actor; summary: string }>
      path={`${path}/timeline`}
      columns={{
        Time: (item) => <Time at={item.timestamp} />,
        Who: (item) => item.actor.name,
        What: (item) => item.summary,
        "": (item) => holds("audit.read") && <ChangeLink sequence={item.sequence} subject={record.id} />,
      }}
      empty={<Empty title="Nothing has happened yet" />}
    />
  );
}
