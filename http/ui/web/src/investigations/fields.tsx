// The fields that an investigation and its tasks share between their forms, lists and headings.
import type { VNode } from "preact";
import { useNames } from "../core/api";
import { list, when } from "../core/format";
import { severities } from "../core/severity";
import { members, type Values } from "../parts/drafts";
import { Checks, Field } from "../parts/forms";
import { resolutions, statuses, visibilities, type Summary } from "./types";

function optional(none: string, choices: string[]): Map<string, string> {
  return new Map([["", none], ...choices.map((choice) => [choice, choice.replace("_", " ")] as const)]);
}

/** A hook: the users to choose from. Those who are chosen already stay on offer, listed or not. */
function useColleagues(chosen: (string | null | undefined)[]): Map<string, string> {
  const names = useNames();
  for (const id of chosen) if (id && !names.has(id)) names.set(id, "(unlisted user)");
  return names;
}

export function AssigneeField({ value, hint }: { value?: string | null; hint?: string }): VNode {
  const choices = new Map([["", "Nobody"], ...useColleagues([value])]);
  return <Field name="assignee_id" label="Assignee" value={value} choices={choices} hint={hint} />;
}

export function DueField({ value }: { value?: string | null }): VNode {
  return <Field name="due_at" label="Due (UTC)" type="datetime-local" value={value && new Date(value).toISOString().slice(0, 16)} />;
}

/** The API's fields for the form's. Only those that the form has are given, and an empty choice is null. */
export function bodyOf(values: Values): Record<string, unknown> {
  const orNull = (text: string): unknown => text || null;
  const readers: Record<string, (text: string) => unknown> = {
    assignee_id: orNull,
    severity: orNull,
    resolution: orNull,
    due_at: (text) => (text ? `${text}:00Z` : null),
    tags: list,
    members,
  };
  return Object.fromEntries(Object.entries(values).map(([name, text]) => [name, readers[name] ? readers[name](text) : text]));
}

/** Without a record, the fields of a new investigation. With access, also those that say who may read it. */
export function CaseFields({ of, access }: { of?: Summary; access: boolean }): VNode {
  const colleagues = useColleagues([of?.owner_id, ...(of?.members ?? [])]);
  const others = new Map([...colleagues].filter(([id]) => id !== of?.owner_id || of.members.includes(id)));
  return (
    <>
      <Field name="title" label="Title" value={of?.title} required />
      <Field name="description" label="Description" value={of?.description} rows={3} />
      {of && (
        <div class="columns">
          <Field name="status" label="Status" value={of.status} choices={statuses} />
          <Field name="resolution" label="Resolution" value={of.resolution} choices={optional("None yet", resolutions)} />
        </div>
      )}
      <div class="columns">
        <Field name="severity" label="Severity" value={of?.severity} choices={optional("Not rated", severities)} />
        <DueField value={of?.due_at} />
      </div>
      <Field name="tags" label="Tags, with commas between" value={of?.tags.join(", ")} />
      {access && (
        <div class="columns">
          <AssigneeField value={of?.assignee_id} />
          <Field name="visibility" label="Readable by" value={of?.visibility} choices={visibilities} />
          {of && <Field name="owner_id" label="Owner" value={of.owner_id} choices={colleagues} />}
        </div>
      )}
      {access && of && others.size > 0 && <Checks name="members" label="Members" choices={others} chosen={of.members} />}
    </>
  );
}

/** A deadline, which stands out once it has passed with the work still open. */
export function Due({ at, open }: { at: string | null; open: boolean }): VNode | null {
  if (!at) return null;
  const late = open && Date.parse(at) < Date.now();
  return (
    <time dateTime={at} title="UTC" class={late ? "badge bad" : undefined}>
      {late && "overdue: "}
      {when(at).slice(0, 16)}
    </time>
  );
}
