import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { AlertsOf } from "../alerts/related";
import { Extract } from "../audit/extract";
import { may, useRead, type Paged } from "../core/api";
import { words } from "../core/format";
import { useParam, withParams } from "../core/router";
import { FiledIn, Label, ObjectLink, objectPath, type Linked } from "../investigations/object";
import { Badge, Card, Empty, Loaded, Marking, NoSuchPage, Page, Tags } from "../parts/layout";
import { Table } from "../parts/table";
import { Allow } from "./allowlist";
import { Turner } from "./paging";
import { Neighbours } from "./related";
import { Mark } from "./standing";
import { ask, Indicator, kindOf, Status, useFindings } from "./status";
import { defang, type Finding } from "./value";

const size = 10;

type Holder = Omit<Linked, "links">;

/** Every value has a page, one that was never seen too. */
export function ValuePage(): VNode {
  const typed = useParam("value");
  const reading = useFindings(typed ? `value ${typed}` : null, () => ask({ values: [typed] }));
  if (!typed) return <NoSuchPage />;
  return <Loaded from={reading}>{([finding]) => finding && <Known key={typed} of={finding} />}</Loaded>;
}

function Known({ of }: { of: Finding }): VNode {
  const { kind, value, allowed, indicators } = of;
  const up: [string, string] = ["/lookup", "Look up"];
  if (value === null) {
    return (
      <Page title={of.input} up={up}>
        <Empty title="This is not a value">A value is an address, a domain, a URL, a mail address or a hash.</Empty>
      </Page>
    );
  }
  // An alert is of an indicator's value, which may be a wider one.
  const alerting = new Set([value, ...indicators.filter(({ relation }) => relation === "covers").map((sign) => sign.value)]);
  const actions = kind !== "name" && (
    <>
      <Extract value={value} />
      {!allowed && may("intel.manage") && <Allow value={value} />}
    </>
  );
  return (
    <Page title={kind === "name" ? value : defang(value)} up={up} about={<Badge of={kindOf(of) ?? ""} />} actions={actions}>
      <div class="stack sheet">
        <Card title="Is it live?">
          <div class="row">
            <Status of={of} />
          </div>
          {indicators.map((sign) => (
            <Indicator key={sign.id + sign.value} of={sign} />
          ))}
        </Card>
        {[...alerting].map((covering) => (
          <AlertsOf key={covering} filter={{ value: covering }} title={covering === value ? undefined : `Alerts of ${defang(covering)}`} />
        ))}
        <Holders value={value} />
      </div>
    </Page>
  );
}

function Holders({ value }: { value: string }): VNode {
  const [page, turn] = useState(1);
  const reading = useRead<Paged<Holder>>(withParams("/api/objects", { value, page, page_size: size }));
  const itself = reading.data?.items.find(({ object }) => object.value || object.hashes);
  return (
    <>
      <Card title="Objects that hold it">
        <Loaded from={reading}>
          {({ items, total }) => (
            <div>
              <Table
                rows={items}
                columns={{
                  Object: ({ object, tlp, tags, ...standing }) => (
                    <>
                      <ObjectLink id={object.id} label={<Label of={object} />} /> <Mark of={standing} /> <Marking tlp={tlp} />{" "}
                      <Tags of={tags} />
                      <small>{words(object.type)}</small>
                    </>
                  ),
                  Investigations: ({ object }) => <Filings id={object.id} />,
                }}
                empty={<p class="about">No object of the workspace holds it.</p>}
              />
              <Turner page={page} size={size} total={total} turn={turn} />
            </div>
          )}
        </Loaded>
      </Card>
      {itself && <Neighbours key={itself.object.id} id={itself.object.id} />}
    </>
  );
}

function Filings({ id }: { id: string }): VNode {
  return <Loaded from={useRead<Linked>(objectPath(id))}>{(found) => (found.links.length > 0 ? <FiledIn of={found} /> : "—")}</Loaded>;
}
