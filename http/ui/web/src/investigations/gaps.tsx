import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { may, useRead, write } from "../core/api";
import { attempt, runJob } from "../core/notices";
import { Link, setParams, useParam, withParams } from "../core/router";
import { Action } from "../parts/forms";
import { Badge, Card, Empty, Loaded } from "../parts/layout";
import type { Case } from "./types";

interface Gap {
  rule_id: string;
  gap_type: string;
  severity: string;
  description: string;
  suggested_action: string;
  affected_nodes: string[];
}

interface Detection {
  result: { gaps: Gap[] } | null;
}

export function Gaps({ record, path }: Case): VNode {
  const found = useParam("job");
  const reading = useRead<Detection>(found ? `/api/jobs/${encodeURIComponent(found)}` : null);
  const detect = async (): Promise<void> => {
    const [, started] = await runJob<unknown, { job_id: string }>("Looking for gaps", () => write("POST", `${path}/gap-detection`));
    setParams({ job: started.job_id }, true);
  };
  // A job is its starter's alone, so whoever follows a link to one gets a detection of their own.
  const foreign = [403, 404].includes(reading.error?.status ?? 0) && may("investigation.read.own");
  useEffect(() => void (foreign && attempt(detect)), [foreign]);
  return (
    <div class="stack narrow">
      {!found && (
        <Empty title="What does the evidence lack?">
          Gap detection checks each hypothesis and the evidence as a whole. It changes nothing.
        </Empty>
      )}
      {may("investigation.read.own") && (
        <div>
          <Action class="primary" run={detect}>
            Find gaps
          </Action>
        </div>
      )}
      {found && (
        <Loaded<Detection> from={foreign ? {} : reading}>
          {({ result }) =>
            result?.gaps.length === 0 ? (
              <Empty title="No gaps were found" />
            ) : (
              result?.gaps.map((gap, i) => (
                <Card key={i}>
                  <div class="row about">
                    <Badge of={gap.severity} /> {gap.gap_type} · {gap.rule_id}
                  </div>
                  <p>{gap.description}</p>
                  <p class="about">
                    {gap.suggested_action}{" "}
                    {gap.affected_nodes[0] && (
                      <Link to={withParams(`/investigations/${record.id}`, { node: gap.affected_nodes[0] })}>Show in the graph</Link>
                    )}
                  </p>
                </Card>
              ))
            )
          }
        </Loaded>
      )}
    </div>
  );
}
