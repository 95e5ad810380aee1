import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { may, useRead, write, type Actor } from "../core/api";
import { count } from "../core/format";
import { tell } from "../core/notices";
import { withParams } from "../core/router";
import { Ask, Field, Modal } from "../parts/forms";
import { Badge, Empty, Loaded, Page, Tags, Time } from "../parts/layout";
import { PagedTable } from "../parts/table";
import { Defanged, lines } from "./value";

const allowlist = "/api/allowlist";
const shown = 5;

interface Entry {
  id: string;
  values: string[];
  count: number;
  skipped: number;
  reason: string;
  expires_at: string | null;
  expired: boolean;
  created_at: string;
  created_by: Actor;
}

function instant(typed: string | undefined): string | undefined {
  return typed ? new Date(`${typed}Z`).toISOString() : undefined;
}

function announce(entry: Entry): void {
  const skipped = entry.skipped > 0 ? `; ${entry.skipped.toLocaleString("en")} skipped as no value, or a public suffix` : "";
  tell(`${count(entry.count, "value")} allowed${skipped}`);
}

async function allow(values: string[], { reason, expires_at }: Record<string, string>): Promise<void> {
  // The server names a bad value by its place in the list, which the person at the form cannot see.
  const explain = (error: Error): never => {
    throw new Error(error.message.replace(/^values\.(\d+)/i, (_, place: string) => `“${values[Number(place)]}”`));
  };
  announce(await write<Entry>("POST", allowlist, { values, reason, expires_at: instant(expires_at) }).catch(explain));
}

async function importList({ reason, expires_at }: Record<string, string>, form: FormData): Promise<void> {
  const path = withParams(`${allowlist}/import`, { reason, expires_at: instant(expires_at) });
  announce(await write<Entry>("POST", path, form.get("file"), { "Content-Type": "application/json" }));
}

function Expiry(): VNode {
  return <Field name="expires_at" label="Expires (UTC; empty for never)" type="datetime-local" />;
}

/** A button that puts one value on the allowlist. */
export function Allow({ value }: { value: string }): VNode {
  return (
    <Ask id={`allow ${value}`} label="Allow" title="Put it on the allowlist?" submit={(terms) => allow([value], terms)}>
      <p>
        <Defanged value={value} /> and what it covers stop being live, whatever a feed says later.
      </p>
      <Field name="reason" label="Reason" required />
      <Expiry />
    </Ask>
  );
}

export function Allowlist(): VNode {
  const manages = may("intel.manage");
  const actions = manages && (
    <>
      <Ask label="Import a warninglist" verb="Import" submit={importList}>
        <label class="field">
          <span>File</span>
          <input type="file" name="file" accept=".json,application/json" required />
          <small>A MISP warninglist of type string, hostname or cidr.</small>
        </label>
        <Field name="reason" label="Reason (optional)" />
        <Expiry />
      </Ask>
      <Ask class="primary" label="Add values" verb="Allow" submit={(terms) => allow(lines(terms.values), terms)}>
        <Field name="values" label="Values, one a line" rows={5} code required hint="A range covers its addresses, a domain its subdomains." />
        <Field name="reason" label="Reason" required />
        <Expiry />
      </Ask>
    </>
  );
  return (
    <Page title="Allowlist" up={["/lookup", "Look up"]} about="Values that are not live, whatever a feed says." actions={actions}>
      <PagedTable<Entry>
        path={allowlist}
        columns={{
          Values: (entry) => <Values key={entry.id} of={entry} />,
          Reason: (entry) => entry.reason,
          Added: (entry) => (
            <>
              <Time at={entry.created_at} />
              <small>{entry.created_by.name}</small>
            </>
          ),
          Expires: (entry) => (
            <>
              {entry.expires_at ? <Time at={entry.expires_at} /> : "never"} {entry.expired && <Badge of="expired" />}
            </>
          ),
          "": (entry) =>
            manages && (
              <Ask key={entry.id} label="Remove" title="Remove the entry?" danger submit={() => write("DELETE", `${allowlist}/${entry.id}`)}>
                <p>
                  {count(entry.count, "value")} can be live again. The reason was: {entry.reason}
                </p>
              </Ask>
            ),
        }}
        empty={<Empty title="Nothing is allowed yet">Your own domains and ranges belong here, so that no feed can condemn them.</Empty>}
      />
    </Page>
  );
}

function Values({ of }: { of: Entry }): VNode {
  const [open, setOpen] = useState(false);
  const whole = useRead<Entry>(open ? `${allowlist}/${of.id}` : null);
  return (
    <div class="allowed">
      <Tags of={of.values.slice(0, shown)} />{" "}
      {of.count > shown && (
        <button class="link" onClick={() => setOpen(true)}>
          and {(of.count - shown).toLocaleString("en")} more
        </button>
      )}
      {open && (
        <Modal title={count(of.count, "value")} close={() => setOpen(false)}>
          <Loaded from={whole}>{({ values }) => <pre tabIndex={0}>{values.join("\n")}</pre>}</Loaded>
          <form method="dialog" class="row end">
            <button class="primary">Close</button>
          </form>
        </Modal>
      )}
    </div>
  );
}
