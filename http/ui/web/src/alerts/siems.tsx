import type { VNode } from "preact";
import { may, write } from "../core/api";
import type { Values } from "../parts/drafts";
import { Ask, Dialog, Field, Form, useValues } from "../parts/forms";
import { Empty } from "../parts/layout";
import { PagedTable } from "../parts/table";
import { CredentialFields, credentialOf } from "../sources/fields";
import { Area } from "./area";

const siems = "/api/siems";
const draft = "add a SIEM";

interface SIEM {
  id: string;
  name: string;
  url: string;
  index: string;
  time_field: string;
  has_credential: boolean;
}

function add(values: Values): Promise<unknown> {
  const { name, url, index, time_field } = values;
  return write("POST", siems, { name, url, index, time_field: time_field || undefined, credential: credentialOf(values) ?? undefined });
}

function AddForm({ close }: { close: () => void }): VNode {
  const [values, watch] = useValues();
  return (
    <Form id={draft} verb="Add" submit={add} watch={watch} cancel={close} done={close}>
      <Field name="name" label="Name" required />
      <Field name="url" label="URL" hint="The cluster's, such as https://search.example:9200" code required />
      <div class="columns">
        <Field name="index" label="Index" hint="A name or a pattern, such as logs-*" code required />
        <Field name="time_field" label="Time field" value="@timestamp" code />
      </div>
      <CredentialFields scheme={values.scheme} />
    </Form>
  );
}

export function SIEMs(): VNode {
  const actions = may("intel.manage") && (
    <Dialog class="primary" label="Add a SIEM" draft={draft}>
      {(close) => <AddForm close={close} />}
    </Dialog>
  );
  return (
    <Area section="SIEMs" actions={actions}>
      <PagedTable<SIEM>
        path={siems}
        columns={{
          SIEM: ({ name }) => name,
          URL: ({ url }) => <code>{url}</code>,
          Index: ({ index }) => <code>{index}</code>,
          "Time field": ({ time_field }) => <code>{time_field}</code>,
          Credential: ({ has_credential }) => (has_credential ? "set" : "none"),
          "": ({ id, name }) =>
            may("intel.manage") && (
              <Ask label="Remove" title={`Remove ${name}?`} danger submit={() => write("DELETE", `${siems}/${id}`)}>
                <p>Sweeps no longer ask it. Nothing in the cluster changes.</p>
              </Ask>
            ),
        }}
        empty={<Empty title="No SIEMs">Without one, a sweep searches only the logs that Custody has kept.</Empty>}
      />
    </Area>
  );
}
