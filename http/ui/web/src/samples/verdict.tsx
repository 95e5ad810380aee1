// What a sample's page leads with: the worst that was found in it or in anything that it held.
import type { ComponentChildren, VNode } from "preact";
import { may } from "../core/api";
import { Sliced } from "../intel/paging";
import { defang } from "../intel/value";
import { ObjectLink } from "../investigations/object";
import { Badge, Card, toneOf } from "../parts/layout";
import { quoted, SampleLink } from "./quoted";
import type { Analysis, Level, Reason } from "./types";

/** The worst comes first. No level says "clean", since no analysis can show that. */
export const levels: Record<Level, string> = {
  malicious: "Malicious",
  suspicious: "Suspicious",
  incomplete: "Incomplete",
  nothing_found: "Nothing found",
};

export function VerdictBadge({ of: { verdict, erased } }: { of: Analysis }): VNode {
  return verdict ? <Badge of={verdict.level} /> : <span class="about">{erased ? "no verdict" : "no verdict yet"}</span>;
}

/** A reason names its file, unless that is the one whose verdict it is. */
function Why({ reason, own }: { reason: Reason; own: boolean }): VNode {
  const { analysis_id, message, indicator_id } = reason;
  // A known indicator's message names bare domains too, and nothing else with a dot inside.
  const text = quoted(indicator_id ? message.replace(/\S*[^\s.]/g, defang) : message);
  return (
    <p>
      {!own && (
        <>
          <SampleLink id={analysis_id} />:{" "}
        </>
      )}
      {text} {indicator_id && <ObjectLink id={indicator_id} label={<>See the indicator</>} />}
    </p>
  );
}

export function Verdict({ of, actions }: { of: Analysis; actions?: ComponentChildren }): VNode {
  if (!of.verdict && of.erased) {
    return (
      <Card class="verdict" title="No verdict" actions={actions}>
        <p>It was erased before it had one.</p>
      </Card>
    );
  }
  if (!of.verdict) {
    return (
      <Card class="verdict info" title="No verdict yet" actions={actions}>
        <p>{of.status === "completed" ? "A file that it held is still being analysed." : `It is ${of.status}.`}</p>
      </Card>
    );
  }
  const { level, reasons } = of.verdict;
  const skipped = Object.keys(of.stages).filter((name) => of.stages[name]?.status === "skipped");
  const isLocked = reasons.some(({ code, message }) => code === "not_opened" && /encrypted|password/i.test(message));
  return (
    <Card class={`verdict ${toneOf(level)}`} title={`Verdict: ${levels[level]}`} actions={actions}>
      {reasons.length > 0 && (
        <Sliced rows={reasons} size={10}>
          {(rows) => (
            <ul>
              {rows.map((reason, i) => (
                <li key={i}>
                  <Why reason={reason} own={reason.analysis_id === of.id} />
                </li>
              ))}
            </ul>
          )}
        </Sliced>
      )}
      {level === "nothing_found" && <p>No stage that ran found evidence of malice. That does not show that it is harmless.</p>}
      {isLocked && !of.erased && may("sample.submit") && <p class="about">If you learn the password, give it under “Analyse again”.</p>}
      {skipped.length > 0 && <p class="about">Not run: {skipped.join(", ")}.</p>}
    </Card>
  );
}
