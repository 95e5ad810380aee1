// The one form. What is typed into a Field, Checks or useField is kept until it is sent or discarded.
//
//   To create or start:  <Ask label="New" submit={(values) => write("POST", path, values)}>
//   To change:           <Ask label="Edit" edit={{ path, etag }}> <Field name="title" label="Title" value={saved.title} />
//   To approve:          const seen = useSeen(etag);  …  write("POST", path, undefined, ifMatch(seen.etag))
import type { ComponentChildren, VNode } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { changed, ifMatch, messageOf, write } from "../core/api";
import { labelled, percent } from "../core/format";
import { attempt, tell } from "../core/notices";
import { uploaded } from "../core/transport";
import { DraftScope, hasDraft, useDraft, type Draft, type Values } from "./drafts";

/** A button whose failure is told in words, and which cannot be pressed twice at once. */
export function Action(props: { run: () => Promise<unknown>; class?: string; title?: string; children: ComponentChildren }): VNode {
  const [busy, setBusy] = useState(false);
  const press = async (): Promise<void> => {
    if (busy) return;
    setBusy(true);
    await attempt(props.run);
    setBusy(false);
  };
  return (
    <button type="button" class={props.class} title={props.title} aria-busy={busy} onClick={press}>
      {props.children}
    </button>
  );
}

/** Takes a form's fields: the last value of each, and the whole for those that have several. */
type Submit = (values: Record<string, string>, form: FormData) => Promise<unknown>;

/** A change to something that exists. The fields' values and the etag must come from the same read. */
export interface Edit {
  path: string;
  etag: string | undefined;
  /** PATCH unless given. */
  method?: string;
  /** Turns the fields into the API's. Only the properties that the typing has altered are sent. */
  body?: (values: Values) => Record<string, unknown>;
  /** Called once the change is saved, and is on the screen. */
  saved?: () => void;
}

/** A form has either submit or edit. */
interface Sending {
  submit?: Submit;
  edit?: Edit;
  /** Names the draft, where the page, the table's row and the title or verb do not tell two forms apart. */
  id?: string;
}

interface FormProps extends Sending {
  verb: string;
  class?: string;
  danger?: boolean;
  /** Keep what was typed after it has been sent. */
  keep?: boolean;
  /** It cannot be sent yet, since what it would do is not on the screen. */
  held?: boolean;
  /** Is told the fields' values as they change, where the rest of the form depends on them. See useValues. */
  watch?: (values: Values) => void;
  cancel?: () => void;
  done?: () => void;
  children?: ComponentChildren;
}

function useDraftID(props: Sending, title: string): string {
  const scope = useContext(DraftScope);
  return props.id ?? `${props.edit?.path ?? location.pathname} ${scope} ${title}`;
}

async function sendChanges(edit: Edit, draft: Draft): Promise<void> {
  if (draft.changes().some(({ clashes }) => clashes)) throw new Error("Nothing was saved. Choose between your text and theirs first");
  const { body = (values): Record<string, unknown> => values } = edit;
  const { saved, typed } = draft.values();
  const before = body(saved);
  const altered = Object.entries(body(typed)).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]));
  if (altered.length === 0) return;
  await write(edit.method ?? "PATCH", edit.path, Object.fromEntries(altered), ifMatch(edit.etag));
  await changed();
  edit.saved?.();
}

function watchFields(form: HTMLFormElement, watch: (values: Values) => void): () => void {
  const report = (): void => watch(Object.fromEntries(new FormData(form)) as Values);
  for (const name of ["input", "change", "restore"]) form.addEventListener(name, report, { capture: true });
  // A field can come and go with the value of another.
  const observer = new MutationObserver(report);
  observer.observe(form, { subtree: true, childList: true });
  report();
  return () => observer.disconnect();
}

/** A hook: a form's values, and the watch to give it. They are the same object until one changes. */
export function useValues(initial: Values = {}): [Values, (values: Values) => void] {
  const [values, setValues] = useState(initial);
  return [values, (next) => setValues((last) => (JSON.stringify(last) === JSON.stringify(next) ? last : next))];
}

function labelsOf(form: HTMLFormElement): Values {
  return Object.fromEntries(
    [...form.querySelectorAll<HTMLInputElement>("[data-label]")].map(({ name, dataset }) => [name, dataset.label!]),
  );
}

