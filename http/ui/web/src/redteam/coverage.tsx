import type { VNode } from "preact";
import { dated, download, may, useRead, write } from "../core/api";
import { words } from "../core/format";
import { go, Link, setParams, useParam } from "../core/router";
import { Action } from "../parts/forms";
import { Badge, Card, Facts, Loaded, Time } from "../parts/layout";
import { GateWarning } from "./start";
import { v1, type Detection, type Technique } from "./types";

interface Standing {
  technique_id: string;
  state: "open" | "closed" | "regressed";
  status: string;
  run_id: string;
  detected_by: Detection[];
  decided_at: string;
}

/** A rule's match proves the rule, and an alert the whole pipeline, so the two never share a colour. */
const verdicts = {
  open: "Undetected",
  regressed: "Regressed",
  rule: "Rule matched",
  alert: "Alert confirmed",
  blocked: "Blocked",
  untested: "Not tested",
};

function verdictOf(standing: Standing | undefined): keyof typeof verdicts {
  if (standing?.state !== "closed") return standing?.state ?? "untested";
  if (standing.status === "blocked") return "blocked";
  return standing.detected_by.some(({ kind }) => kind === "alert") ? "alert" : "rule";
}

export function DetectedBy({ of }: { of: Detection[] }): VNode {
  return (
    <>
      {of.map(({ kind, id, name }) => (
        <div key={kind + id + name}>
          <Badge of={kind} /> {kind === "rule" ? <Link to={`/rules/${id}`}>{name}</Link> : `${name}: ${id}`}
        </div>
      ))}
    </>
  );
}

export function Coverage(): VNode {
  const { data: catalogue = [] } = useRead<Technique[]>(`${v1}/intel/techniques`, { present: true });
  const selected = useParam("technique");
  const chosen = catalogue.find((t) => t.technique_id === selected);
  return (
    <Loaded from={useRead<Standing[]>(`${v1}/gaps`, { again: () => 5000 })}>
      {(standings) => {
        const standingOf = (t: Technique): Standing | undefined => standings.find((s) => s.technique_id === t.technique_id);
        return (
          <div class="stack">
            <div class="row key">
              {Object.entries(verdicts).map(([verdict, label]) => (
                <span key={verdict} class={`cell ${verdict}`}>
                  {label}: {catalogue.filter((t) => verdictOf(standingOf(t)) === verdict).length}
                </span>
              ))}
              <Action class="push" run={() => download(dated(`${v1}/navigator`), "custody-layer.json")}>
                ATT&CK Navigator layer
              </Action>
            </div>
            {chosen ? (
              <Detail technique={chosen} standing={standingOf(chosen)} />
            ) : (
              <p class="about">Choose a technique to see what it does on the host, or to probe it.</p>
            )}
            <div class="matrix">
              {[...new Set(catalogue.map((t) => t.tactic))].map((tactic) => {
                const techniques = catalogue.filter((t) => t.tactic === tactic);
                return (
                  <section key={tactic} class={techniques.length > 6 ? "wide" : ""}>
                    <h2>{words(tactic)}</h2>
                    {techniques.map((t) => (
                      <button
                        key={t.technique_id}
                        class={`cell ${verdictOf(standingOf(t))}`}
                        aria-pressed={t === chosen}
                        onClick={() => setParams({ technique: t.technique_id }, true)}
                      >
                        <code>{t.technique_id}</code> <span>{t.name}</span> <small>{verdicts[verdictOf(standingOf(t))]}</small>
                      </button>
                    ))}
                  </section>
                );
              })}
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}

function Detail({ technique, standing }: { technique: Technique; standing: Standing | undefined }): VNode {
  const probe = async (): Promise<void> => {
    go(
      `/redteam/runs/${(await write<{ task_id: string }>("POST", `${v1}/intel/probe-request`, { technique_id: technique.technique_id })).task_id}`,
    );
  };
  return (
    <Card
      title={
        <>
          {technique.technique_id} {technique.name} {technique.phase === 2 && <Badge of="gated" />}
        </>
      }
      actions={
        may("redteam.run") && (
          <Action class="primary" run={probe}>
            Probe
          </Action>
        )
      }
    >
      {may("redteam.run") && <GateWarning techniques={[technique.technique_id]} />}
      <Facts
        of={{
          "on the host": technique.description,
          "decided by": standing && (
            <Link to={`/redteam/runs/${standing.run_id}`}>
              The run of <Time at={standing.decided_at} />
            </Link>
          ),
          "detected by": standing?.detected_by[0] && <DetectedBy of={standing.detected_by} />,
        }}
      />
    </Card>
  );
}
