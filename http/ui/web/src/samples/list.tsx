import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { may, write } from "../core/api";
import { size } from "../core/format";
import { tell } from "../core/notices";
import { Link, useParam, withParams } from "../core/router";
import { InvestigationField } from "../investigations/list";
import { Drop, Field } from "../parts/forms";
import { Badge, Empty, Page, Tags, Time } from "../parts/layout";
import { Filter, Search, WindowTable } from "../parts/table";

export interface Analysis {
  id: string;
  status: string;
  sample_name: string;
  sample_mime_type: string;
  sample_size_bytes: number;
  sample_hash_md5: string;
  sample_hash_sha1: string;
  sample_hash_sha256: string;
  imphash: string;
  ssdeep: string;
  tlsh: string;
  submitted_at: string;
  submitter: string;
  yara_matches: string[];
  vt_verdict: string;
  vt_detection_count: number | null;
  vt_total_engines: number | null;
  stages: Record<string, { status: string; reason: string }>;
  static_completed_at: string | null;
  completed_at: string | null;
  intake_decision: string;
  intake_notes: string | null;
  quarantine_reason: string | null;
  parent_id: string | null;
  investigations: { investigation_id: string }[];
}

export function unfinished(analysis: Analysis): boolean {
  return analysis.status === "queued" || analysis.status === "running";
}

function filterFor(text: string): Record<string, string> {
  const hash = text.trim().toLowerCase();
  const kind = /^[0-9a-f]+$/.test(hash) && { 32: "md5", 40: "sha1", 64: "sha256" }[hash.length];
  return kind ? { [kind]: hash } : { q: text.trim() };
}

export function Samples(): VNode {
  const options = useRef<HTMLFormElement>(null);
  const filters = { ...filterFor(useParam("q")), status: useParam("status") };
  const submit = async (file: File): Promise<void> => {
    const form = new FormData(options.current ?? undefined);
    form.set("file", file);
    const { decision } = await write<{ decision: string }>("POST", "/submit", form);
    tell(`${file.name}: ${decision === "duplicate" ? "already analysed" : decision}`);
  };
  return (
    <Page title="Samples">
      {may("sample.submit") && (
        <div class="submit">
          <Drop take={submit}>Drop suspicious files or zips here to analyse them</Drop>
          <form ref={options} class="form" onSubmit={(event) => event.preventDefault()}>
            <InvestigationField label="File the results in" none="No investigation" />
            <details>
              <summary>More options</summary>
              <Field name="password" label="Password of a zip" hint="“infected” is tried too." />
              <label>
                <input type="checkbox" name="force" value="1" /> Analyse it again, even if it is known
              </label>
            </details>
          </form>
        </div>
      )}
      <div class="row filters">
        <Search name="q" label="Part of a name, or a hash" />
        <Filter name="status" any="Any status" of={["queued", "running", "completed", "failed", "quarantined"]} />
      </div>
      <WindowTable<Analysis>
        path={withParams("/analyses", filters)}
        busy={unfinished}
        columns={{
          Name: (row) => (
            <>
              <Link to={`/samples/${row.id}`}>{row.sample_name || "(no name)"}</Link>
              <small>
                <code>{row.sample_hash_sha256.slice(0, 24)}…</code>
              </small>
            </>
          ),
          Type: (row) => row.sample_mime_type,
          Size: (row) => size(row.sample_size_bytes),
          Signatures: (row) => <Tags of={row.yara_matches} />,
          Status: (row) => <Badge of={row.status} />,
          Submitted: (row) => <Time at={row.submitted_at} />,
        }}
        empty={
          <Empty title="No samples here">
            Submit a file to get its hashes, signatures, imports and capabilities. It is run only if the operator has chosen a sandbox.
          </Empty>
        }
      />
    </Page>
  );
}
