import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { may, write } from "../core/api";
import { labelled, size } from "../core/format";
import { tell } from "../core/notices";
import { Link, useParam, withParams } from "../core/router";
import { markings } from "../intel/disclosure";
import { InvestigationField } from "../investigations/list";
import { Drop, Field } from "../parts/forms";
import { Badge, Empty, Page, Tags, Time } from "../parts/layout";
import { Filter, Search, WindowTable } from "../parts/table";
import { nameOf } from "./quoted";
import { typeOf, undecided, type Analysis } from "./types";
import { levels, VerdictBadge } from "./verdict";

const tlps = new Map([["", "Amber for a mail, else none"], ...labelled(markings)]);

function filterFor(text: string): Record<string, string> {
  const hash = text.trim().toLowerCase();
  const kind = /^[0-9a-f]+$/.test(hash) && { 32: "md5", 40: "sha1", 64: "sha256" }[hash.length];
  return kind ? { [kind]: hash } : { q: text.trim() };
}

export function PasswordField(): VNode {
  const hint = "“infected” is tried too, and any that a mail gives.";
  return <Field name="password" label="Password of an archive or document" type="password" autocomplete="new-password" hint={hint} />;
}

export function Samples(): VNode {
  const options = useRef<HTMLFormElement>(null);
  const filters = { ...filterFor(useParam("q")), status: useParam("status"), verdict: useParam("verdict") };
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
          <Drop take={submit}>Drop reported mails, documents, archives or programs here to analyse them</Drop>
          <form ref={options} class="form" onSubmit={(event) => event.preventDefault()}>
            <div class="columns">
              <InvestigationField label="File the results in" none="No investigation" />
              <Field name="tlp" label="TLP of the results" choices={tlps} />
              <PasswordField />
            </div>
            <label>
              <input type="checkbox" name="force" value="1" /> Analyse it again, even if it is known
            </label>
          </form>
        </div>
      )}
      <div class="row filters">
        <Search name="q" label="Part of a name, or a hash" />
        <Filter name="verdict" any="Any verdict" of={new Map(Object.entries(levels))} />
        <Filter name="status" any="Any status" of={["queued", "running", "completed", "failed", "quarantined"]} />
      </div>
      <WindowTable<Analysis>
        path={withParams("/analyses", filters)}
        busy={undecided}
        columns={{
          Name: (row) => (
            <>
              <Link to={`/samples/${row.id}`}>{nameOf(row)}</Link>
              <small>
                <code>{row.sample_hash_sha256.slice(0, 12)}…</code>
              </small>
            </>
          ),
          Verdict: (row) => <VerdictBadge of={row} />,
          Type: (row) => (
            <>
              {typeOf(row)}
              <small>{size(row.sample_size_bytes)}</small>
            </>
          ),
          Signatures: (row) => <Tags of={row.yara_matches} />,
          Status: (row) => <Badge of={row.erased ? "erased" : row.status} />,
          Submitted: (row) => <Time at={row.submitted_at} />,
        }}
        empty={
          <Empty title={Object.values(filters).some(Boolean) ? "No sample matches" : "No samples here"}>
            Submit a file to learn what it is, what it holds, and whether it is known as bad. It is run only if the operator has chosen a sandbox.
          </Empty>
        }
      />
    </Page>
  );
}
