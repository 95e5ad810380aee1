import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ifMatch, may, useRead, write } from "../core/api";
import { number } from "../core/format";
import { tell } from "../core/notices";
import { go, Link, useParam, withParams } from "../core/router";
import { severities } from "../core/severity";
import { markings } from "../intel/disclosure";
import { members, type Values } from "../parts/drafts";
import { Action, Ask, Checks, Field, type Edit } from "../parts/forms";
import { Badge, Card, Empty, Facts, Loaded, Marking, Page, Time } from "../parts/layout";
import { Filter, PagedTable } from "../parts/table";
import { Secret, shownOnce } from "./secret";

const webhooks = "/api/admin/webhooks";

const events = new Map([
  ["alert.opened", "An alert opens"],
  ["source.failing", "A source fails"],
  ["report.published", "A report is published"],
  ["retraction.made", "A retraction is made"],
  ["engagement.killed", "The kill switch is pulled"],
]);

const formats = new Map([
  ["standard", "Signed JSON"],
  ["slack", "Slack"],
  ["teams", "Teams"],
]);

interface Webhook {
  id: string;
  host: string;
  events: string[];
  format: string;
  min_severity: string;
  max_tlp: string;
  enabled: boolean;
  disabled_reason: string | null;
  pending: number;
  last_attempt_at: string | null;
  last_error: string | null;
  etag: string;
}

interface Delivery {
  id: string;
  event: string;
  subject_id: string | null;
  count: number;
  status: string;
  attempts: number;
  response_status: number | null;
  error: string | null;
  created_at: string;
  next_attempt_at: string | null;
}

/** A chat's URL is all that it takes to post there, so it is typed as a password, which no draft keeps. */
function URLField(): VNode {
  return <Field name="url" label="URL" type="password" autocomplete="new-password" hint="Only its host is shown again." required />;
}

function SettingFields({ of }: { of?: Webhook }): VNode {
  return (
    <>
      <Checks name="events" label="Send a message when" choices={events} chosen={of?.events ?? ["alert.opened"]} />
      <div class="columns">
        <Field name="format" label="Format" value={of?.format} choices={formats} />
        <Field name="min_severity" label="Lowest severity" value={of?.min_severity} choices={severities} hint="Of an alert." />
        <Field name="max_tlp" label="Highest TLP" value={of?.max_tlp ?? "green"} choices={markings} hint="Above it, only a link is sent." />
      </div>
    </>
  );
}

function Health({ of }: { of: Webhook }): VNode {
  return <Badge of={!of.enabled ? "disabled" : of.last_error ? "failing" : of.last_attempt_at ? "healthy" : "nothing sent yet"} />;
}

function eventsOf(webhook: Webhook): string {
  return webhook.events.map((name) => events.get(name) ?? name).join(" · ");
}

export function Webhooks(): VNode {
  const [secret, setSecret] = useState("");
  const create = async (values: Values, form: FormData): Promise<void> => {
    setSecret(shownOnce((await write<{ secret: string }>("POST", webhooks, { ...values, events: form.getAll("events") })).secret));
  };
  return (
    <>
      {may("admin.users") && (
        <div class="row filters">
          <Ask class="primary" label="New webhook" verb="Create" submit={create}>
            <URLField />
            <SettingFields />
          </Ask>
        </div>
      )}
      <Secret value={secret} about="It is the secret with which the receiver checks a signed message." close={() => setSecret("")} />
      <PagedTable<Webhook>
        path={webhooks}
        columns={{
          Webhook: ({ id, host, format }) => (
            <>
              <Link to={`/webhooks/${id}`}>{host}</Link>
              <small>{formats.get(format)}</small>
            </>
          ),
          When: eventsOf,
          Health: (webhook) => (
            <>
              <Health of={webhook} />
              <small class="cause">{webhook.disabled_reason ?? webhook.last_error}</small>
            </>
          ),
          Waiting: ({ pending }) => number(pending),
          "Last attempt": (webhook) => <Time at={webhook.last_attempt_at} />,
        }}
        empty={<Empty title="No webhooks">A webhook tells Slack, Teams or a program of your own when something needs attention.</Empty>}
      />
    </>
  );
}

