import type { VNode } from "preact";
import { Extract } from "../audit/extract";
import { useRead, write } from "../core/api";
import { duration, number, words } from "../core/format";
import { Link } from "../core/router";
import { Sliced } from "../intel/paging";
import { ask, Indicator, Status, useFindings } from "../intel/status";
import { ValueLink } from "../intel/value";
import { ObjectLink } from "../investigations/object";
import { Field, Form } from "../parts/forms";
import { Badge, Card, Facts, Loaded, Page, Tags, Time } from "../parts/layout";
import { Name } from "../parts/name";
import { Table } from "../parts/table";
import type { Rule } from "../rules/list";
import { Members } from "../samples/members";
import type { Analysis } from "../samples/types";
import { Verdict } from "../samples/verdict";
import { Marks } from "./queue";
import { Records } from "./records";
import { AlertStatus } from "./related";
import { mayTriage, Triage } from "./triage";
import { alerts, titleOf, type Alert } from "./types";

interface Deed {
  time: string;
  user_id: string;
  changes: string[];
  status: string | null;
  resolution: string | null;
  assignee_id: string | null;
  note: string | null;
  investigation_id: string | null;
}

interface Details extends Alert {
  history: Deed[];
  left: { value: string | null; rule_id: string | null; analysis_id: string | null; count: number }[];
  left_total: number;
}

export function AlertPage({ id }: { id: string }): VNode {
  return <Loaded from={useRead<Details>(`${alerts}/${encodeURIComponent(id)}`)}>{(alert) => <Opened alert={alert} />}</Loaded>;
}

function Opened({ alert }: { alert: Details }): VNode {
  const about = (
    <>
      <Badge of={alert.severity} /> <AlertStatus of={alert} /> <Marks of={alert} />
    </>
  );
  const actions = (
    <>
      <Extract subject={alert.id} />
      {mayTriage() && <Triage targets={[alert]} shown={[alert]} />}
    </>
  );
  return (
    <Page title={titleOf(alert)} up={["/alerts", "Alerts"]} about={about} actions={actions}>
      <div class="split sheet">
        <div class="stack">
          {alert.kind === "overflow" && <LeftOver of={alert} />}
          {alert.analysis_id ? <ItsSample id={alert.analysis_id} /> : <ItsRecords of={alert} />}
          <History of={alert} />
        </div>
        <div class="stack">
          <Card title="What was seen">
            <Facts
              of={{
                Matches: number(alert.count),
                "First seen": <Time at={alert.first_seen} />,
                "Last seen": <Time at={alert.last_seen} />,
                Opened: <Time at={alert.created_at} />,
                Assignee: alert.assignee_id ? <Name id={alert.assignee_id} /> : "nobody",
                Investigation: alert.investigation_id && <CaseLink id={alert.investigation_id} />,
              }}
            />
          </Card>
          {alert.value && <ItsIndicator of={alert} value={alert.value} />}
          {alert.rule_id && <ItsRule id={alert.rule_id} version={alert.rule_version} />}
        </div>
      </div>
    </Page>
  );
}

function ItsRecords({ of: { count, examples, value } }: { of: Alert }): VNode {
  return (
    <Card title="Records" actions={count > examples.length && <small>{examples.length} of {number(count)}</small>}>
      <Records of={examples} value={value} />
      {examples.length === 0 && <p class="about">It holds none.</p>}
    </Card>
  );
}

/** The verdict is today's, which a retraction may have changed since the alert opened. */
function ItsSample({ id }: { id: string }): VNode {
  return (
    <Loaded from={useRead<Analysis>(`/analyses/${id}`)}>
      {(analysis) => (
        <>
          <Verdict of={analysis} actions={<Link to={`/samples/${id}`}>Open the sample</Link>} />
          <Members of={analysis} />
        </>
      )}
    </Loaded>
  );
}

function CaseLink({ id }: { id: string }): VNode {
  return (
    <Link to={`/investigations/${id}`}>
      <Name id={id} />
    </Link>
  );
}

/** It goes by the records' own times, so a log that came late may be from before the indicator too. */
function leadOf(knownSince: string, firstSeen: string): string {
  const lead = Date.parse(firstSeen) - Date.parse(knownSince);
  return lead < 0 ? `It was first seen ${duration(-lead)} before we knew of it.` : `We had known of it for ${duration(lead)} when it was first seen.`;
}

