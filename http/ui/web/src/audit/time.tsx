import type { VNode } from "preact";
import { caller } from "../core/api";
import { when } from "../core/format";
import { setParams, useParam } from "../core/router";
import { Ask, Field } from "../parts/forms";

export function TimeControl(): VNode {
  const travel = async ({ time, sequence }: Record<string, string>): Promise<void> => {
    if (!time && !sequence) throw new Error("Give a time or a sequence");
    setParams({ as_of: sequence || `${time}Z` });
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
