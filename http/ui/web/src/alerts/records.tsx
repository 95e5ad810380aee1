// Log records, as an alert, a sweep or a hunt gives them.
import { Fragment, type VNode } from "preact";
import { Time } from "../parts/layout";

/** What to mark in a record: the value as it is, and for a URL its host, since a log may hold that apart from the path. */
function patternOf(value: string): RegExp {
  const host = /^[a-z]+:\/\/([^/?]+)/i.exec(value)?.[1];
  const literals = [value, host ?? value].map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`(?<![\\w-])(${literals.join("|")})(?![\\w-]|\\.\\w)`, "i");
}

/** Each record is shown as it was sent: parsing it would round its large numbers, and one that was cut does not parse. */
export function Records({ of, value }: { of: string[]; value?: string | null }): VNode {
  return (
    <ol class="records">
      {of.map((record, i) => (
        <li key={i}>
          <pre tabIndex={0}>
            {(value ? record.split(patternOf(value)) : [record]).map((text, n) => (
              <Fragment key={n}>{n % 2 ? <mark>{text}</mark> : text}</Fragment>
            ))}
          </pre>
        </li>
      ))}
    </ol>
  );
}

export function Span({ from, to }: { from: string | null; to: string | null }): VNode {
  if (from === to) return <Time at={from} />;
  return (
    <>
      <Time at={from} /> to <Time at={to} />
    </>
  );
}
