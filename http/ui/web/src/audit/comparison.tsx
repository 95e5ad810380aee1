import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { get, Refusal, useNames } from "../core/api";
import { count, when } from "../core/format";
import { Link, withParams } from "../core/router";
import { Badge, Card } from "../parts/layout";
import { flatten, type Answer } from "./fields";
import type { HistoryEvent } from "./history";
import { foreign, isForeign, notYet, pageOf, routeOf, whyAbsent, type Thing } from "./nouns";

/** A thing at one moment: what it was, or why it cannot be shown. */
interface Side {
  moment: number;
  answer?: Answer;
  absence?: string;
  missing?: boolean;
}

export interface Compared {
  thing: Thing;
  before: Side;
  after: Side;
}

async function readSide(thing: Thing, event: HistoryEvent, moment: number): Promise<Side> {
  // The viewer's own workspace may hold an object of the same id, which is not the one that changed.
  if (isForeign(event) && !thing.noun.spansTenants) return { moment, absence: foreign };
  try {
    const answer = await get<Answer>(withParams(routeOf(thing), { as_of: moment }));
    return { moment, answer: thing.noun.fields?.(answer as never) ?? answer };
  } catch (error) {
    if (!(error instanceof Refusal) || error.passing) throw error;
    if (error.status === 404) return { moment, missing: true, absence: await whyAbsent(thing, moment) };
    return { moment, absence: `${error.status === 403 ? "It is not yours to read" : "It cannot be read"}. ${error.message}.` };
  }
}

export async function compare(thing: Thing, event: HistoryEvent, moments: { before: number; after: number }): Promise<Compared> {
  const [before, after] = await Promise.all([readSide(thing, event, moments.before), readSide(thing, event, moments.after)]);
  return { thing, before: before.missing && after.answer ? { ...before, absence: notYet } : before, after };
}

/** These say which thing it is and how it stands, so they come first, and are shown even when they did not change. */
const telling = /^((scenario |user)?name|title|type|value|pattern|status|gate .*|kill switch)$/i;

export function Comparison({ thing, before, after }: Compared): VNode {
  const [whole, setWhole] = useState(false);
  const users = useNames();
  const [was, is] = [flatten(before.answer ?? {}, users), flatten(after.answer ?? {}, users)];
  const rows = [...new Set([...is.keys(), ...was.keys()])]
    .map((label) => ({ label, was: was.get(label) ?? "", is: is.get(label) ?? "" }))
    .filter((row) => row.was || row.is);
  const leading = rows.filter(({ label }) => telling.test(label));
  const shown = [...leading, ...rows.filter((row) => !telling.test(row.label) && (whole || row.was !== row.is))];
  const both = before.answer && after.answer;
  const changes = rows.filter((row) => row.was !== row.is).length;
  const title = `The ${thing.noun.name}`;
  if (rows.length === 0 && before.absence && before.absence === after.absence) return <Card title={title}>{before.absence}</Card>;
  return (
    <Card title={title} actions={both && <span class="about">{changes ? `${count(changes, "field")} changed` : "No field changed"}</span>}>
      <table class="comparison">
        <thead>
          <tr>
            <td />
            <Heading name="Before" side={before} thing={thing} />
            <Heading name="After" side={after} thing={thing} />
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr key={row.label}>
              <th scope="row">
                <span>{row.label}</span> {both && row.was !== row.is && <Badge of="changed" />}
              </th>
              <Value text={row.was} other={both ? row.is : row.was} mark="del" />
              <Value text={row.is} other={both ? row.was : row.is} mark="ins" />
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length < rows.length && (
        <button class="link" onClick={() => setWhole(true)}>
          Show {count(rows.length - shown.length, "unchanged field")}
        </button>
      )}
    </Card>
  );
}

function Heading({ name, side, thing }: { name: string; side: Side; thing: Thing }): VNode {
  return (
    <th scope="col">
      <strong>{name}</strong>
      {side.absence ?? <Link to={withParams(pageOf(thing), { as_of: side.moment })}>Open it as it was {name.toLowerCase()}</Link>}
    </th>
  );
}

function readable(text: string): string {
  return /^\d{4}-\d\d-\d\dT[\d:.]+(Z|\+00:00)$/.test(text) && !isNaN(Date.parse(text)) ? when(text) : text;
}

/** Marks the lines that the other side lacks. Times that differ by less than a second are shown whole. */
function Value({ text, other, mark: Mark }: { text: string; other: string; mark: "del" | "ins" }): VNode {
  const kept = new Set(other.split("\n"));
  const exact = text !== other && readable(text) === readable(other);
  const lines = text ? text.split("\n") : [];
  return (
    <td>
      {lines.map((line, i) => {
        const shown = exact ? line : readable(line);
        return <div key={i}>{kept.has(line) ? shown : <Mark>{shown}</Mark>}</div>;
      })}
    </td>
  );
}
