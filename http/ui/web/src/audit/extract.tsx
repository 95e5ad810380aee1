// An extract is the events that concern one thing, each with its proof, for somebody who may not see the rest.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { download, may, Refusal, runsInstallation, save, send } from "../core/api";
import { count } from "../core/format";
import { withParams } from "../core/router";
import { markings } from "../intel/disclosure";
import { Action, Dialog, Field, Form } from "../parts/forms";
import { Card, Empty } from "../parts/layout";

/** The id of an investigation, object, alert or run, or else a value. */
type About = { subject: string } | { value: string };

interface Taken {
  file: string;
  tlp: string;
  events: number;
  aboveTLP: number;
  otherTenants: number;
  secrets: number;
}

/**
 * The name goes into a command, so it holds nobody's text. It has the time because a browser renames a second file of one name,
 * and the command would then verify the first.
 */
function fileName(): string {
  return `custody-extract-${new Date().toISOString().replace(/[-:]/g, "").replace(".", "-")}.zip`;
}

async function take(about: About, tlp: string): Promise<Taken> {
  const response = await send("GET", withParams("/api/audit/export", { ...about, tlp }));
  const content = await response.blob().catch(() => {
    throw new Refusal(0, "the extract did not arrive whole, so nothing was saved");
  });
  const file = fileName();
  save(content, file);
  const counted = (name: string): number => Number(response.headers.get(`X-${name}-Count`));
  return { file, tlp, events: counted("Event"), aboveTLP: counted("Withheld"), otherTenants: counted("Other-Tenant"), secrets: counted("Secret") };
}

function Ceiling(): VNode {
  const hint = "Higher events are left out and counted. An event is taken whole, so it may name other values and people.";
  return <Field name="tlp" label="Highest TLP to include" value="amber" choices={markings} hint={hint} />;
}

function Purpose(): VNode {
  return (
    <p>
      An extract shows an outsider what you knew of one thing, and when. It holds your tenant's events that concern it, each with a proof,
      and no stored file. It proves that these events happened, not that no others did.
    </p>
  );
}

function Saved({ of: { file, tlp, events, aboveTLP, otherTenants, secrets } }: { of: Taken }): VNode {
  return (
    <div class="form" role="status">
      <p>
        <strong>The extract is saved, with {count(events, "event")}.</strong> {aboveTLP + otherTenants + secrets === 0 && "None was left out."}
      </p>
      {aboveTLP > 0 && (
        <p class="caution warn">
          It leaves out {count(aboveTLP, "event")} above TLP:{tlp.toUpperCase()}.
        </p>
      )}
      {otherTenants > 0 && <p class="caution warn">It leaves out {count(otherTenants, "event")} in which another tenant is named.</p>}
      {secrets > 0 && <p class="caution warn">It leaves out {count(secrets, "event")} that may hold a secret.</p>}
      <p>Read it before you pass it on. In the folder where it was saved, this checks it and prints its story, with no server:</p>
      <pre>{`custody audit verify ${file}`}</pre>
      <p>
        That trusts the key inside the file. Whoever receives it should add <code>--key key.txt</code>, with a key that reached them another
        way. {runsInstallation() || "An auditor of the tenant “default” can save it."}
      </p>
      {runsInstallation() && (
        <div class="row">
          <Action run={() => download("/api/audit/key", "key.txt")}>Save the key</Action>
        </div>
      )}
    </div>
  );
}

/** The button that had the focus goes with its form. */
function takeFocus(button: HTMLButtonElement | null): void {
  button?.focus();
}

function ExtractDialog({ about, close }: { about: About; close: () => void }): VNode {
  const [taken, setTaken] = useState<Taken>();
  if (!taken) {
    return (
      <Form verb="Save the extract" submit={async ({ tlp }) => setTaken(await take(about, tlp!))} cancel={close}>
        <Purpose />
        <Ceiling />
      </Form>
    );
  }
  return (
    <>
      <Saved of={taken} />
      <div class="row end">
        <button type="button" class="primary" ref={takeFocus} onClick={close}>
          Done
        </button>
      </div>
    </>
  );
}

/** The button on a thing's own page. An extract runs up to now, so the past does not offer one. */
export function Extract(about: About): VNode | null {
  if (!may("audit.read")) return null;
  return (
    <Dialog label="Extract" title="Take an extract">
      {(close) => <ExtractDialog about={about} close={close} />}
    </Dialog>
  );
}

/** An id, by itself or in the address of one of these pages. Anything else, such as a URL with an id in it, is a value. */
function aboutOf(typed: string): About {
  const text = typed.trim();
  const id = "((?:[a-z0-9-]+--)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})";
  const subject = new RegExp(text.startsWith(`${location.origin}/ui/`) ? `[/=]${id}` : `^${id}$`, "i").exec(text)?.[1];
  return subject ? { subject: subject.toLowerCase() } : { value: text };
}

export function Extracts(): VNode {
  const [taken, setTaken] = useState<Taken>();
  if (!may("audit.read")) return <Empty title="No extract can be taken here">It runs up to the present, and is signed by the live server.</Empty>;
  const submit = async ({ value = "", tlp }: Record<string, string>): Promise<void> => {
    setTaken(undefined);
    if (!value.trim()) throw new Error("Give a value or an id");
    setTaken(await take(aboutOf(value), tlp!));
  };
  return (
    <div class="grid sheet">
      <Card title="Take an extract">
        <Form verb="Save the extract" submit={submit} keep>
          <Purpose />
          <Field
            name="value"
            label="Value, or id"
            hint="Such as a domain or a hash; or the id of an investigation, object, alert or run, even a deleted one."
            required
            code
          />
          <Ceiling />
        </Form>
      </Card>
      {taken && (
        <Card title="Verify it">
          <Saved of={taken} />
        </Card>
      )}
    </div>
  );
}
