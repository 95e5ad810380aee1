import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { dated, download, runsInstallation, useRead } from "../core/api";
import { words } from "../core/format";
import { Link, useParam, withParams } from "../core/router";
import { Action } from "../parts/forms";
import { Badge, Card, Empty, Json, Loaded, Page, Tabs, Time } from "../parts/layout";
import { PagedTable, Search } from "../parts/table";
import { ChangeLink } from "./change";
import { Erasures } from "./erasures";
import { EventTable } from "./eventtable";
import { Extracts } from "./extract";
import { inWords } from "./history";
import { Refusals, Witnesses } from "./witnesses";

export function Audit({ tab }: { tab: string | undefined }): VNode {
  const tabs = {
    Activity: () => <Activity />,
    Events: () => <Events />,
    Extracts: () => <Extracts />,
    Erasures: () => <Erasures />,
    ...(runsInstallation() && { Proof: () => <Proof />, Witnesses: () => <Witnesses /> }),
  };
  return (
    <Page title="Audit" about="Every fact is an event, and any page can be shown as it was after any of them.">
      <Refusals />
      <Tabs base="/audit" current={tab} tabs={tabs} />
    </Page>
  );
}

interface Deed {
  sequence: number;
  timestamp: string;
  action: string;
  username: string | null;
  target_type: string | null;
  target_id: string | null;
  target_name: string | null;
  detail: string | null;
  tenant_name: string;
}

function Activity(): VNode {
  return (
    <>
      <div class="row filters">
        <Search name="action" label="Action, such as investigation.deleted" />
        <Search name="after" label="From, such as 2026-03-04" />
        <Search name="before" label="Until" />
      </div>
      <PagedTable<Deed>
        path={withParams("/api/admin/audit", { action: useParam("action"), after: useParam("after"), before: useParam("before") })}
        columns={{
          Event: (deed) => deed.sequence,
          Time: (deed) => <Time at={deed.timestamp} />,
          Who: (deed) => deed.username ?? "—",
          Action: (deed) => (
            <>
              {inWords(deed.action)}
              <small>{deed.action}</small>
            </>
          ),
          About: (deed) => <About deed={deed} />,
          Tenant: (deed) => deed.tenant_name,
          "": (deed) => <ChangeLink sequence={deed.sequence} />,
        }}
        empty={<Empty title="Nothing matches">This lists what people and keys did. Events has everything else too.</Empty>}
      />
    </>
  );
}

function About({ deed }: { deed: Deed }): VNode {
  return (
    <>
      {deed.target_id && (
        <Link to={withParams("/audit/events", { subject: deed.target_id })} title="Every event that concerns it">
          {deed.target_name || `This ${words(deed.target_type ?? "thing")}`}
        </Link>
      )}
      <small>{deed.detail}</small>
      {deed.target_type === "ingest" && <Link to={`/receipts/${deed.target_id}`}>Receipt</Link>}
    </>
  );
}

function Events(): VNode {
  const labels = {
    subject: "About this id",
    type: "Type, such as ingest.decided",
    actor: "By this user or key",
    since: "From, such as 2026-03-04",
    until: "Until",
  };
  const path = withParams("/api/audit/events", Object.fromEntries(Object.keys(labels).map((name) => [name, useParam(name)])));
  const subject = useParam("subject");
  return (
    <>
      <div class="row filters">
        {Object.entries(labels).map(([name, label]) => (
          <Search key={name} name={name} label={label} />
        ))}
        <Action
          run={() => download(dated(withParams(path, { format: "csv", all: "true" })), "custody-events.csv")}
          title="Every event that the filters match"
        >
          CSV
        </Action>
      </div>
      <EventTable
        path={path}
        columns={{
          Event: (e) => e.sequence,
          Time: (e) => <Time at={e.time} />,
          Who: (e) => e.actor.name,
          What: (e) => (
            <>
              <Json label={e.type} of={{ stream: e.stream, data: e.data }} /> {e.parked && <Badge of="parked" />}
            </>
          ),
          "": (e) => <ChangeLink sequence={e.sequence} subject={subject} />,
        }}
        empty={<Empty title="No event matches">Loosen a filter. An id must be whole.</Empty>}
      />
    </>
  );
}

function Proof(): VNode {
  const [samples, setSamples] = useState(false);
  const today = new Date().toISOString().slice(0, 10);
  const files = { key: "key.txt", checkpoint: `checkpoint-${today}.txt`, pack: `custody-audit-${today}.zip` };
  return (
    <div class="grid">
      <Card title="1. Keep a checkpoint">
        <p>
          It is the signed size and root of the whole history. Only one that you keep outside the server exposes a cut tail, or a rewrite by
          the holder of the key.
        </p>
        <Loaded from={useRead<string>("/api/audit/checkpoint", { present: true })}>{(checkpoint) => <pre>{checkpoint}</pre>}</Loaded>
        <div class="row">
          <Action run={() => download("/api/audit/checkpoint", files.checkpoint)}>Save the checkpoint</Action>
          <Action run={() => download("/api/audit/key", files.key)}>Save the key</Action>
        </div>
      </Card>
      <Card title="2. Verify a pack">
        <p>
          A pack holds every event up to now, and the evidence. It holds no credential. Download it after the checkpoint, and check it in
          the folder where the three files were saved, with no server:
        </p>
        <pre>{`custody audit verify ${files.pack} --key ${files.key} --checkpoint ${files.checkpoint}`}</pre>
        <p>To look through it in these pages:</p>
        <pre>{`custody audit replay ${files.pack}`}</pre>
        <div class="row">
          <a class="button primary" href={`/api/audit/export?samples=${samples}`} target="_blank">
            Download a pack
          </a>
          <label>
            <input type="checkbox" checked={samples} onChange={() => setSamples(!samples)} /> With the samples, which may be malware
          </label>
        </div>
      </Card>
    </div>
  );
}
