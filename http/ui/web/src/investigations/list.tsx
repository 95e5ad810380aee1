import type { VNode } from "preact";
import { may, useNames, useRead, write, type Paged } from "../core/api";
import { runJob } from "../core/notices";
import { go, Link, useParam, withParams } from "../core/router";
import { Ask, Field } from "../parts/forms";
import { Badge, Empty, Page, Time } from "../parts/layout";
import { Filter, PagedTable, Search } from "../parts/table";
import { investigations, statuses, type Summary } from "./types";

async function create(values: Record<string, string>): Promise<void> {
  go(`/investigations/${(await write<Summary>("POST", investigations, values)).id}`);
}

async function build({ title, seeds = "" }: Record<string, string>): Promise<void> {
  const lines = seeds.split("\n").filter((line) => line.trim());
  const body = { title: title || undefined, seeds: lines.map((value) => ({ type: "auto", value })) };
  const [, started] = await runJob<unknown, { investigation_id: string }>("Building", () =>
    write("POST", "/api/investigations/build", body),
  );
  go(`/investigations/${started.investigation_id}`);
}

export function Investigations(): VNode {
  const filters = { q: useParam("q"), status: useParam("status") };
  const names = useNames();
  const actions = may("investigation.create") && (
    <>
      <Ask label="Build from values" verb="Build" submit={build}>
        <Field
          name="seeds"
          label="Values, one a line"
          rows={5}
          code
          required
          hint="Addresses, domains, URLs, hashes, CVEs, technique ids or names. Defanged is fine."
        />
        <Field name="title" label="Title (optional)" />
      </Ask>
      <Ask class="primary" label="New investigation" verb="Create" submit={create}>
        <Field name="title" label="Title" required />
        <Field name="description" label="Description" rows={3} />
      </Ask>
    </>
  );
  return (
    <Page title="Investigations" actions={actions}>
      <div class="row filters">
        <Search name="q" label="Search titles and descriptions" />
        <Filter name="status" any="Any status" of={statuses} />
      </div>
      <PagedTable<Summary>
        path={withParams(investigations, filters)}
        columns={{
          Title: (row) => (
            <>
              <Link to={`/investigations/${row.id}`}>{row.title}</Link>
              <small class="clamp">{row.description}</small>
            </>
          ),
          Status: (row) => <Badge of={row.status} />,
          Evidence: (row) => row.evidence_count.toLocaleString("en"),
          Owner: (row) => names.get(row.owner_id),
          Updated: (row) => <Time at={row.updated_at} />,
        }}
        empty={
          filters.q || filters.status ? (
            <Empty title="Nothing matches">Try fewer words, or any status.</Empty>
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
export function InvestigationField(props: { label: string; none?: string }): VNode {
  const { data } = useRead<Paged<Summary>>(`${investigations}?page_size=200`);
  const choices = new Map(props.none ? [["", props.none]] : []);
  for (const { id, title } of data?.items ?? []) choices.set(id, title);
  return <Field name="investigation_id" label={props.label} choices={choices} />;
}
