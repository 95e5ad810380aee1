import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { preview, useOnce, write } from "../core/api";
import { attempt } from "../core/notices";
import { go } from "../core/router";
import { Previewed, type Preview } from "../intel/preview";
import type { Values } from "../parts/drafts";
import { Dialog, Field, Form, useValues } from "../parts/forms";
import { CredentialFields, credentialOf, SettingFields, settingsOf } from "./fields";
import { poll } from "./health";
import { kinds, sources, type Source } from "./types";

const draft = "new source";

export function AddSource(): VNode {
  return (
    <Dialog class="primary" label="Add a source" draft={draft}>
      {(close) => <SourceForm close={close} />}
    </Dialog>
  );
}

function bodyOf(values: Values): Record<string, unknown> {
  return { kind: values.kind, ...settingsOf(values), credential: credentialOf(values) };
}

/** The source exists whatever comes of its first poll, so the form does not wait for that. */
async function add(values: Values): Promise<void> {
  const source = await write<Source>("POST", sources, bodyOf(values));
  go(`/sources/${source.id}`);
  if (source.kind !== "push") void attempt(() => poll(source));
}

function SourceForm({ close }: { close: () => void }): VNode {
  const [values, watch] = useValues();
  const { kind = "list" } = values;
  return (
    <Form id={draft} verb={kind === "push" ? "Add" : "Add and poll"} submit={add} watch={watch} cancel={close} done={close}>
      <div class="columns">
        <Field name="name" label="Name" required />
        <Field name="kind" label="Kind" choices={kinds} />
      </div>
      <SettingFields kind={kind} />
      {kind !== "push" && (
        <>
          <CredentialFields scheme={values.scheme} />
          <Trial values={values} />
        </>
      )}
    </Form>
  );
}

/** It calls the feed, so only when asked. The answer goes once a setting that it rests on changes. */
function Trial({ values }: { values: Values }): VNode {
  const { name, interval_minutes, expire_after_days, reliability, ...fetching } = values;
  const settings = JSON.stringify(fetching);
  const [asked, ask] = useState<{ settings: string }>();
  const shown = asked?.settings === settings;
  const reading = useOnce(shown ? asked : null, () => preview<Preview>(`${sources}/preview`, bodyOf(fetching)));
  return (
    <>
      <div class="row">
        <button type="button" disabled={!values.url} onClick={() => ask({ settings })}>
          Preview
        </button>
        <small>Fetches the feed once, and keeps nothing.</small>
      </div>
      {shown && <Previewed from={reading} field="kind" choices={kinds} />}
    </>
  );
}
