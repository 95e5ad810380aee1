// What has been typed into a form and not sent. A field's default is what the server has, and changes as the page refreshes.
// A draft holds each field that differs from it, with the value that the typing began from, so that the two can be merged.
import { createContext, type RefObject } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { caller } from "../core/api";

/** Tells apart the forms that a list repeats in every row. */
export const DraftScope = createContext("");

/** A field's text by its name. A set, such as a group of checkboxes, has one member a line. */
export type Values = Record<string, string>;

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

interface Slot {
  label: string;
  saved: string;
  shown: string;
  isSet: boolean;
  show: (value: string) => void;
  /** A value as the screen words it. */
  worded: (value: string) => string;
}

export function members(set: string | undefined): string[] {
  return (set ?? "").split("\n").filter(Boolean);
}

export function setOf(items: string[]): string {
  return [...new Set(items)].sort().join("\n");
}

function checksSlot(label: string, boxes: HTMLInputElement[]): Slot {
  const valuesOf = (chosen: HTMLInputElement[]): string => setOf(chosen.map((box) => box.value));
  const within = (set: string): HTMLInputElement[] => boxes.filter((box) => members(set).includes(box.value));
  return {
    label,
    isSet: true,
    saved: valuesOf(boxes.filter((box) => box.defaultChecked)),
    shown: valuesOf(boxes.filter((box) => box.checked)),
    show: (set) => boxes.forEach((box) => (box.checked = members(set).includes(box.value))),
    worded: (set) =>
      within(set)
        .map((box) => box.parentElement?.textContent?.trim())
        .join(", "),
  };
}

function fieldSlot(label: string, control: Control): Slot {
  const options = "options" in control ? [...control.options] : [];
  const saved = "options" in control ? (options.find((option) => option.defaultSelected) ?? options[0])?.value : control.defaultValue;
  const isSet = "set" in control.dataset;
  return {
    label,
    isSet,
    saved: (saved ?? "").replace(/\r\n?/g, "\n"),
    shown: control.value,
    show: (value) => {
      control.value = value;
      control.dispatchEvent(new Event("restore"));
    },
    worded: (value) => (isSet ? `the ${members(value).length} that they chose, merged above with yours` : (options.find((option) => option.value === value)?.text ?? value)),
  };
}

/** The fields of Field, Checks and useField. A password is never kept. */
function slotsOf(form: HTMLFormElement): Map<string, Slot> {
  const controls = [...form.querySelectorAll<Control>("[data-label]:not([type=password])")].filter((control) => control.form === form);
  const slots = new Map<string, Slot>();
  for (const control of controls) {
    if (slots.has(control.name)) continue;
    const group = controls.filter(({ name }) => name === control.name) as HTMLInputElement[];
    const label = control.dataset.label ?? "";
    slots.set(control.name, control.type === "checkbox" ? checksSlot(label, group) : fieldSlot(label, control));
  }
  return slots;
}

function mergeSets(base: string, mine: string, theirs: string): string {
  const removed = members(base).filter((item) => !members(mine).includes(item));
  const added = members(mine).filter((item) => !members(base).includes(item));
  return setOf([...members(theirs), ...added].filter((item) => !removed.includes(item)));
}

/** A field that somebody else has changed while the form was open. It clashes if it was changed here too. */
export interface Change {
  name: string;
  label: string;
  theirs: string;
  clashes: boolean;
}

const slotFor = (id: string): string => `draft ${caller.value?.user_id} ${id}`;

export function hasDraft(id: string): boolean {
  return sessionStorage.getItem(slotFor(id)) !== null;
}

export class Draft {
  private readonly slot: string;
  private typed: Record<string, { base: string; text: string }>;
  private slots = new Map<string, Slot>();
  private opened: Values = {};
  /** Whether the form began with text from an earlier visit. */
  restored: boolean;

  constructor(
    id: string,
    private readonly form: RefObject<HTMLFormElement | null>,
    private readonly render: (state: string) => void,
  ) {
    this.slot = slotFor(id);
    this.typed = JSON.parse(sessionStorage.getItem(this.slot) ?? "{}");
    this.restored = this.dirty;
  }

  get dirty(): boolean {
    return Object.keys(this.typed).length > 0;
  }

  /** What the server has, and the same with the typing laid over it. */
  values(): { saved: Values; typed: Values } {
    const valuesBy = (pick: (name: string, slot: Slot) => string): Values =>
      Object.fromEntries([...this.slots].map(([name, slot]) => [name, pick(name, slot)]));
    return { saved: valuesBy((_, slot) => slot.saved), typed: valuesBy((name, slot) => this.typed[name]?.text ?? slot.saved) };
  }

  changes(): Change[] {
    return [...this.slots].flatMap(([name, slot]) => {
      const clashes = (this.typed[name]?.base ?? slot.saved) !== slot.saved;
      return clashes || this.opened[name] !== slot.saved ? [{ name, label: slot.label, theirs: slot.worded(slot.saved), clashes }] : [];
    });
  }

  /** Takes note of typing in a field. */
  record(name: string): void {
    const slot = this.form.current && slotsOf(this.form.current).get(name);
    if (!slot) return;
    this.typed[name] = { base: this.typed[name]?.base ?? slot.saved, text: slot.shown };
    this.merge();
  }

  /** Ends a clash, for what was typed here or for what the other person saved. */
  settle(name: string, winner: "mine" | "theirs"): void {
    const base = this.slots.get(name)?.saved ?? "";
    this.typed[name] = { base, text: winner === "mine" ? (this.typed[name]?.text ?? base) : base };
    this.opened[name] = base;
    this.merge();
  }

  discard(): void {
    this.typed = {};
    this.opened = {};
    this.restored = false;
    this.merge();
  }

  /** Shows in each field what was typed, or else what the server has. */
  merge(): void {
    const before = this.slots;
    if (this.form.current) this.slots = slotsOf(this.form.current);
    for (const [name, slot] of this.slots) {
      this.opened[name] ??= slot.saved;
      const mine = this.typed[name];
      if (mine && slot.isSet) Object.assign(mine, { base: slot.saved, text: mergeSets(mine.base, mine.text, slot.saved) });
      if (mine?.text === slot.saved) delete this.typed[name];
      const wanted = mine?.text ?? slot.saved;
      if (slot.shown !== wanted || before.get(name)?.saved !== slot.saved) slot.show(wanted);
    }
    this.store();
    this.render(JSON.stringify([this.dirty, this.restored, this.changes()]));
  }

  private store(): void {
    try {
      if (this.dirty) sessionStorage.setItem(this.slot, JSON.stringify(this.typed));
      else sessionStorage.removeItem(this.slot);
    } catch {
      sessionStorage.removeItem(this.slot); // the text is more than the browser stores, and an older one must not come back for it
    }
  }
}

export function useDraft(id: string, form: RefObject<HTMLFormElement | null>): Draft {
  const [, render] = useState("");
  const draft = useMemo(() => new Draft(id, form, render), [id]);
  useLayoutEffect(() => {
    // Defaults are attributes and text, and a field may render without its form.
    const observer = new MutationObserver(() => draft.merge());
    observer.observe(form.current!, {
      subtree: true,
      childList: true,
      characterData: true,
      attributeFilter: ["value", "checked", "selected"],
    });
    draft.merge();
    return () => observer.disconnect();
  }, [draft]);
  return draft;
}