function ItsIndicator({ of, value }: { of: Alert; value: string }): VNode {
  const reading = useFindings(`value ${value}`, () => ask({ values: [value] }));
  return (
    <Card title="Indicator">
      {of.known_since && <strong>{leadOf(of.known_since, of.first_seen)}</strong>}
      <Facts
        of={{
          Value: <ValueLink value={value} />,
          "Raised by": of.indicator_id && <ObjectLink id={of.indicator_id} />,
          "Known since": of.known_since && <Time at={of.known_since} />,
        }}
      />
      <Loaded from={reading}>
        {([finding]) =>
          finding && (
            <>
              <div class="row">
                <Status of={finding} />
              </div>
              {finding.indicators.map((sign) => sign.relation !== "related" && <Indicator key={sign.id + sign.value} of={sign} />)}
            </>
          )
        }
      </Loaded>
    </Card>
  );
}

function ItsRule({ id, version }: { id: string; version: number | null }): VNode {
  const reading = useRead<Rule>(`/api/rules/${id}`);
  return (
    <Card title="Rule">
      {reading.error?.status === 404 ? (
        <p class="about">The rule has been deleted.</p>
      ) : (
        <Loaded from={reading}>
          {(rule) => (
            <>
              <Facts
                of={{
                  Name: <Link to={`/rules/${id}`}>{rule.name}</Link>,
                  "Raised by": <Link to={`/rules/${id}/versions`}>version {version}</Link>,
                  "At work": rule.status === "active" ? `version ${rule.active_version}` : <Badge of={rule.status} />,
                  Techniques: rule.techniques.length > 0 && <Tags of={rule.techniques} />,
                }}
              />
              {rule.description && <p class="prose">{rule.description}</p>}
            </>
          )}
        </Loaded>
      )}
    </Card>
  );
}

function LeftOver({ of }: { of: Details }): VNode {
  return (
    <Card title="What got no alert of its own">
      {of.left.length < of.left_total && (
        <p class="about">
          The first {number(of.left.length)} of {number(of.left_total)} are listed.
        </p>
      )}
      <Sliced rows={of.left}>
        {(rows) => (
          <Table
            rows={rows}
            columns={{
              "Value, rule or sample": ({ value, rule_id, analysis_id }) =>
                value ? (
                  <ValueLink value={value} />
                ) : (
                  <Link to={rule_id ? `/rules/${rule_id}` : `/samples/${analysis_id}`}>
                    <Name id={rule_id ?? analysis_id} />
                  </Link>
                ),
              Matches: (left) => number(left.count),
            }}
          />
        )}
      </Sliced>
    </Card>
  );
}

function Done({ deed }: { deed: Deed }): VNode {
  const { changes, status, resolution, assignee_id, investigation_id } = deed;
  const moved = changes.includes("status") || changes.includes("resolution");
  const verb = resolution ? `closed it as ${words(resolution)}` : status === "new" ? "made it new again" : "acknowledged it";
  return (
    <span>
      <strong>
        <Name id={deed.user_id} />
      </strong>{" "}
      {investigation_id ? <>filed it in <CaseLink id={investigation_id} /></> : changes.length === 0 && "noted"}
      {moved && verb}
      {changes.includes("assignee_id") && (
        <>
          {moved && " and "}assigned it to {assignee_id ? <Name id={assignee_id} /> : "nobody"}
        </>
      )}
    </span>
  );
}

function History({ of }: { of: Details }): VNode {
  return (
    <Card title="What was done">
      {of.history.length === 0 ? (
        <p class="about">Nothing yet.</p>
      ) : (
        <ul class="entries">
          {of.history.map((deed, i) => (
            <li key={i}>
              <div>
                <Done deed={deed} />
                {deed.note && <p class="prose">{deed.note}</p>}
              </div>
              <small>
                <Time at={deed.time} />
              </small>
            </li>
          ))}
        </ul>
      )}
      {mayTriage() && (
        <Form verb="Add the note" submit={(values) => write("PATCH", `${alerts}/${of.id}`, values)}>
          <Field name="note" label="Note" rows={2} required />
        </Form>
      )}
    </Card>
  );
}
