// One event, with each thing that it concerns as it was just before and just after.
import type { VNode } from "preact";
import { useAnswer } from "../core/api";
import { address, go, Link, useParam, withParams } from "../core/router";
import { Empty, Json, Loaded, Page } from "../parts/layout";
import { compare, Comparison, type Compared } from "./comparison";
import { byWhom, happening, momentAfter, momentBefore, nearest, stepFrom, type HistoryEvent } from "./history";
import { thingsOf } from "./nouns";
import { Stepper } from "./stepper";

/** The page has two moments of its own, so its address leaves the one that is being shown. */
function changePage(sequence: number, subject: string | undefined): string {
  return `/audit/changes/${sequence}?${new URLSearchParams({ as_of: "", ...(subject && { subject }) })}`;
}

/** With a subject, stepping from there keeps to the events that concern it. */
export function ChangeLink(props: { sequence: number; subject?: string }): VNode {
  return <Link to={changePage(props.sequence, props.subject)}>What changed</Link>;
}

interface Change {
  event: HistoryEvent;
  before: number;
  after: number;
  things: Compared[];
}

async function readChange(sequence: number): Promise<Change | null> {
  const event = await nearest("after", sequence - 1, {});
  if (event?.sequence !== sequence) return null;
  const [before, after] = await Promise.all([momentBefore(sequence), momentAfter(sequence)]);
  const things = await Promise.all(thingsOf(event).map((thing) => compare(thing, event, { before, after })));
  return { event, before, after, things };
}

function shown(): { sequence: number; subject?: string } {
  const { pathname, searchParams } = address.value;
  return { sequence: Number(/changes\/(\d+)/.exec(pathname)?.[1]), subject: searchParams.get("subject") ?? undefined };
}

export function ChangePage({ sequence }: { sequence: number }): VNode {
  const subject = useParam("subject");
  const reading = useAnswer(String(sequence), () => readChange(sequence));
  const event = reading.data?.event;
  return (
    <Page
      title={event ? happening(event) : `Event ${sequence}`}
      up={[withParams("/audit/events", { subject }), subject ? "Its history" : "Events"]}
      about={event && `Event ${sequence}, ${byWhom(event)}`}
      actions={
        <Stepper
          find={(direction) => stepFrom(shown().sequence, direction, { subject: shown().subject })}
          approach={async (to) => () => go(changePage(to.sequence, shown().subject))}
        />
      }
    >
      <Loaded from={reading}>
        {(change) =>
          change ? (
            <Sides key={sequence} {...change} />
          ) : (
            <Empty title="There is no such event">The history ends before it, or it is another tenant's.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Sides({ event, before, after, things }: Change): VNode {
  return (
    <div class="stack">
      {event.parked && <p class="problem">This event is parked: it could not be applied, so neither side shows its effect.</p>}
      {after - before > 1 && (
        <p class="about">
          <Link to={withParams("/audit/events", { page: before })}>
            Events {before + 1} to {after}
          </Link>{" "}
          were recorded together, so the two sides differ by all of them.
        </p>
      )}
      {things.map((compared) => (
        <Comparison key={compared.thing.noun.name} {...compared} />
      ))}
      {things.length === 0 && <Empty title="Nothing to compare">This event names nothing that has a page of its own.</Empty>}
      <Json label="The event as it was recorded" of={{ type: event.type, stream: event.stream, data: event.data }} />
    </div>
  );
}
