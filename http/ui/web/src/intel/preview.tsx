// What a file, a text or a feed would bring.
import type { VNode } from "preact";
import type { Reading } from "../core/api";
import { count, number, words } from "../core/format";
import { labelOf } from "../investigations/object";
import type { StixObject } from "../investigations/types";
import { Badge, LoadedOnce } from "../parts/layout";
import { Table } from "../parts/table";
import { changesIn, type Outcome } from "../sources/health";
import { defang } from "./value";

export interface Entry {
  index: number;
  id: string | null;
  outcome: string;
  unchanged?: boolean;
  warnings: { message: string }[];
}

export interface Preview {
  received: number;
  rejected: number;
  unchanged: number;
  changes?: Outcome;
  /** A feed has more events or pages than were fetched. */
  more?: boolean;
  objects: (Entry & { object?: StixObject })[];
}

export function warningsOf(entry: Entry): string {
  return entry.warnings.map(({ message }) => message).join("; ");
}

/** The server advises programs, as in "send it with format=csv". This names the form's field and its choice instead. */
function inFormsWords(advice: string, field: string, choices: Map<string, string>): string {
  const choice = (name: string): string | undefined => choices.get(name) && `the ${field} “${choices.get(name)}”`;
  return advice
    .replace(/send it with (?=format=)/, "choose ")
    .replace(/\b(?:format|kind)=(\w+)/g, (whole, name: string) => choice(name) ?? whole)
    .replace("without a format", `with ${choice("") ?? choice("stix")}`)
    .replace(/with column=/, "in “Column”");
}

/** Field is what the form calls the way that a body is read, and choices are its labels. */
export function Previewed(props: { from: Reading<Preview>; field: string; choices: Map<string, string> }): VNode {
  return (
    <div class="form previewed">
      <LoadedOnce from={props.from} worded={(advice) => inFormsWords(advice, props.field, props.choices)}>
        {(preview) => <Entries of={preview} />}
      </LoadedOnce>
    </div>
  );
}

function summaryOf({ received, rejected, unchanged, changes, more }: Preview): string {
  const held = unchanged > 0 ? `, of which ${number(unchanged)} ${unchanged === 1 ? "is" : "are"} here already` : "";
  const objects = `${more ? "The start of the feed" : "It"} would bring ${count(received - rejected, "object")}${held}.`;
  const brought = changes ? `What would change: ${changesIn(changes)}.` : objects;
  return rejected > 0 ? `${brought} ${number(rejected)} would be rejected.` : brought;
}

function nameOf(object: StixObject): string {
  const label = labelOf({ description: Object.values(object.hashes ?? {})[0], ...object });
  return /\s/.test(label) ? label : defang(label);
}

/** Those with a warning come first, since they are what the reader must decide about. */
function Entries({ of }: { of: Preview }): VNode {
  const rows = [...of.objects].sort((a, b) => Math.sign(b.warnings.length) - Math.sign(a.warnings.length));
  return (
    <>
      <p role="status">
        <strong>{summaryOf(of)}</strong> {rows.length < of.received && rows.length > 0 && `These are the first ${rows.length}.`}
      </p>
      <Table
        rows={rows}
        columns={{
          Entry: ({ object, ...entry }) => (
            <>
              {entry.outcome === "rejected" && <Badge of="rejected" />} <code>{object ? nameOf(object) : entry.id}</code>
              <small>{warningsOf(entry)}</small>
            </>
          ),
          Type: ({ object }) => object && words(object.type),
        }}
      />
    </>
  );
}
