import type { VNode } from "preact";
import { ReceiptLink } from "../audit/receipt";
import { holds, may, useRead, write } from "../core/api";
import { count, number } from "../core/format";
import { attempt, tell } from "../core/notices";
import { go, Link, withParams } from "../core/router";
import { reliabilities } from "../intel/admiralty";
import { Import } from "../investigations/import";
import type { Values } from "../parts/drafts";
import { Action, Ask, Dialog, Field, Form, useValues } from "../parts/forms";
import { Badge, Card, Empty, Facts, Figures, Loaded, Marking, Page, Time } from "../parts/layout";
import { useName } from "../parts/name";
import { PagedTable } from "../parts/table";
import { CredentialFields, credentialOf, SettingFields, settingsOf } from "./fields";
import { changesIn, Health, mayPoll, poll, type Outcome } from "./health";
import { Retract } from "./retract";
import { kinds, sources, type Source } from "./types";

const up: [string, string] = ["/sources", "Sources"];

interface Opened {
  source: Source;
  etag: string | undefined;
  path: string;
}

export function SourcePage({ id }: { id: string }): VNode {
  const path = `${sources}/${encodeURIComponent(id)}`;
  const reading = useRead<Source>(path);
  // A deleted source keeps its name, since its objects still give it.
  const absent = reading.error?.status === 404;
  const name = useName(absent ? id : null);
  if (absent && name) return <Deleted id={id} name={name} />;
  return <Loaded from={absent && name === undefined ? {} : reading}>{(source, etag) => <Known source={source} etag={etag} path={path} />}</Loaded>;
}

function objectsOf(id: string, liveness?: string): string {
  return withParams("/workspace", { source_id: id, liveness });
}

function Deleted({ id, name }: { id: string; name: string }): VNode {
  return (
    <Page title={name} up={up} actions={<Retract what="the source" target={{ source_id: id }} />}>
      <Empty title="This source was deleted">
        It is polled no more. <Link to={objectsOf(id)}>Its objects</Link> stay unless it is retracted.
      </Empty>
    </Page>
  );
}

function Known(it: Opened): VNode {
  const { source } = it;
  const about = (
    <>
      <Health of={source} /> {kinds.get(source.kind)}
    </>
  );
  const takesFiles = source.kind === "push" && source.enabled && !source.retracted && may("object.ingest");
  return (
    <Page title={source.name} up={up} about={about} actions={<Actions {...it} />}>
      <div class="stack">
        <Trouble of={source} />
        <Figures
          of={{
            "Live values": <Link to={objectsOf(source.id, "live")}>{number(source.live_values)}</Link>,
            "Live only through it": source.only_here,
            Objects: <Link to={objectsOf(source.id)}>{number(source.objects)}</Link>,
            Alerts: source.alerts,
          }}
        />
        <div class="grid">
          <Settings {...it} />
          <Polls of={source} />
        </div>
        <h2>What it has brought</h2>
        <div>
          {takesFiles && <Import source={source.id} />}
          <Ingests {...it} />
        </div>
      </div>
    </Page>
  );
}

function Actions({ source, path }: Opened): VNode {
  const enable = (): Promise<unknown> => write("PATCH", path, { enabled: !source.enabled });
  // A blocklist stops at green unless told, which would leave out all that a more restricted source brings.
  const tlp = source.tlp === "clear" ? "" : (source.tlp ?? "");
  return (
    <>
      {holds("audit.read") && (
        <Link class="button" to={withParams("/audit/events", { subject: source.id })}>
          History
        </Link>
      )}
      <Link class="button" to={withParams("/blocklists", { source_id: source.id, tlp })}>
        Its blocklist
      </Link>
      {may("intel.manage") && (
        <>
          <Action run={enable}>{source.enabled ? "Disable" : "Enable"}</Action>
          {!source.retracted && <Retract what="the source" target={{ source_id: source.id }} />}
          <Ask label="Delete" title="Delete the source?" danger submit={() => write("DELETE", path).then(() => go("/sources"))}>
            <p>It stops for good. Its objects stay, and stay live until they expire. To take them back, retract it.</p>
          </Ask>
        </>
      )}
      {mayPoll(source) && (
        <Action class="primary" run={() => poll(source)}>
          Poll now
        </Action>
      )}
    </>
  );
}

