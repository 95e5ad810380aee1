// Marks for what no longer counts.
import { Fragment, type VNode } from "preact";
import { Link } from "../core/router";
import { Badge } from "../parts/layout";
import { SourceLink } from "../sources/health";

export interface Standing {
  retracted: boolean;
  withdrawn: boolean;
  expired: boolean;
  expires_at: string | null;
  sources: { id: string; name: string }[];
}

const meanings = {
  retracted: "Every import that brought it is retracted, so it is in no list, blocklist or new report.",
  withdrawn: "Every list that had it has dropped it. It counts again if it returns.",
  expired: "Its sources have not listed it for too long. It counts again if one does.",
};

function markOf(standing: Partial<Standing>): keyof typeof meanings | undefined {
  return (["retracted", "withdrawn", "expired"] as const).find((mark) => standing[mark]);
}

export function Mark({ of }: { of: Partial<Standing> }): VNode | null {
  const mark = markOf(of);
  return mark ? <Badge of={mark} /> : null;
}

export function MarkExplained({ of }: { of: Standing }): VNode | null {
  const mark = markOf(of);
  if (!mark) return null;
  return (
    <p class={`caution ${of.retracted ? "bad" : "warn"}`}>
      {meanings[mark]} {of.retracted && <Link to="/retractions">See the retractions</Link>}
    </p>
  );
}

export function Carriers({ of }: { of: Standing }): VNode {
  return (
    <>
      {of.sources.map(({ id, name }, i) => (
        <Fragment key={id}>
          {i > 0 && ", "}
          <SourceLink id={id} name={name} />
        </Fragment>
      ))}
    </>
  );
}

/** For a hypothesis or a report. */
export function RetractedEvidence({ in: work }: { in: { retracted_evidence: boolean } }): VNode | null {
  return work.retracted_evidence ? <Badge of="retracted" label="retracted evidence" /> : null;
}