function TheirChanges({ draft }: { draft: Draft }): VNode {
  return (
    <>
      {draft.changes().map(({ name, label, theirs, clashes }) => (
        <div key={name} class={`theirs ${clashes ? "warn" : "info"}`} role={clashes ? "alert" : "status"}>
          <span>Someone else changed “{label}” to:</span>
          <p class="prose" tabIndex={0}>
            {theirs || "(nothing)"}
          </p>
          {clashes && (
            <div class="row">
              <button type="button" onClick={() => draft.settle(name, "mine")}>
                Keep mine
              </button>
              <button type="button" onClick={() => draft.settle(name, "theirs")}>
                Take theirs
              </button>
            </div>
          )}
        </div>
      ))}
    </>
  );
}

export function Form(props: FormProps): VNode {
  const [state, setState] = useState({ busy: false, error: "" });
  const ref = useRef<HTMLFormElement>(null);
  const draft = useDraft(useDraftID(props, props.verb), ref);
  useLayoutEffect(() => props.watch && watchFields(ref.current!, props.watch), []);
  const submit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    event.stopPropagation();
    if (state.busy || props.held) return;
    const element = event.currentTarget as HTMLFormElement;
    const form = new FormData(element);
    setState({ busy: true, error: "" });
    try {
      await (props.edit ? sendChanges(props.edit, draft) : props.submit?.(Object.fromEntries(form) as Values, form));
      if (!props.keep && !props.edit) element.reset();
      if (!props.keep || props.edit) draft.discard();
      setState({ busy: false, error: "" });
      props.done?.();
    } catch (error) {
      setState({ busy: false, error: messageOf(error, labelsOf(element)) });
    }
  };
  const record = (event: Event): void => draft.record((event.target as HTMLInputElement).name);
  return (
    <form ref={ref} class={`form ${props.class ?? ""}`} onSubmit={submit} onInputCapture={record} onChangeCapture={record}>
      {props.children}
      {props.edit && !state.busy && (draft.dirty || props.cancel) && <TheirChanges draft={draft} />}
      {state.error && (
        <p class="problem" role="alert">
          {state.error.replace(/\.$/, "")}.
        </p>
      )}
      <div class="row end">
        {draft.restored && draft.dirty && (
          <span class="about kept">
            What you typed earlier was kept.{" "}
            <button type="button" class="link" onClick={() => draft.discard()}>
              Discard it
            </button>
          </span>
        )}
        {props.cancel && (
          <button type="button" onClick={props.cancel}>
            Cancel
          </button>
        )}
        <button type="submit" class={props.danger ? "danger" : "primary"} aria-busy={state.busy} disabled={props.held}>
          {props.verb}
        </button>
      </div>
    </form>
  );
}

export interface Seen<V> {
  etag: V;
  stale: boolean;
  accept: () => void;
}

/**
 * A hook for whoever approves something: the version that they opened, which a refresh does not move.
 * While it is stale, say so, and offer a button that calls accept.
 */
export function useSeen<V>(current: V): Seen<V> {
  const [accepted, setAccepted] = useState(0);
  const seen = useRef({ accepted, current });
  if (seen.current.accepted !== accepted) seen.current = { accepted, current };
  return { etag: seen.current.current, stale: seen.current.current !== current, accept: () => setAccepted((n) => n + 1) };
}

export function Modal(props: { title: string; close: () => void; children: ComponentChildren }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => opener?.focus();
  }, []);
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.close}>
      <h2>{props.title}</h2>
      {props.children}
    </dialog>
  );
}

interface Opening {
  label: string;
  title?: string;
  class?: string;
}

