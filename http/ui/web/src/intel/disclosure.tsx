// What is said before anything leaves.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { dated, Refusal, save, send, useAnswer } from "../core/api";
import { count, labelled } from "../core/format";
import { withParams } from "../core/router";
import { Dialog, Field, Form } from "../parts/forms";
import { Loaded } from "../parts/layout";

export const markings = ["clear", "green", "amber", "amber+strict", "red"];

/** The choices of a marking that may be left out. */
export const optionalMarkings = new Map([["", "None"], ...labelled(markings)]);

export function Unmarked({ n }: { n: number }): VNode {
  if (n === 0) return <p>It includes no unmarked object.</p>;
  return (
    <p class="caution warn">
      It includes {count(n, "unmarked object")}. Nobody has said how far {n === 1 ? "that" : "those"} may be shared.
    </p>
  );
}

export function Warnings({ of }: { of: string[] }): VNode | null {
  if (of.length === 0) return null;
  return (
    <div class="caution bad excerpt">
      <strong>It holds what its TLP does not allow.</strong>
      <ul>
        {of.map((warning) => (
          <li key={warning}>{warning}</li>
        ))}
      </ul>
    </div>
  );
}

interface Bundle {
  content: Blob;
  withheld: number;
  unmarked: number;
}

async function fetchBundle(path: string): Promise<Bundle> {
  const response = await send("GET", path);
  const counted = (name: string): number => Number(response.headers.get(`X-${name}-Count`));
  const content = await response.blob().catch(() => {
    throw new Refusal(0, "the bundle did not arrive whole");
  });
  return { content, withheld: counted("Withheld"), unmarked: counted("Unmarked") };
}

/** The numbers come with the bundle itself, so they are true of the very file that is saved. */
function ExportForm(props: { path: string; name: string; close: () => void }): VNode {
  const [tlp, setTLP] = useState("amber");
  const reading = useAnswer(dated(withParams(props.path, { tlp })), fetchBundle);
  const submit = async (): Promise<void> => {
    if (!reading.data) throw new Error("The bundle has not arrived, so nothing was saved");
    save(reading.data.content, props.name);
    props.close();
  };
  return (
    <Form verb="Save" submit={submit} cancel={props.close} keep>
      <div onChange={(event) => setTLP((event.target as HTMLSelectElement).value)}>
        <Field name="tlp" label="Highest TLP to include" value={tlp} choices={markings} />
      </div>
      <div class="form" role="status">
        <Loaded from={reading}>
          {({ withheld, unmarked }) => (
            <>
              <p>{withheld === 0 ? "No object is withheld." : `It withholds ${count(withheld, "object")}.`}</p>
              <Unmarked n={unmarked} />
            </>
          )}
        </Loaded>
      </div>
    </Form>
  );
}

export function Export(props: { path: string; name: string }): VNode {
  return <Dialog label="Export STIX">{(close) => <ExportForm {...props} close={close} />}</Dialog>;
}
