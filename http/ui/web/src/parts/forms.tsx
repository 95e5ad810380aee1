import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../core/api";
import { words } from "../core/format";
import { attempt } from "../core/notices";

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

interface FormProps {
  submit: Submit;
  verb: string;
  class?: string;
  danger?: boolean;
  /** Keep what was typed after it has been sent. */
  keep?: boolean;
  cancel?: () => void;
  children?: ComponentChildren;
}

export function Form(props: FormProps): VNode {
  const [state, setState] = useState({ busy: false, error: "" });
  const submit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    if (state.busy) return;
    const element = event.currentTarget as HTMLFormElement;
    const form = new FormData(element);
    setState({ busy: true, error: "" });
    try {
      await props.submit(Object.fromEntries(form) as Record<string, string>, form);
      if (!props.keep) element.reset();
      setState({ busy: false, error: "" });
    } catch (error) {
      setState({ busy: false, error: messageOf(error) });
    }
  };
  return (
    <form class={`form ${props.class ?? ""}`} onSubmit={submit}>
      {props.children}
      {state.error && (
        <p class="problem" role="alert">
          {state.error.replace(/\.$/, "")}.
        </p>
      )}
      <div class="row end">
        {props.cancel && (
          <button type="button" onClick={props.cancel}>
            Cancel
          </button>
        )}
        <button type="submit" class={props.danger ? "danger" : "primary"} aria-busy={state.busy}>
          {props.verb}
        </button>
      </div>
    </form>
  );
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

/** A button that asks for a form before it acts. */
export function Ask(props: {
  label: string;
  title?: string;
  verb?: string;
  class?: string;
  danger?: boolean;
  submit: Submit;
  children: ComponentChildren;
}): VNode {
  const [open, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    <>
      <button type="button" class={props.class} onClick={() => setOpen(true)}>
        {props.label}
      </button>
      {open && (
        <Modal title={props.title ?? props.label} close={close}>
          <Form
            verb={props.verb ?? props.label}
            danger={props.danger}
            cancel={close}
            submit={(values, form) => props.submit(values, form).then(close)}
          >
            {props.children}
          </Form>
        </Modal>
      )}
    </>
  );
}

interface FieldProps {
  name: string;
  label: string;
  value?: string | number;
  hint?: string;
  required?: boolean;
  /** With rows it is a text area, and with choices a list: of values, or of labels by value. */
  rows?: number;
  choices?: string[] | Map<string, string>;
  type?: "password" | "number" | "datetime-local";
  code?: boolean;
}

export function Field(props: FieldProps): VNode {
  const { name, required, choices } = props;
  const value = props.value?.toString();
  const shared = { name, required, defaultValue: value, class: props.code ? "code" : undefined, spellcheck: !props.code };
  return (
    <label class="field">
      <span>{props.label}</span>
      {choices ? (
        <select name={name}>
          {[...(Array.isArray(choices) ? new Map(choices.map((choice) => [choice, words(choice)])) : choices)].map(([choice, label]) => (
            <option key={choice} value={choice} ref={(option) => void (option && (option.defaultSelected = choice === value))}>
              {label}
            </option>
          ))}
        </select>
      ) : props.rows ? (
        <textarea rows={props.rows} {...shared} />
      ) : (
        <input {...{ type: (props.type ?? "text") as "text" }} {...shared} />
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
          <input type="checkbox" name={props.name} value={value} defaultChecked={props.chosen?.includes(value)} /> {label}
        </label>
      ))}
    </fieldset>
  );
}

/** Takes files that are dropped on it or chosen with it, one after another. */
export function Drop(props: { take: (file: File) => Promise<unknown>; children: ComponentChildren }): VNode {
  const [over, setOver] = useState(false);
  const takeAll = async (files: FileList | null | undefined): Promise<void> => {
    for (const file of [...(files ?? [])]) await attempt(() => props.take(file));
  };
  const drag = (event: DragEvent): void => {
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") void takeAll(event.dataTransfer?.files);
  };
  const choose = (input: HTMLInputElement): void => {
    void takeAll(input.files);
    input.value = "";
  };
  return (
    <label class={`drop ${over ? "over" : ""}`} onDragOver={drag} onDragLeave={drag} onDrop={drag}>
      <input type="file" multiple onChange={(event) => choose(event.currentTarget)} />
      <span>
        {props.children}, or <u>choose files</u>
      </span>
    </label>
  );
}