function Actions({ of, path }: { of: Webhook; path: string }): VNode {
  const change = (fields: object): Promise<unknown> => write("PATCH", path, fields, ifMatch(of.etag));
  const edit: Edit = { path, etag: of.etag, body: (values) => ({ ...values, events: members(values.events) }) };
  const remove = (): Promise<void> => write("DELETE", path, undefined, ifMatch(of.etag)).then(() => go("/admin/webhooks"));
  const test = async (): Promise<void> => {
    const { status, error } = await write<Delivery>("POST", `${path}/test`);
    if (status === "delivered") tell("The test message was delivered");
    else tell(`The test message was not delivered: ${error}`, "bad");
  };
  return (
    <>
      <Ask label="Delete" title="Delete the webhook?" danger submit={remove}>
        <p>What it has not sent yet is never sent.</p>
      </Ask>
      <Ask label="Change the URL" verb="Save" submit={change}>
        <URLField />
      </Ask>
      <Ask label="Edit" verb="Save" edit={edit}>
        <SettingFields of={of} />
      </Ask>
      <Action run={() => change({ enabled: !of.enabled })}>{of.enabled ? "Disable" : "Enable"}</Action>
      <Action class="primary" run={test}>
        Send a test
      </Action>
    </>
  );
}

export function WebhookPage({ id }: { id: string }): VNode {
  const path = `${webhooks}/${encodeURIComponent(id)}`;
  return (
    <Loaded from={useRead<Webhook>(path)}>
      {(webhook) => (
        <Page
          title={`Webhook to ${webhook.host}`}
          up={["/admin/webhooks", "Webhooks"]}
          about={<Health of={webhook} />}
          actions={may("admin.users") && <Actions of={webhook} path={path} />}
        >
          <div class="stack">
            {webhook.disabled_reason && <p class="caution warn">It is disabled: {webhook.disabled_reason}</p>}
            <Card>
              <Facts
                of={{
                  When: eventsOf(webhook),
                  Format: formats.get(webhook.format),
                  "Lowest severity": <Badge of={webhook.min_severity} />,
                  "Highest TLP": <Marking tlp={webhook.max_tlp} />,
                }}
              />
            </Card>
            <Deliveries path={`${path}/deliveries`} />
          </div>
        </Page>
      )}
    </Loaded>
  );
}

/** An event is named after the kind of thing that it is about, and so is that thing's page. */
function Message({ of: { event, subject_id, count } }: { of: Delivery }): VNode {
  const label = events.get(event) ?? "A test";
  if (count > 1) return <>{`${label}: a summary of ${number(count)}`}</>;
  return subject_id ? <Link to={`/${event.split(".")[0]}s/${subject_id}`}>{label}</Link> : <>{label}</>;
}

function Deliveries({ path }: { path: string }): VNode {
  const status = useParam("status");
  return (
    <section>
      <div class="row filters">
        <h2>Deliveries</h2>
        <div class="push">
          <Filter name="status" any="Any status" of={["pending", "delivered", "failed"]} />
        </div>
      </div>
      <PagedTable<Delivery>
        path={withParams(path, { status })}
        columns={{
          Message: (delivery) => <Message of={delivery} />,
          Made: (delivery) => <Time at={delivery.created_at} />,
          Status: (delivery) => (
            <>
              <Badge of={delivery.status} />
              <small class="cause">{delivery.error}</small>
            </>
          ),
          Answer: (delivery) => delivery.response_status ?? "—",
          Attempts: (delivery) => delivery.attempts,
          "Next attempt": (delivery) => <Time at={delivery.next_attempt_at} />,
        }}
        empty={<Empty title={status ? `No message is ${status}` : "No messages yet"}>A message that fails is tried again for a day.</Empty>}
      />
    </section>
  );
}
