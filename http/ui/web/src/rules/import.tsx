import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { may, messageOf, write } from "../core/api";
import { count, number } from "../core/format";
import { runJob } from "../core/notices";
import { withParams } from "../core/router";
import { Sliced } from "../intel/paging";
import { Dialog, Drop } from "../parts/forms";
import { Table } from "../parts/table";

interface Imported {
  created: number;
  updated: number;
  unchanged: number;
  failed: number;
  promoted: number;
  problems: { path: string; line?: number; message: string }[];
}

export function ImportRules(): VNode {
  return <Dialog label="Import rules">{(close) => <Importer close={close} />}</Dialog>;
}

function Importer({ close }: { close: () => void }): VNode {
  const [promote, setPromote] = useState(false);
  const [outcomes, setOutcomes] = useState<Outcome[]>([]);
  const [working, setWorking] = useState("");
  // The dialog covers the notices, so it tells of its own work.
  const take = async (file: File): Promise<void> => {
    setWorking(file.name);
    const path = withParams("/api/rules/import", { promote: promote ? "true" : "" });
    const outcome = await runJob<Imported>(`Importing ${file.name}`, () => write("POST", path, file)).then(
      ([result]) => ({ result }),
      (error: unknown) => ({ error: messageOf(error) }),
    );
    setOutcomes((earlier) => [...earlier, { name: file.name, ...outcome }]);
    setWorking("");
  };
  return (
    <div class="stack">
      <p>A rule is known by its Sigma id, or else by its path, so importing a set again saves only what has changed.</p>
      {may("rule.publish") && (
        <label>
          <input type="checkbox" checked={promote} onChange={(event) => setPromote(event.currentTarget.checked)} /> Promote them at once, except
          those that are disabled
        </label>
      )}
      <Drop take={take}>Drop a zip or a tar.gz of Sigma or YARA files here</Drop>
      {outcomes.map((outcome, i) => (
        <Report key={i} {...outcome} />
      ))}
      <div class="row end">
        <span class="about" role="status">
          {working && `Importing ${working}…`}
        </span>
        <button onClick={close}>Done</button>
      </div>
    </div>
  );
}

interface Outcome {
  name: string;
  result?: Imported;
  error?: string;
}

function Report({ name, result, error }: Outcome): VNode {
  if (!result) {
    return (
      <p class="problem" role="alert">
        {name}: {error}.
      </p>
    );
  }
  const counts = (["created", "updated", "unchanged", "failed", "promoted"] as const).map((fate) => `${number(result[fate])} ${fate}`);
  return (
    <>
      <p class={`caution ${result.failed > 0 ? "warn" : "good"}`} role="status">
        {name}: {counts.join(", ")}.{result.problems.length < result.failed && ` The first ${count(result.problems.length, "problem")} follow.`}
      </p>
      {result.problems.length > 0 && (
        <Sliced rows={result.problems} size={5}>
          {(rows) => (
            <Table
              rows={rows}
              columns={{
                File: ({ path }) => <code>{path}</code>,
                Line: ({ line }) => line,
                Problem: ({ message }) => message,
              }}
            />
          )}
        </Sliced>
      )}
    </>
  );
}
