// Alerts on the pages of other things.
import type { VNode } from "preact";
import { useRead, type Paged } from "../core/api";
import { number, words } from "../core/format";
import { Link, withParams, type Params } from "../core/router";
import { Badge, Card, Loaded, Time } from "../parts/layout";
import { alerts, titleOf, type Alert } from "./types";

export const listed = 5;

export function AlertStatus({ of }: { of: Alert }): VNode {
  return <Badge of={of.status} label={of.resolution ? `closed: ${words(of.resolution)}` : undefined} />;
}

export function LastAlert({ at }: { at: string | null | undefined }): VNode | null {
  if (!at) return null;
  return (
    <small>
      last alert <Time at={at} />
    </small>
  );
}

function matchesOf({ count }: Alert): string {
  return `${number(count)} ${count === 1 ? "match" : "matches"}`;
}

export function AlertList({ of }: { of: Alert[] }): VNode {
  return (
    <ul class="entries">
      {of.map((alert) => (
        <li key={alert.id}>
          <div>
            <Link to={`/alerts/${alert.id}`}>{titleOf(alert)}</Link>
            <small>
              {matchesOf(alert)} · last seen <Time at={alert.last_seen} />
            </small>
          </div>
          <Badge of={alert.severity} />
          <AlertStatus of={alert} />
        </li>
      ))}
    </ul>
  );
}

/** The newest alerts that a filter of the queue gives. Where there are none, it shows nothing. */
export function AlertsOf({ filter, title = "Alerts" }: { filter: Params; title?: string }): VNode | null {
  const reading = useRead<Paged<Alert>>(withParams(alerts, { ...filter, page_size: listed }));
  const total = reading.data?.total ?? 0;
  if (total === 0 && !reading.error) return null;
  const all = total > 0 && <Link to={withParams("/alerts", { ...filter, status: "all" })}>{number(total)} in the queue</Link>;
  return (
    <Card title={title} actions={all}>
      <Loaded from={reading}>{({ items }) => <AlertList of={items} />}</Loaded>
    </Card>
  );
}
