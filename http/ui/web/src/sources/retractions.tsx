import type { VNode } from "preact";
import { holds, may, useRead, write } from "../core/api";
import { number } from "../core/format";
import { tell } from "../core/notices";
import { Link, useParam, withParams } from "../core/router";
import { Ask } from "../parts/forms";
import { Badge, Card, Empty, Facts, Loaded, Page, Time } from "../parts/layout";
import { Filter, PagedTable } from "../parts/table";
import { Area } from "./area";
import { SourceLink } from "./health";
import { Impact, type Retraction, type Summary } from "./impact";
import { Retract } from "./retract";
import { retractions } from "./types";

function titleOf({ source_id, source_name }: Summary): string {
  if (source_id) return `The source ${source_name}`;
  return source_name ? `An import from ${source_name}` : "An import";
}

function Undo({ of }: { of: Summary }): VNode | null {
  const undo = async (): Promise<void> => {
    await write("DELETE", `${retractions}/${of.id}`);
    tell("The retraction is undone");
  };
  if (!may("intel.manage") || (of.undone_at && of.status !== "failed")) return null;
  return (
    <Ask label="Undo" title="Undo the retraction?" submit={undo}>
      <p>
        {titleOf(of)} counts again, as if it had never been retracted, so its values can return to the blocklists. The reason was: {of.reason}
      </p>
    </Ask>
  );
}

export function Retractions(): VNode {
  const undone = useParam("undone");
  return (
    <Area section="Retractions">
      <div class="row filters">
        <Filter name="undone" label="Standing or undone" any="Those that stand" of={new Map([["true", "Those that were undone"]])} />
      </div>
      <PagedTable<Summary>
        path={withParams(retractions, { undone })}
        columns={{
          Retracted: (it) => (
            <>
              <Link to={`/retractions/${it.id}`}>{titleOf(it)}</Link> {it.status !== "applied" && <Badge of={it.status} />}
              <small>{it.reason}</small>
            </>
          ),
          Made: (it) => (
            <>
              <Time at={it.created_at} />
              <small>{it.created_by.name}</small>
            </>
          ),
          "Objects retracted": (it) => number(it.objects_retracted),
          "Values lost": (it) => number(it.values_lost),
          "": (it) => <Undo of={it} />,
        }}
        empty={
          <Empty title={undone ? "None was undone" : "Nothing is retracted"}>
            If a feed or an import turns out to be wrong, retract it from the source's page or from its receipt. You see the impact first.
          </Empty>
        }
      />
    </Area>
  );
}

export function RetractionPage({ id }: { id: string }): VNode {
  const reading = useRead<Retraction>(`${retractions}/${encodeURIComponent(id)}`, {
    again: ({ status }) => ["applying", "undoing"].includes(status) && 1000,
  });
  return (
    <Loaded from={reading}>
      {(it) => (
        <Page
          title={`Retraction: ${titleOf(it)}`}
          up={["/retractions", "Retractions"]}
          about={<Badge of={it.status} />}
          actions={<Actions of={it} />}
        >
          <div class="stack narrow">
            {it.error && <p class="caution bad">{it.error}</p>}
            <Card>
              <Facts
                of={{
                  Reason: <span class="prose">{it.reason}</span>,
                  Source: it.source_id && <SourceLink id={it.source_id} name={it.source_name} />,
                  Import: it.ingest_id && holds("object.ingest") && <Link to={`/receipts/${it.ingest_id}`}>Receipt</Link>,
                  Made: <Deed at={it.created_at} by={it.created_by.name} />,
                  Undone: it.undone_at && <Deed at={it.undone_at} by={it.undone_by?.name} />,
                }}
              />
            </Card>
            <h2>Impact</h2>
            <Impact of={it} />
          </div>
        </Page>
      )}
    </Loaded>
  );
}

function Actions({ of }: { of: Summary }): VNode {
  const target = of.source_id ? { source_id: of.source_id } : { ingest_id: of.ingest_id! };
  return (
    <>
      {of.status === "failed" && !of.undone_at && <Retract label="Try again" what="it again" target={target} />}
      <Undo of={of} />
    </>
  );
}

function Deed({ at, by }: { at: string; by: string | undefined }): VNode {
  return (
    <>
      <Time at={at} /> by {by}
    </>
  );
}
