// The form that shows what a file or a pasted text would bring, and only then imports it.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { preview, useOnce } from "../core/api";
import { withParams, type Params } from "../core/router";
import { optionalMarkings } from "../intel/disclosure";
import { Previewed, type Preview } from "../intel/preview";
import { useSettled } from "../intel/search";
import type { Values } from "../parts/drafts";
import { Field, Form, useValues } from "../parts/forms";
import { formats, jsonStart } from "./format";

const verdicts = new Map([
  ["", "Observables"],
  ["true", "Indicators, to block"],
]);

const extents = new Map([
  ["", "An addition"],
  ["edition", "The whole list"],
  ["forced", "The whole, forced"],
]);

export interface Dropped {
  file: File;
  format: string;
}

interface Props {
  id: string;
  /** Without it, the form has a field to paste into. */
  dropped?: Dropped;
  /** Where it goes: an investigation, a source, or neither. */
  target: Params;
  ingest: (file: File, terms: Params) => Promise<void>;
  close: () => void;
}

function termsOf({ format, column, indicators, tlp, extent }: Values): Params {
  return { format, column, indicators, tlp, edition: extent && "true", force: extent === "forced" ? "true" : "" };
}

export function ImportForm({ id, dropped, target, ingest, close }: Props): VNode {
  const [values, watch] = useValues();
  const { text = "", format } = values;
  const file = useMemo(() => dropped?.file ?? new File([text], "Pasted text"), [text]);
  const terms = { ...target, ...termsOf(values) };
  const path = withParams("/ingest", { ...terms, preview: "true" });

  // Each preview uploads the body, so it waits for a pause in the typing.
  const wanted = format !== undefined && (dropped || text.trim()) ? `${path} ${text}` : "";
  const settled = useSettled(wanted, 300) === wanted;
  const reading = useOnce((settled && wanted) || null, () => preview<Preview>(path, file));

  const start = dropped?.format ?? (jsonStart.test(text) ? "" : "text");
  return (
    <Form id={id} verb="Import" held={!reading.data} submit={() => ingest(file, terms)} watch={watch} cancel={close} done={close}>
      {!dropped && <Field name="text" label="Text" rows={6} code hint="An advisory, a mail, a list or a table. Values may be defanged." />}
      <div class="settings">
        <Field name="format" label="Format" value={start} choices={formats} />
        {format === "text" && <Field name="indicators" label="Its values are" choices={verdicts} />}
        {format === "csv" && <Field name="column" label="Column (optional)" />}
        <Field name="tlp" label="TLP, for what has none" choices={optionalMarkings} />
        {target.source_id && <Field name="extent" label="To the source it is" choices={extents} />}
      </div>
      {wanted && <Previewed from={reading} field="format" choices={formats} />}
    </Form>
  );
}