function Trouble({ of }: { of: Source }): VNode | null {
  if (of.retracted) {
    return (
      <p class="caution bad">
        It is retracted: what it brought counts as if it had not come, and nothing more is taken from it. Undo that under{" "}
        <Link to="/retractions">Retractions</Link>.
      </p>
    );
  }
  if (!of.last_error) return null;
  return (
    <div class="caution bad row">
      <p>
        <strong>{of.failures > 1 ? `The last ${number(of.failures)} polls failed:` : "The last poll failed:"}</strong> {of.last_error}
      </p>
      {mayPoll(of) && /\bforce/.test(of.last_error) && (
        <Ask label="Take it anyway" title="Take the edition as it is?" danger submit={async () => void attempt(() => poll(of, true))}>
          <p>The feed is fetched again, and whatever it then lacks is withdrawn, however much that is.</p>
        </Ask>
      )}
    </div>
  );
}

function Settings({ source, etag, path }: Opened): VNode {
  const actions = may("intel.manage") && (
    <>
      {source.kind !== "push" && (
        <Dialog label="Credential" title="Replace the credential">
          {(close) => <CredentialForm path={path} close={close} />}
        </Dialog>
      )}
      <Ask label="Edit" title="Edit the source" verb="Save" edit={{ path, etag, body: settingsOf }}>
        <Field name="name" label="Name" value={source.name} required />
        <SettingFields kind={source.kind} of={source} />
      </Ask>
    </>
  );
  return (
    <Card title="Settings" actions={actions}>
      <Facts
        of={{
          URL: source.url && <code>{source.url}</code>,
          "Send to": source.kind === "push" && <code>POST /ingest?source_id={source.id}</code>,
          Credential: source.kind !== "push" && (source.has_credential ? "set" : "none"),
          Column: source.column,
          "Values expire": source.expire_after_days ? `${count(source.expire_after_days, "day")} after it last listed them` : "never",
          "Marks as": source.tlp && <Marking tlp={source.tlp} />,
          Reliability: reliabilities.get(source.reliability ?? ""),
        }}
      />
    </Card>
  );
}

function CredentialForm({ path, close }: { path: string; close: () => void }): VNode {
  const [{ scheme }, watch] = useValues();
  const replace = async (values: Values): Promise<void> => {
    await write("PATCH", path, { credential: credentialOf(values) });
    tell(values.scheme ? "The credential is replaced" : "The source has no credential now");
  };
  return (
    <Form id={`${path} credential`} verb={scheme ? "Save" : "Use none"} submit={replace} watch={watch} cancel={close} done={close}>
      <CredentialFields scheme={scheme} />
    </Form>
  );
}

function Polls({ of }: { of: Source }): VNode {
  const time = (at: string | null): VNode | null => (at ? <Time at={at} /> : null);
  return (
    <Card title="Times">
      <Facts
        of={{
          Polled: of.interval_minutes ? `every ${count(of.interval_minutes, "minute")}` : null,
          "Last poll": of.kind !== "push" && time(of.last_poll_at),
          "Last success": time(of.last_success_at) ?? "none yet",
          "Next poll": time(of.next_poll_at),
          Added: time(of.created_at),
        }}
      />
    </Card>
  );
}

type Ingest = (Outcome | { added: null }) & {
  ingest_id: string;
  created_at: string;
  status: string;
  error: string | null;
  retracted: boolean;
  received: number;
  rejected: number;
};

function Ingests({ source, path }: Opened): VNode {
  return (
    <PagedTable<Ingest>
      path={`${path}/ingests`}
      columns={{
        Received: ({ ingest_id, created_at }) => <ReceiptLink id={ingest_id} at={created_at} />,
        Status: ({ status, retracted, error }) => (
          <>
            <Badge of={retracted ? "retracted" : status} />
            {error && <small class="cause">{error}</small>}
          </>
        ),
        Changes: (ingest) =>
          ingest.status === "completed" && (ingest.added === null ? `${number(ingest.received)} received` : changesIn(ingest)),
        Rejected: ({ rejected }) => number(rejected),
        "": ({ ingest_id, retracted }) => !retracted && <Retract what="the import" label="Retract this" target={{ ingest_id }} />,
      }}
      empty={<Empty title="Nothing yet">{source.kind !== "push" && "A poll is listed here if it changed something."}</Empty>}
    />
  );
}
