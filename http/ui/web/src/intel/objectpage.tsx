import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { AlertsOf } from "../alerts/related";
import { Extract } from "../audit/extract";
import { ReceiptLink } from "../audit/receipt";
import { may, useRead, write, type Actor, type Paged } from "../core/api";
import { when, words } from "../core/format";
import { tell } from "../core/notices";
import { withParams } from "../core/router";
import { InvestigationField } from "../investigations/list";
import { FiledIn, labelOf, ObjectFacts, objectPath, type Linked } from "../investigations/object";
import { investigations, type StixObject } from "../investigations/types";
import { Ask } from "../parts/forms";
import { Badge, Card, Loaded, Marking, Page } from "../parts/layout";
import { useName } from "../parts/name";
import { Table } from "../parts/table";
import { SideBySide } from "../rules/code";
import { Sliced, Turner } from "./paging";
import { Coverage, Neighbours, usesTechniques } from "./related";
import { Mark } from "./standing";
import { ask, inWords, Status, useFindings, Vouch } from "./status";
import { ValueLink, type Finding } from "./value";
import { WriteObject } from "./write";

const size = 10;
const mostValues = 10_000;
const mostIndicators = 20;

export function ObjectPage({ id }: { id: string }): VNode {
  const reading = useRead<Linked>(objectPath(id));
  const title = useTitle(reading.data?.object);
  return (
    <Loaded from={reading}>
      {(found) => {
        const { object, tlp, links } = found;
        const file = async (values: Record<string, string>): Promise<void> => {
          await write("POST", `${investigations}/${values.investigation_id}/evidence`, { object_id: object.id });
          tell("Filed as confirmed");
        };
        const about = (
          <>
            <Badge of={words(object.type)} /> <Marking tlp={tlp} /> {object.revoked === true && <Badge of="rejected" label="revoked" />}{" "}
            <Mark of={found} />
          </>
        );
        const actions = (
          <>
            <Extract subject={object.id} />
            {may("object.ingest") && <WriteObject />}
            {may("investigation.update.own") && (
              <Ask class="primary" label="File" title="File as evidence" submit={file}>
                <InvestigationField label="Investigation" />
              </Ask>
            )}
          </>
        );
        return (
          <Page title={title} up={["/workspace", "Workspace"]} about={about} actions={actions}>
            <div class="grid sheet">
              <div class="stack">
                <Card title="What it is">
                  <ObjectFacts of={found} />
                </Card>
                <Card title="Investigations">
                  {links.length > 0 ? <FiledIn of={found} /> : <p class="about">It is filed in none that you may read.</p>}
                </Card>
                <Versions id={object.id} />
              </div>
              <div class="stack">
                {!found.retracted && <Liveness of={object} />}
                <AlertsOf filter={{ object_id: object.id }} />
                {usesTechniques.test(object.id) && <Coverage id={object.id} />}
                <Neighbours id={object.id} />
              </div>
            </div>
          </Page>
        );
      }}
    </Loaded>
  );
}

/** A relationship is called after its ends. */
function useTitle(object: StixObject | undefined): string {
  const joins = object?.type === "relationship";
  const source = useName(joins ? String(object.source_ref) : null) || "…";
  const target = useName(joins ? String(object.target_ref) : null) || "…";
  if (joins) return `${source} ${words(String(object.relationship_type))} ${target}`;
  return object ? labelOf(object) : "";
}

/** The texts of an object that may be values. The server says which are. */
function candidatesOf(object: StixObject): string[] {
  const pattern = object.pattern_type === "stix" || !object.pattern_type ? String(object.pattern ?? "") : "";
  const literals = [...pattern.matchAll(/([.:]?)'((?:[^'\\]|\\.)*)'/gs)]
    .filter(([, inPath]) => !inPath)
    .map(([, , literal = ""]) => literal.replace(/\\(.)/gs, "$1"));
  const texts = [...literals, object.value, ...Object.values(object.hashes ?? {})];
  return [...new Set(texts.filter((text): text is string => typeof text === "string" && text !== ""))].slice(0, mostValues);
}

function Liveness({ of }: { of: StixObject }): VNode | null {
  const values = candidatesOf(of);
  const isIndicator = of.type === "indicator";
  const reading = useFindings(values.length > 0 || isIndicator ? JSON.stringify(values) : null, async () =>
    values.length === 0 ? [] : (await ask({ values })).filter(({ kind, objects }) => kind && kind !== "name" && objects > 0),
  );
  if (!isIndicator && !reading.data?.length && !reading.error) return null;
  return (
    <Card title="Is it live?">
      <Loaded from={reading}>
        {(findings) => (
          <Sliced rows={findings} size={size}>
            {(rows) => (
              <Table
                rows={rows}
                columns={{
                  Value: ({ value }) => <ValueLink value={value!} />,
                  Status: (finding) => (isIndicator ? <OwnStatus id={of.id} of={finding} /> : <Status of={finding} />),
                }}
                empty={<p>Not live: its pattern names no address, domain, URL, mail address or hash to act on.</p>}
              />
            )}
          </Sliced>
        )}
      </Loaded>
    </Card>
  );
}

/** What one indicator says of a value, which others may overrule. */
function OwnStatus({ id, of }: { id: string; of: Finding }): VNode {
  const own = of.indicators.find((sign) => sign.id === id && sign.relation === "exact");
  if (!own && of.indicators.length >= mostIndicators) {
    return (
      <>
        <Status of={of} />
        <small>That is said of the value, which has too many indicators to tell of this one.</small>
      </>
    );
  }
  if (own?.live) {
    return (
      <>
        <Badge of="malicious" label="Live" />
        <small>It is valid, and neither revoked nor allowed.</small>
      </>
    );
  }
  return (
    <>
      <Badge of="Not live" /> {own && <Vouch for={own} />}
      <small>
        {inWords(own?.reason ?? null)}
        {of.live && "; another indicator keeps the value live"}
      </small>
    </>
  );
}

interface Version {
  object: StixObject;
  ingest_id: string;
  received_at: string;
  retracted: boolean;
  actor: Actor;
}

/** Members in the order of their names, so that only real changes differ. */
function textOf({ object, received_at }: Version): { label: string; text: string } {
  const members = Object.entries(object).sort(([a], [b]) => a.localeCompare(b));
  return { label: `Received ${when(received_at)}`, text: JSON.stringify(Object.fromEntries(members), null, 2) };
}

function Versions({ id }: { id: string }): VNode {
  const [page, turn] = useState(1);
  const [chosen, choose] = useState<Version>();
  const path = `${objectPath(id)}/versions`;
  const current = useRead<Linked>(objectPath(id)).data?.object;
  const isCurrent = ({ object }: Version): boolean => JSON.stringify(object) === JSON.stringify(current);
  return (
    <Card title="Versions">
      <Loaded from={useRead<Paged<Version>>(withParams(path, { page, page_size: size }))}>
        {({ items, total }) => (
          <div>
            <Table
              rows={items}
              columns={{
                Received: (version) => (
                  <>
                    <ReceiptLink id={version.ingest_id} at={version.received_at} /> <Mark of={version} />
                  </>
                ),
                From: ({ actor }) => actor.name,
                "": (version) => (isCurrent(version) ? <Badge of="active" label="current" /> : <button onClick={() => choose(version)}>Compare</button>),
              }}
            />
            <Turner page={page} size={size} total={total} turn={turn} />
          </div>
        )}
      </Loaded>
      {chosen && current && (
        <SideBySide left={textOf(chosen)} right={{ ...textOf({ ...chosen, object: current }), label: "Current" }} language="json" />
      )}
    </Card>
  );
}
