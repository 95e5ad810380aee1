// What an analyst does to one alert or to many, by a button or by its key.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { caller, changed, ifMatch, may, useNames, write } from "../core/api";
import { count } from "../core/format";
import { attempt, tell } from "../core/notices";
import { go } from "../core/router";
import { InvestigationField } from "../investigations/list";
import type { Values } from "../parts/drafts";
import { Checks, Field, Form, Modal } from "../parts/forms";
import { useKeys } from "../parts/keys";
import { alerts, titleOf, type Alert } from "./types";

export const mayTriage = (): boolean => may("investigation.create");

const resolutions = ["true_positive", "false_positive", "benign"];

function nameOf(targets: Alert[]): string {
  return targets.length === 1 ? titleOf(targets[0]!) : count(targets.length, "alert");
}

/** Returns once the change is on the screen, so that the next key meets the rows as they now are. */
async function change(targets: Alert[], edit: object, done: string): Promise<void> {
  const [only] = targets;
  if (only && targets.length === 1) await write("PATCH", `${alerts}/${only.id}`, edit, ifMatch(only.etag));
  else await write("PATCH", alerts, { ...edit, ids: targets.map(({ id }) => id) });
  await changed();
  tell(`${done}: ${nameOf(targets)}`, "good", "triage");
}

interface Verb {
  label: string;
  key: string;
  /** The alerts that it can be done to. It passes over the others. */
  among: (targets: Alert[]) => Alert[];
  run: (targets: Alert[], values: Values) => Promise<void>;
  /** What it asks first. */
  fields?: (targets: Alert[]) => VNode;
}

const open = (targets: Alert[]): Alert[] => targets.filter(({ status }) => status !== "closed");

const verbs: Verb[] = [
  {
    label: "Acknowledge",
    key: "a",
    among: (targets) => targets.filter(({ status }) => status === "new"),
    run: (targets) => change(targets, { status: "acknowledged" }, "Acknowledged"),
  },
  {
    label: "Take",
    key: "t",
    among: (targets) => open(targets).filter(({ assignee_id }) => assignee_id !== caller.value?.user_id),
    run: (targets) => change(targets, { assignee_id: caller.value?.user_id }, "Assigned to you"),
  },
  {
    label: "Assign",
    key: "s",
    among: open,
    run: (targets, { assignee_id, note }) =>
      change(targets, { assignee_id: assignee_id || null, note }, assignee_id ? "Assigned" : "Assigned to nobody"),
    fields: () => <AssignFields />,
  },
  {
    label: "Investigate",
    key: "i",
    among: (targets) => (targets.length === 1 ? targets.filter(({ kind }) => kind !== "overflow") : []),
    run: async ([alert], values) => {
      const { investigation_id } = await write<{ investigation_id: string }>("POST", `${alerts}/${alert!.id}/investigate`, values);
      go(`/investigations/${investigation_id}/evidence`);
    },
    fields: () => (
      <>
        <p>It files the indicator or the rule's hit, a sighting and the records, marked TLP:AMBER or stricter.</p>
        <InvestigationField label="File into" none="A new investigation" />
      </>
    ),
  },
  {
    label: "Close",
    key: "c",
    among: open,
    run: (targets, { resolution, note, allow }) => change(targets, { status: "closed", resolution, note, allow: !!allow }, "Closed"),
    fields: (targets) => <CloseFields values={targets.filter(({ value }) => value).length} />,
  },
  {
    label: "Reopen",
    key: "r",
    among: (targets) => targets.filter(({ status }) => status === "closed"),
    run: (targets) => change(targets, { status: "new" }, "Reopened"),
  },
];

function AssignFields(): VNode {
  return (
    <>
      <Field name="assignee_id" label="Assignee" choices={new Map([["", "Nobody"], ...useNames()])} />
      <Field name="note" label="Note (optional)" />
    </>
  );
}

