import type { VNode } from "preact";
import { dated, download, may, useRead, write } from "../core/api";
import { size } from "../core/format";
import { go, Link } from "../core/router";
import { InvestigationField } from "../investigations/list";
import { Action, Ask, Field } from "../parts/forms";
import { Badge, Card, Facts, Loaded, Page, Tags, Time } from "../parts/layout";
import { Name } from "../parts/name";
import { Contents } from "./content";
import { Erase, Erased } from "./erasure";
import { PasswordField } from "./list";
import { Members } from "./members";
import { nameOf, quoted, SampleLink } from "./quoted";
import { Similar } from "./similar";
import { StaticFindings, type Findings } from "./static";
import { typeOf, undecided, type Analysis } from "./types";
import { Verdict } from "./verdict";

export function SamplePage({ id }: { id: string }): VNode {
  const path = `/analyses/${encodeURIComponent(id)}`;
  const reading = useRead<Analysis>(path, { again: (analysis) => undecided(analysis) && 700 });
  return <Loaded from={reading}>{(a) => <Opened a={a} path={path} />}</Loaded>;
}

function Opened({ a, path }: { a: Analysis; path: string }): VNode {
  const findings = useRead<Findings>(a.erased ? null : a.static_completed_at && `${path}/static`);
  // At an earlier moment the record is not erased yet, but the findings are gone all the same.
  const erased = a.erased || findings.error?.status === 410;
  const hasFindings = a.static_completed_at !== null && !erased;
  const about = (
    <>
      <Badge of={a.erased ? "erased" : a.status} /> {typeOf(a)} · {size(a.sample_size_bytes)} · submitted <Time at={a.submitted_at} />
    </>
  );
  return (
    <Page title={nameOf(a)} up={["/samples", "Samples"]} about={about} actions={!erased && <Actions a={a} path={path} />}>
      <div class="stack">
        {erased && <Erased of={a} />}
        <div class="grid">
          <Verdict of={a} />
          <Members of={a} />
        </div>
        {hasFindings && <Loaded from={findings}>{({ content }) => content && <Contents of={content} />}</Loaded>}
        <div class="masonry">
          <Identity a={a} />
          <Stages a={a} />
          {findings.data && <StaticFindings found={findings.data} />}
          {hasFindings && <Similar path={path} />}
        </div>
      </div>
    </Page>
  );
}

function AnalyseAgain({ path }: { path: string }): VNode {
  const start = async ({ password }: Record<string, string>): Promise<void> => {
    const started = await write<{ analysis_id: string }>("POST", `${path}/reanalyse`, { password: password || undefined });
    go(`/samples/${started.analysis_id}`);
  };
  return (
    <Ask label="Analyse again" verb="Analyse" submit={start}>
      <p>A new analysis starts from the stored bytes, with the rules that are active now. This one is kept.</p>
      <PasswordField />
    </Ask>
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
              <AnalyseAgain path={path} />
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
      <Erase of={a} />
    </>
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
          Notes: a.intake_notes && quoted(a.intake_notes),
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
