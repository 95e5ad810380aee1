import type { VNode } from "preact";
import { dated, download, may, useRead, write } from "../core/api";
import { percent, size } from "../core/format";
import { Link } from "../core/router";
import { InvestigationField } from "../investigations/list";
import { Action, Ask, Field } from "../parts/forms";
import { Badge, Card, Facts, Loaded, Page, Tags, Time } from "../parts/layout";
import { Name } from "../parts/name";
import { Table } from "../parts/table";
import { unfinished, type Analysis } from "./list";
import { StaticFindings } from "./static";
import { Verdict } from "./verdict";

export function SamplePage({ id }: { id: string }): VNode {
  const path = `/analyses/${encodeURIComponent(id)}`;
  return (
    <Loaded from={useRead<Analysis>(path, { again: (analysis) => unfinished(analysis) && 700 })}>
      {(a) => (
        <Page
          title={a.sample_name || a.sample_hash_sha256}
          up={["/samples", "Samples"]}
          about={
            <>
              <Badge of={a.status} /> {a.sample_mime_type} · {size(a.sample_size_bytes)} · submitted <Time at={a.submitted_at} />
            </>
          }
          actions={<Actions a={a} path={path} />}
        >
          <div class="stack">
            <Verdict of={a} />
            <div class="masonry">
              <Identity a={a} />
              <Stages a={a} />
              {a.static_completed_at && <StaticFindings path={path} />}
              {a.static_completed_at && <Similar path={path} />}
            </div>
          </div>
        </Page>
      )}
    </Loaded>
  );
}

function Actions({ a, path }: { a: Analysis; path: string }): VNode {
  return (
    <>
      {a.status === "completed" && (
        <Action run={() => download(dated(`${path}/bundle?strict=true`), `analysis-${a.id}.json`)}>Export STIX</Action>
      )}
      {may("sample.submit") && (
        <>
          <Ask
            label="File"
            title="File the results"
            submit={(values) => write("POST", `${path}/investigation`, { ...values, link_type: "confirmed" })}
          >
            <InvestigationField label="Investigation" />
          </Ask>
          {a.status === "quarantined" ? (
            <Action run={() => write("DELETE", `${path}/quarantine`)}>Release</Action>
          ) : (
            <>
              <Ask label="Download" title="Download the sample?" submit={() => download(`${path}/sample`, `${a.sample_hash_sha256}.zip`)}>
                <p>
                  It comes in a zip with the password <code>infected</code>. The download is recorded.
                </p>
              </Ask>
              <Ask label="Quarantine" submit={(values) => write("POST", `${path}/quarantine`, values)}>
                <Field name="reason" label="Reason" required />
              </Ask>
            </>
          )}
        </>
      )}
    </>
  );
}

function SampleLink({ id }: { id: string }): VNode {
  return (
    <Link to={`/samples/${id}`}>
      <Name id={id} />
    </Link>
  );
}

function Identity({ a }: { a: Analysis }): VNode {
  const hashes = {
    SHA256: a.sample_hash_sha256,
    SHA1: a.sample_hash_sha1,
    MD5: a.sample_hash_md5,
    Imphash: a.imphash,
    ssdeep: a.ssdeep,
    TLSH: a.tlsh,
  };
  return (
    <Card title="Hashes">
      <Facts
        of={{
          ...Object.fromEntries(Object.entries(hashes).map(([name, hash]) => [name, hash && <code>{hash}</code>])),
          "Came in": a.parent_id && <SampleLink id={a.parent_id} />,
          Filed: a.investigations[0] && (
            <span class="row">
              {a.investigations.map(({ investigation_id: id }) => (
                <Link key={id} to={`/investigations/${id}`}>
                  <Name id={id} />
                </Link>
              ))}
            </span>
          ),
          Notes: a.intake_notes,
          Held: a.quarantine_reason,
        }}
      />
    </Card>
  );
}

/** A stage that did not run shows why, so that it never looks clean. */
function Stages({ a }: { a: Analysis }): VNode {
  const found: Record<string, VNode | string> = {
    signatures: a.yara_matches.length > 0 ? <Tags of={a.yara_matches} /> : "No signature matched",
    reputation: `${a.vt_detection_count === 0 ? "nothing found" : a.vt_verdict}${a.vt_total_engines ? `: ${a.vt_detection_count} of ${a.vt_total_engines} engines` : ""}`,
  };
  return (
    <Card title="Signatures and stages">
      <Facts
        of={Object.fromEntries(
          ["signatures", "reputation", "static", "detonation"].map((name) => {
            const { status, reason } = a.stages[name] ?? { status: "not run yet", reason: "" };
            return [
              name,
              <>
                <Badge of={status} /> {(status === "done" && found[name]) || <span class="about">{reason}</span>}
              </>,
            ];
          }),
        )}
      />
    </Card>
  );
}

interface Neighbour {
  analysis_id: string;
  sample_sha256: string;
  similarity: number;
  flavour: string;
  relation: string;
}

function Similar({ path }: { path: string }): VNode {
  return (
    <Card title="Similar samples">
      <Loaded from={useRead<{ items: Neighbour[] }>(`${path}/similar?limit=10`)}>
        {({ items }) => (
          <Table
            rows={items}
            columns={{
              Sample: (n) => <SampleLink id={n.analysis_id} />,
              Similarity: (n) => `${percent(n.similarity)} by ${n.flavour}`,
              Relation: (n) => <Badge of={n.relation} />,
            }}
            empty={<p class="about">No other sample of this tenant is like it.</p>}
          />
        )}
      </Loaded>
    </Card>
  );
}