/** A button that opens a dialog. If that holds a form, draft is the form's id. */
export function Dialog(props: Opening & { draft?: string; children: (close: () => void) => ComponentChildren }): VNode {
  const [open, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  const unsent = !open && !!props.draft && hasDraft(props.draft);
  return (
    <>
      <button
        type="button"
        class={`${props.class ?? ""} ${unsent ? "unsent" : ""}`}
        aria-haspopup="dialog"
        title={unsent ? "What you typed here was kept" : undefined}
        onClick={() => setOpen(true)}
      >
        {props.label}
      </button>
      {open && (
        <Modal title={props.title ?? props.label} close={close}>
          {props.children(close)}
        </Modal>
      )}
    </>
  );
}

/** A button that asks for a form before it acts. */
export function Ask(props: Sending & Opening & { verb?: string; danger?: boolean; children: ComponentChildren }): VNode {
  const id = useDraftID(props, props.title ?? props.label);
  return (
    <Dialog label={props.label} title={props.title} class={props.class} draft={id}>
      {(close) => (
        <Form id={id} verb={props.verb ?? props.label} danger={props.danger} cancel={close} done={close} submit={props.submit} edit={props.edit}>
          {props.children}
        </Form>
      )}
    </Dialog>
  );
}

interface FieldProps {
  name: string;
  label: string;
  value?: string | number | null;
  hint?: string;
  required?: boolean;
  /** With rows it is a text area, and with choices a list: of values, or of labels by value. */
  rows?: number;
  choices?: string[] | Map<string, string>;
  type?: "password" | "number" | "datetime-local";
  code?: boolean;
  autocomplete?: "off" | "new-password";
}

export function Field(props: FieldProps): VNode {
  const { name, required, choices } = props;
  const value = props.value?.toString() ?? "";
  const named = { name, "data-label": props.label };
  const shared = { ...named, required, defaultValue: value, class: props.code ? "code" : undefined, spellcheck: !props.code };
  return (
    <label class="field">
      <span>{props.label}</span>
      {choices ? (
        <select {...named}>
          {labelled(choices).map(([choice, label]) => (
            <option key={choice} value={choice} ref={(option) => void (option && (option.defaultSelected = choice === value))}>
              {label}
            </option>
          ))}
        </select>
      ) : props.rows ? (
        <textarea rows={props.rows} {...shared} />
      ) : (
        <input {...{ type: (props.type ?? "text") as "text" }} autocomplete={props.autocomplete} {...shared} />
      )}
      {props.hint && <small>{props.hint}</small>}
    </label>
  );
}

export function Checks(props: { name: string; label: string; choices: Map<string, string>; chosen?: string[] }): VNode {
  return (
    <fieldset class="checks">
      <legend>{props.label}</legend>
      {[...props.choices].map(([value, label]) => (
        <label key={value}>
          <input
            type="checkbox"
            name={props.name}
            data-label={props.label}
            value={value}
            defaultChecked={!!props.chosen?.includes(value)}
          />{" "}
          {label}
        </label>
      ))}
    </fieldset>
  );
}

/**
 * A hook that makes a field of any widget, such as an editor: its text, a setter, and a hidden element to render within the form.
 * The text also changes when a draft is restored, or when the saved value does. A set, made by setOf, merges with another's changes.
 */
export function useField(name: string, label: string, saved: string, isSet = false): [string, (text: string) => void, VNode] {
  const [text, setText] = useState(saved);
  const ref = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const element = ref.current!;
    const follow = (): void => setText(element.value);
    element.addEventListener("restore", follow);
    return () => element.removeEventListener("restore", follow);
  }, []);
  const type = (typed: string): void => {
    setText(typed);
    ref.current!.value = typed;
    ref.current!.dispatchEvent(new Event("input", { bubbles: true }));
  };
  return [text, type, <textarea ref={ref} hidden name={name} data-label={label} data-set={isSet ? "" : undefined} defaultValue={saved} />];
}

/** Takes files that are dropped anywhere on its page or chosen with it, one after another. An error names its file. */
export function Drop(props: { take: (file: File) => Promise<unknown>; children: ComponentChildren }): VNode {
  const [over, setOver] = useState(false);
  const [taking, setTaking] = useState("");
  const share = uploaded.use();
  const takeAll = async (files: FileList | null | undefined): Promise<void> => {
    const all = [...(files ?? [])];
    for (const [i, file] of all.entries()) {
      setTaking(all.length > 1 ? `${file.name} (${i + 1} of ${all.length})` : file.name);
      await props.take(file).catch((error: unknown) => {
        const message = messageOf(error);
        tell(message.includes(file.name) ? message : `${file.name}: ${message}`, "bad");
      });
    }
    setTaking("");
  };
  useLayoutEffect(() => {
    const drag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      setOver(event.type === "dragover");
      if (event.type === "drop") void takeAll(event.dataTransfer.files);
    };
    const events = ["dragover", "dragleave", "drop"] as const;
    for (const name of events) addEventListener(name, drag);
    return () => events.forEach((name) => removeEventListener(name, drag));
  });
  const choose = (input: HTMLInputElement): void => {
    void takeAll(input.files);
    input.value = "";
  };
  return (
    <label class={`drop ${over ? "over" : ""}`}>
      <input type="file" multiple onChange={(event) => choose(event.currentTarget)} />
      {taking && share !== undefined ? (
        <span>
          Uploading {taking} <progress value={share} aria-label="Upload" /> {percent(share)}
        </span>
      ) : (
        <span>
          {props.children}, or <u>choose files</u>
        </span>
      )}
    </label>
  );
}
