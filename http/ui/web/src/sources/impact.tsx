// What a retraction takes back, and whose work rests on it.
import type { VNode } from "preact";
import type { Actor } from "../core/api";
import { count, number } from "../core/format";
import { Link } from "../core/router";
import { Sliced } from "../intel/paging";
import { Defanged } from "../intel/value";
import { Badge, Figures } from "../parts/layout";
import { Table } from "../parts/table";

export interface Summary {
  id: string;
  status: string;
  error: string | null;
  source_id: string | null;
  ingest_id: string | null;
  source_name: string | null;
  reason: string;
  objects: number;
  objects_retracted: number;
  objects_reverted: number;
  values_lost: number;
  values_regained: number;
  created_at: string;
  created_by: Actor;
  undone_at: string | null;
  undone_by: Actor | null;
}

interface Relying {
  id: string;
  investigation_id: string;
  title: string;
  status: string;
  objects: number;
}

export interface Retraction extends Summary {
  investigations: Relying[];
  hypotheses: Relying[];
  reports: Relying[];
  alerts: { id: string; title: string; status: string }[];
  /** The first few values, in a preview. */
  lost?: string[];
  regained?: string[];
}

export function Impact({ of }: { of: Retraction }): VNode {
  const kept = of.objects - of.objects_retracted;
  return (
    <div class="stack">
      <Figures
        of={{
          "Objects retracted": of.objects_retracted,
          "Values no longer live": of.values_lost,
          ...(of.values_regained > 0 && { "Values live again": of.values_regained }),
        }}
      />
      {kept > 0 && (
        <p>
          Of its {count(of.objects, "object")}, {number(kept)} also came another way, and {kept === 1 ? "stays" : "stay"}
          {of.objects_reverted > 0 && `, ${number(of.objects_reverted)} in another version`}.
        </p>
      )}
      <Examples title="No longer live" values={of.lost} total={of.values_lost} />
      <Examples title="Live again" values={of.regained} total={of.values_regained} />
      <Reliance of={of} />
    </div>
  );
}

function Examples({ title, values, total }: { title: string; values: string[] | undefined; total: number }): VNode | null {
  if (!values?.length) return null;
  return (
    <div class="examples">
      <strong>{title}:</strong>
      {values.map((value) => (
        <Defanged key={value} value={value} />
      ))}
      {total > values.length && <span class="about">and {number(total - values.length)} more</span>}
    </div>
  );
}

function Reliance({ of }: { of: Retraction }): VNode {
  const work = [
    ...of.reports.map((it) => ({ ...it, kind: "report", page: `/reports/${it.id}` })),
    ...of.hypotheses.map((it) => ({ ...it, kind: "hypothesis", page: `/investigations/${it.investigation_id}/hypotheses` })),
    ...of.investigations.map((it) => ({ ...it, kind: "investigation", page: `/investigations/${it.id}/evidence` })),
    ...of.alerts.map((it) => ({ ...it, kind: "alert", page: `/alerts/${it.id}`, objects: 0 })),
  ];
  const published = of.reports.filter(({ status }) => status === "published").length;
  return (
    <>
      {published > 0 && (
        <p class="caution warn">
          It reaches {count(published, "published report")}. The text of such a report stays as it is, so its readers may need a correction.
        </p>
      )}
      <Sliced rows={work} size={10}>
        {(rows) => (
          <Table
            rows={rows}
            columns={{
              "Work that relies on it": ({ title, page, kind }) => (
                <>
                  <Link to={page}>{title}</Link>
                  <small>{kind}</small>
                </>
              ),
              Status: ({ status }) => <Badge of={status} />,
              Objects: ({ objects }) => objects > 0 && number(objects),
            }}
            empty={<p class="about">No investigation, hypothesis, report or alert that you may read relies on it.</p>}
          />
        )}
      </Sliced>
    </>
  );
}
