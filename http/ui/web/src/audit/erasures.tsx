import type { VNode } from "preact";
import { count, number } from "../core/format";
import { Link, useParam, withParams } from "../core/router";
import { Empty, Time } from "../parts/layout";
import { Search } from "../parts/table";
import { SampleLink } from "../samples/quoted";
import { EventTable } from "./eventtable";
import type { HistoryEvent } from "./history";
import { isForeign } from "./nouns";

/** The data of an erasure's event. */
interface Erasure {
  erasure_id: string;
  reason: string;
  analysis_ids?: string[];
  batch_ids?: string[];
  hashes: string[];
}

const erasureOf = (event: HistoryEvent): Erasure => (event.data ?? {}) as unknown as Erasure;

/** Another tenant's things have no page here, so they are only counted. */
function Erased({ by }: { by: HistoryEvent }): VNode {
  const { analysis_ids: [sample, ...others] = [], batch_ids: batches = [] } = erasureOf(by);
  const logs = batches.length === 1 ? "A batch of logs" : `${number(batches.length)} batches of logs`;
  if (isForeign(by)) return <>{sample ? "Samples" : logs} of another tenant</>;
  if (!sample) return batches.length === 1 ? <Link to={`/logs/${batches[0]}`}>{logs}</Link> : <>{logs}</>;
  return (
    <>
      <SampleLink id={sample} />
      {others.length > 0 && <small>and {others.length === 1 ? "1 more analysis" : `${number(others.length)} more analyses`}</small>}
    </>
  );
}

export function Erasures(): VNode {
  return (
    <>
      <div class="row filters">
        <Search name="actor" label="By this user" />
        <Search name="subject" label="Of this sample's or batch's id" />
      </div>
      <EventTable
        path={withParams("/api/audit/events", { type: "erasure.made", actor: useParam("actor"), subject: useParam("subject") })}
        newestFirst
        columns={{
          Time: (event) => <Time at={event.time} />,
          Who: (event) => event.actor.name || "the system",
          What: (event) => <Erased by={event} />,
          Reason: (event) => erasureOf(event).reason,
          "Given up": (event) => (
            <Link to={withParams("/audit/events", { subject: erasureOf(event).erasure_id })} title="Its event, which names their hashes">
              {count(erasureOf(event).hashes?.length ?? 0, "stored file")}
            </Link>
          ),
        }}
        empty={
          <Empty title="No erasure matches">
            An admin erases a sample or a batch of logs from its page, and retention does so by age. What events hold cannot be erased.
          </Empty>
        }
      />
    </>
  );
}