function CloseFields({ values }: { values: number }): VNode {
  const allow = new Map([["yes", `Allow ${values === 1 ? "the value" : count(values, "value")}, to raise no alert and be in no blocklist`]]);
  return (
    <>
      <Field name="resolution" label="Resolution" choices={resolutions} hint="A later match opens a new alert." />
      <Field name="note" label="Note (optional)" />
      {values > 0 && may("intel.manage") && <Checks name="allow" label="Allowlist" choices={allow} />}
    </>
  );
}

interface TriageProps {
  /** What a verb is done to. */
  targets: Alert[];
  /** All that are on the screen, as they now are. A dialog keeps to those that it was opened for, while they are among these. */
  shown: Alert[];
  done?: () => void;
}

export function Triage({ targets, shown, done }: TriageProps): VNode {
  const [asking, setAsking] = useState<{ verb: Verb; ids: string[] }>();
  const [changing, setChanging] = useState<string[]>([]);
  const isBusy = targets.some(({ id }) => changing.includes(id));
  const start = async (verb: Verb): Promise<void> => {
    const fitting = verb.among(targets);
    const ids = fitting.map(({ id }) => id);
    if (ids.length === 0) return;
    if (verb.fields) return setAsking({ verb, ids });
    if (isBusy) return;
    setChanging((earlier) => [...earlier, ...ids]);
    await attempt(() => verb.run(fitting, {}).then(done));
    setChanging((all) => all.filter((id) => !ids.includes(id)));
  };
  const press = (verb: Verb) => (event: KeyboardEvent) => {
    // The key would otherwise be typed into the dialog that it opens.
    event.preventDefault();
    if (!event.repeat) void start(verb);
  };
  // A browser tells late that Esc has closed a dialog, and by then the next one may be open.
  const close = (): void => setAsking((now) => (now === asking ? undefined : now));
  useKeys(Object.fromEntries(verbs.map((verb) => [verb.key, press(verb)])));
  return (
    <>
      {verbs.map((verb) => {
        const applies = verb.among(targets).length > 0;
        // A button that is really disabled would drop the focus once it has done its work.
        return (
          shown.some((alert) => verb.among([alert]).length > 0) && (
            <button
              key={verb.key}
              type="button"
              aria-keyshortcuts={verb.key}
              aria-disabled={!applies}
              aria-busy={isBusy}
              aria-haspopup={verb.fields && applies ? "dialog" : undefined}
              onClick={() => start(verb)}
            >
              {verb.label} <kbd aria-hidden="true">{verb.key}</kbd>
            </button>
          )
        );
      })}
      {asking && <Question key={asking.verb.key} {...asking} shown={shown} done={done} close={close} />}
    </>
  );
}

function Question(props: { verb: Verb; ids: string[]; shown: Alert[]; done?: () => void; close: () => void }): VNode {
  const { verb, ids, shown, done, close } = props;
  const current = verb.among(shown.filter(({ id }) => ids.includes(id)));
  // What is being sent leaves the list before the dialog closes.
  const [sent, setSent] = useState<Alert[]>();
  const targets = sent ?? current;
  const draft = `${verb.label} ${ids[0]} ${ids.length}`;
  const submit = async (values: Values): Promise<void> => {
    setSent(targets);
    await verb.run(targets, values).catch((error: unknown) => {
      setSent(undefined);
      throw error;
    });
  };
  const finish = (): void => {
    close();
    done?.();
  };
  return (
    <Modal title={`${verb.label}: ${nameOf(targets)}`} close={close}>
      <Form id={draft} verb={verb.label} held={targets.length === 0} submit={submit} cancel={close} done={finish}>
        {targets.length < ids.length && (
          <p class="caution warn" role="alert">
            {count(ids.length - targets.length, "alert")} changed or left the page meanwhile, and will be left alone.
          </p>
        )}
        {verb.fields?.(targets)}
      </Form>
    </Modal>
  );
}
