import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { may, useNames, useRead, write, type Paged } from "../core/api";
import { words } from "../core/format";
import { runJob, tell } from "../core/notices";
import { address, go, Link, withParams } from "../core/router";
import { severities } from "../core/severity";
import { Ask, Field } from "../parts/forms";
import { Badge, Empty, Page, Tags, Time } from "../parts/layout";
import { Name } from "../parts/name";
import { Filter, PagedTable, Search } from "../parts/table";
import { bodyOf, CaseFields, Due } from "./fields";
import { SeedsField, seedsOf, truncatedBuild, type Built } from "./seeds";
import { investigations, resolutions, statuses, visibilities, type Summary } from "./types";

const filterNames = ["q", "status", "assignee_id", "owner_id", "severity", "tag", "resolution", "visibility"];
const deadlines = new Map([
  ["0", "Past due"],
  ["1", "Due within a day"],
  ["7", "Due within a week"],
]);

async function create(values: Record<string, string>): Promise<void> {
  go(`/investigations/${(await write<Summary>("POST", investigations, bodyOf(values))).id}`);
}

async function build({ title, seeds }: Record<string, string>): Promise<void> {
  const body = { title: title || undefined, seeds: seedsOf(seeds) };
  const [built, started] = await runJob<Built, { investigation_id: string }>("Building", () =>
    write("POST", "/api/investigations/build", body),
  );
  go(`/investigations/${started.investigation_id}`);
  if (built.truncated) tell(truncatedBuild);
}

export function Investigations(): VNode {
  const given = address.use().searchParams;
  const filters = Object.fromEntries(filterNames.map((name) => [name, given.get(name) ?? ""]));
  const days = Number(given.get("due") || NaN);
  const dueBefore = useMemo(() => (Math.abs(days) < 10_000 ? new Date(Date.now() + days * 86_400_000).toISOString() : ""), [days]);
  const names = useNames();
  const actions = may("investigation.create") && (
    <>
      <Ask label="Build from values" verb="Build" submit={build}>
        <SeedsField />
        <Field name="title" label="Title (optional)" />
      </Ask>
      <Ask class="primary" label="New investigation" verb="Create" submit={create}>
        <CaseFields access />
      </Ask>
    </>
  );
  return (
    <Page title="Investigations" actions={actions}>
      <div class="row filters cases">
        <Search name="q" label="Search titles, descriptions and notes" />
        <Filter name="status" any="Any status" of={statuses} />
        <Filter name="assignee_id" label="Assigned to" any="Any assignee" of={new Map([["me", "Me"], ...names])} />
        <Filter name="severity" any="Any severity" of={severities} />
        <Filter name="due" any="Any deadline" of={deadlines} />
        <Filter name="owner_id" label="Owned by" any="Any owner" of={names} />
        <Filter name="resolution" any="Any resolution" of={resolutions} />
        <Filter name="visibility" any="Any readers" of={visibilities} />
        <Search name="tag" label="Tag" />
      </div>
      <PagedTable<Summary>
        path={withParams(investigations, { ...filters, due_before: dueBefore })}
        columns={{
          Title: (row) => (
            <>
              <Link to={`/investigations/${row.id}`}>{row.title}</Link>
              <small class="clamp">{row.description}</small>
              <Tags of={row.tags} />
            </>
          ),
          Status: (row) => (
            <>
              <Badge of={row.status} /> {row.resolution && <small>{words(row.resolution)}</small>}
            </>
          ),
          Severity: (row) => row.severity && <Badge of={row.severity} />,
          Assignee: (row) => <Name id={row.assignee_id} />,
          Due: (row) => <Due at={row.due_at} open={row.status !== "closed"} />,
          Evidence: (row) => row.evidence_count.toLocaleString("en"),
          Owner: (row) => <Name id={row.owner_id} />,
          Updated: (row) => <Time at={row.updated_at} />,
        }}
        empty={
          dueBefore || Object.values(filters).some(Boolean) ? (
            <Empty title="Nothing matches">Try fewer words, or fewer filters.</Empty>
          ) : (
            <Empty title="No investigations yet">
              {actions
                ? "Open a new one and drop a STIX bundle on it, or build one from a value that you have seen."
                : "An analyst can add you to one as a member."}
            </Empty>
          )
        }
      />
    </Page>
  );
}

/** A field that names one of the newest investigations, or with none, nothing. */
export function InvestigationField(props: { label: string; none?: string; value?: string }): VNode {
  const { data } = useRead<Paged<Summary>>(`${investigations}?page_size=200`);
  const choices = new Map(props.none ? [["", props.none]] : []);
  for (const { id, title } of data?.items ?? []) choices.set(id, title);
  return <Field name="investigation_id" label={props.label} value={props.value} choices={choices} />;
}
