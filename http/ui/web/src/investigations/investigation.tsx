import type { VNode } from "preact";
import { ChangeLink } from "../audit/change";
import { Extract } from "../audit/extract";
import { caller, holds, may, useRead, write, type Actor } from "../core/api";
import { count } from "../core/format";
import { job, tell } from "../core/notices";
import { go, Link, withParams } from "../core/router";
import { Export } from "../intel/disclosure";
import { Action, Ask } from "../parts/forms";
import { Badge, Empty, Loaded, Page, Tabs, Tags, Time } from "../parts/layout";
import { Name } from "../parts/name";
import { PagedTable } from "../parts/table";
import { Evidence } from "./evidence";
import { bodyOf, CaseFields, Due } from "./fields";
import { Gaps } from "./gaps";
import { GraphTab } from "./graph";
import { Import } from "./import";
import { Hypotheses, Notes } from "./notebook";
import { Reports } from "./reports";
import { AddSeeds } from "./seeds";
import { Tasks } from "./tasks";
import { investigations, visibilities, type Case, type Investigation } from "./types";

export function InvestigationPage({ id, tab }: { id: string; tab: string | undefined }): VNode {
  const path = `${investigations}/${encodeURIComponent(id)}`;
  return (
    <Loaded from={useRead<Investigation>(`${path}?notes=0`)}>
      {(record, etag) => {
        const own = [record.owner_id, record.assignee_id, ...record.members].includes(caller.value?.user_id ?? "");
        const it: Case = { record, etag, path, editable: may("investigation.update.any") || (own && may("investigation.update.own")) };
        return (
          <Page title={record.title} up={["/investigations", "Investigations"]} actions={<Actions {...it} />}>
            <Standing of={record} />
            <Tabs
              base={`/investigations/${id}`}
              current={tab}
              tabs={{
                Graph: () => <GraphTab {...it} />,
                Evidence: () => <Evidence {...it} />,
                Hypotheses: () => <Hypotheses {...it} />,
                Tasks: () => <Tasks {...it} />,
                Notes: () => <Notes {...it} />,
                Gaps: () => <Gaps {...it} />,
                Reports: () => <Reports {...it} />,
                Timeline: () => <Timeline {...it} />,
              }}
            />
            {it.editable && tab && tab !== "evidence" && (
              <div class="unobtrusive">
                <Import into={record.id} />
              </div>
            )}
          </Page>
        );
      }}
    </Loaded>
  );
}

function Standing({ of }: { of: Investigation }): VNode {
  return (
    <div class="standing">
      <div class="row">
        <Badge of={of.status} />
        {of.resolution && <Badge of={of.resolution} />}
        {of.severity && <Badge of={of.severity} label={`${of.severity} severity`} />}
        <span>
          {of.assignee_id ? (
            <>
              Assigned to <Name id={of.assignee_id} />
            </>
          ) : (
            "Unassigned"
          )}
        </span>
        {of.due_at && (
          <span>
            Due <Due at={of.due_at} open={of.status !== "closed"} />
          </span>
        )}
        <span>
          Owned by <Name id={of.owner_id} />
        </span>
        <span>Readable by {visibilities.get(of.visibility)?.toLowerCase()}</span>
        <span>{count(of.evidence_count, "object")}</span>
        <Tags of={of.tags} />
      </div>
      {of.description && (
        <p class="prose" tabIndex={0}>
          {of.description}
        </p>
      )}
    </div>
  );
}

function Actions({ record, etag, path, editable }: Case): VNode {
  const owner = record.owner_id === caller.value?.user_id;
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
      <Extract subject={record.id} />
      <Export path={`${path}/bundle`} name={`investigation-${record.id}.json`} />
      {may("investigation.materialize") && (
        <Action run={materialize} title="Write the seeds and the engine's links to the workspace as STIX">
          Materialize
        </Action>
      )}
      {editable && <AddSeeds path={path} />}
      {editable && (
        <Ask label="Edit" title="Edit the investigation" verb="Save" edit={{ path: `${path}?notes=0`, etag, body: bodyOf }}>
          <CaseFields of={record} access={owner || may("investigation.update.any")} />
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
    <PagedTable<{ sequence: number; timestamp: string; actor: Actor; summary: string; target_type: string; target_id: string }>
      path={`${path}/timeline`}
      columns={{
        Time: (item) => <Time at={item.timestamp} />,
        Who: (item) => item.actor.name,
        What: (item) => (
          <>
            {item.summary} {item.target_type === "ingest" && <Link to={`/receipts/${item.target_id}`}>Receipt</Link>}
            {item.target_type === "retraction" && <Link to={`/retractions/${item.target_id}`}>Why</Link>}
          </>
        ),
        "": (item) => holds("audit.read") && <ChangeLink sequence={item.sequence} subject={record.id} />,
      }}
      empty={<Empty title="Nothing has happened yet" />}
    />
  );
}
