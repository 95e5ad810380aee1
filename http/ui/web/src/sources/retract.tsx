import type { VNode } from "preact";
import { may, preview, useOnce, write } from "../core/api";
import { go } from "../core/router";
import type { Values } from "../parts/drafts";
import { Dialog, Field, Form } from "../parts/forms";
import { LoadedOnce } from "../parts/layout";
import { Impact, type Retraction } from "./impact";
import { retractions } from "./types";

type Target = { source_id: string } | { ingest_id: string };

/** A button that shows what a retraction would change, and only then offers to make it. */
export function Retract(props: { what: string; target: Target; label?: string }): VNode | null {
  const draft = `retract ${JSON.stringify(props.target)}`;
  if (!may("intel.manage")) return null;
  return (
    <Dialog label={props.label ?? "Retract"} title={`Retract ${props.what}?`} draft={draft}>
      {(close) => <RetractForm draft={draft} target={props.target} close={close} />}
    </Dialog>
  );
}

function RetractForm({ draft, target, close }: { draft: string; target: Target; close: () => void }): VNode {
  const impact = useOnce(draft, () => preview<Retraction>(retractions, { ...target, preview: true }));
  const retract = async ({ reason }: Values): Promise<void> => {
    go(`/retractions/${(await write<Retraction>("POST", retractions, { ...target, reason })).id}`);
  };
  return (
    <Form id={draft} verb="Retract" danger held={!impact.data} submit={retract} cancel={close} done={close}>
      <p>
        What it brought will count as if it had not come{"source_id" in target && ", and nothing more is taken from it"}. Evidence stays where
        it is filed, flagged. You can undo this.
      </p>
      <LoadedOnce from={impact}>{(found) => <Impact of={found} />}</LoadedOnce>
      <Field name="reason" label="Reason" required hint="Everyone in the tenant can read it." />
    </Form>
  );
}
