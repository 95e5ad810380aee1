import type { VNode } from "preact";
import { caller, holds, momentServed, useAnswer, useRead } from "../core/api";
import { when } from "../core/format";
import { address, asOf, partsOf, setParams, useParam, usePath } from "../core/router";
import { Ask, Field } from "../parts/forms";
import { Empty } from "../parts/layout";
import { ChangeLink } from "./change";
import { byWhom, happening, lastStep, momentAfter, nearest, stepFrom, type Direction, type HistoryEvent } from "./history";
import { routeOf, scopeOf, thingAt, whyAbsent, type Thing } from "./nouns";
import { Stepper } from "./stepper";

export function TimeControl(): VNode {
  const travel = async ({ time, sequence }: Record<string, string>): Promise<void> => {
    if (!time && !sequence) throw new Error("Give a time or a sequence");
    setParams({ as_of: sequence ? await momentAfter(Number(sequence)) : `${time}Z` });
  };
  return (
    <Ask label="View as of…" title="Show every page as it was" verb="Show" submit={travel}>
      <Field name="time" label="At this time (UTC)" type="datetime-local" />
      <Field name="sequence" label="Or after this event of the history" type="number" />
    </Ask>
  );
}

function describe(moment: string): string {
  if (/^\d+$/.test(moment)) return `event ${moment}`;
  return moment.endsWith("Z") && !isNaN(Date.parse(moment)) ? `${when(moment)} UTC` : moment;
}

export function PastBanner(): VNode {
  const moment = useParam("as_of");
  return (
    <div class="row moment" role="status">
      {caller.value?.read_only && <strong>A replay of a verified audit pack.</strong>}
      {moment && <strong>You are looking at the past, as of {describe(moment)}.</strong>}
      {(moment || caller.value?.read_only) && <span>Read-only.</span>}
      {moment && <button onClick={() => setParams({ as_of: "" })}>Back to the present</button>}
    </div>
  );
}

function thingShown(): Thing | undefined {
  return thingAt(partsOf(address.value), address.value.searchParams);
}

async function neighbour(direction: Direction): Promise<HistoryEvent | undefined> {
  if (!asOf()) return undefined;
  const scope = scopeOf(thingShown());
  const moment = await momentServed(asOf());
  if (direction === "next") return nearest("after", moment, scope);
  const last = await nearest("before", moment + 1, scope);
  return last && stepFrom(last.sequence, direction, scope);
}

async function approach(event: HistoryEvent): Promise<() => void> {
  const moment = await momentAfter(event.sequence);
  return () => setParams({ as_of: moment });
}

/** Steps the moment from event to event: on a thing's page through its own events, and elsewhere through all. */
export function PastSteps(): VNode | null {
  const [area, tab] = usePath();
  const thing = thingShown();
  const stepsItself = area === "audit" && tab === "changes";
  const wanted = !!asOf() && holds("audit.read") && !stepsItself;
  const { data } = useAnswer(wanted ? JSON.stringify([asOf(), scopeOf(thing)]) : null, async () => ({
    event: await lastStep(await momentServed(asOf()), scopeOf(thing)),
  }));
  if (!wanted) return null;
  const event = data?.event;
  const of = thing ? ` of this ${thing.noun.name}` : "";
  return (
    <div class="row steps">
      <Stepper find={neighbour} approach={approach} />
      <span role="status">
        {data && !event && `Before the first event${of}.`}
        {event && (
          <>
            Last event{of}: <strong>{happening(event)}</strong> {byWhom(event)}.{" "}
            <ChangeLink sequence={event.sequence} subject={thing?.id} />
          </>
        )}
      </span>
    </div>
  );
}

/** Says why the thing that a page is about is not there at the moment that is shown. */
export function Absence(): VNode | null {
  address.use();
  const thing = thingShown();
  const route = asOf() && thing?.noun.created ? routeOf(thing) : null;
  const missing = useRead(route).error?.status === 404;
  const { data } = useAnswer(missing ? `${route} ${asOf()}` : null, async () => whyAbsent(thing!, await momentServed(asOf())));
  return data ? <Empty title={data} /> : null;
}
