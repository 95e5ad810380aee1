// What a sample's page leads with: the worst that was found in it or in anything that it held.
import type { VNode } from "preact";
import { dated, get, send, useAnswer } from "../core/api";
import { size } from "../core/format";
import { Link, withParams } from "../core/router";
import type { Finding } from "../intel/value";
import { Badge, Card, Loaded } from "../parts/layout";
import { unfinished, type Analysis } from "./list";

/** The worst comes first. No level says "clean", since no analysis can show that. */
const levels = {
  malicious: { title: "Malicious", tone: "bad" },
  suspicious: { title: "Suspicious", tone: "warn" },
  pending: { title: "No verdict yet", tone: "info" },
  incomplete: { title: "Incomplete", tone: "warn" },
  nothing_found: { title: "Nothing found", tone: "" },
};
type Level = keyof typeof levels;

interface Reason {
  level: Level;
  text: string;
}

interface Branch {
  analysis: Analysis;
  reasons: Reason[];
  members: Branch[];
}

/** How an archive's notes begin. Whatever follows says what was left out. */
const unpacked = /^Members unpacked: \d+\./;

/** The types of program and archive, whose structure is read. */
const opened = /^application\/(zip|x-(elf|object|sharedlib|mach-binary)|.*executable)$/;

function reasonsOf(a: Analysis): Reason[] {
  const engines = `${a.vt_detection_count} of ${a.vt_total_engines} engines flag it`;
  const failed = Object.entries(a.stages).filter(([, stage]) => stage.status === "failed");
  const unread = ["signatures", "static"].filter((name) => a.stages[name]?.status === "skipped");
  const leftOut = (a.intake_notes ?? "").replace(unpacked, "").trim();
  const checks: [holds: unknown, Level, string][] = [
    [a.vt_verdict === "malicious", "malicious", engines],
    [a.intake_decision === "prioritized" && a.vt_verdict !== "malicious", "malicious", "an alarming signature matched"],
    [a.vt_verdict === "suspicious", "suspicious", engines],
    [unfinished(a), "pending", `it is ${a.status}`],
    [a.status === "failed", "incomplete", "the analysis failed"],
    [a.status === "quarantined" && !a.completed_at, "incomplete", "it was quarantined before the analysis ended"],
    [failed.length, "incomplete", failed.map(([name, stage]) => `the ${name} stage failed: ${stage.reason}`).join("; ")],
    [unread.length, "incomplete", unread.map((name) => `the ${name} stage did not run`).join("; ")],
    [leftOut, "incomplete", leftOut],
    [!opened.test(a.sample_mime_type), "incomplete", `Custody does not look inside ${a.sample_mime_type}`],
  ];
  return checks.filter(([holds]) => holds).map(([, level, text]) => ({ level, text }));
}

/** Results do not change, so each is read once however often a large archive is asked about. */
const judged = new Map<string, boolean>();

/** A sandbox's score and a deep signature's alarm are only in the results. */
async function resultsSayMalicious(a: Analysis): Promise<boolean> {
  if (a.status !== "completed") return false;
  if (!judged.has(a.id)) {
    const { objects } = await get<{ objects: { type: string; result?: string }[] }>(dated(`/analyses/${a.id}/bundle`));
    judged.set(a.id, objects.some(({ type, result }) => type === "malware-analysis" && result === "malicious"));
  }
  return judged.get(a.id)!;
}

async function membersOf(parent: Analysis): Promise<Analysis[]> {
  const limit = 200;
  const members: Analysis[] = [];
  for (let offset = 0; members.length === offset; offset += limit) {
    const page = await get<{ items: Analysis[] }>(dated(withParams("/analyses", { parent_id: parent.id, offset, limit })));
    members.push(...page.items);
  }
  return members.sort((a, b) => a.sample_name.localeCompare(b.sample_name));
}

async function grow(analysis: Analysis): Promise<Branch> {
  const reasons = reasonsOf(analysis);
  if (!isMalicious(reasons) && (await resultsSayMalicious(analysis))) {
    reasons.push({ level: "malicious", text: "a deep signature or the sandbox judged it so" });
  }
  const mayHold = !analysis.parent_id || unpacked.test(analysis.intake_notes ?? "");
  const members: Branch[] = [];
  // One at a time, so that a large archive does not crowd out the server's other callers.
  for (const member of mayHold ? await membersOf(analysis) : []) members.push(await grow(member));
  return { analysis, reasons, members };
}

function isMalicious(reasons: Reason[]): boolean {
  return reasons.some(({ level }) => level === "malicious");
}

async function readTree(path: string): Promise<Branch> {
  const tree = await grow(await get<Analysis>(path));
  // A malicious sample has a live indicator of its own making, which would be no further reason.
  const undecided = branches(tree).filter(({ reasons }) => !isMalicious(reasons));
  if (undecided.length === 0) return tree;
  const values = [...new Set(undecided.map(({ analysis }) => analysis.sample_hash_sha256))];
  const { items }: { items: Finding[] } = await (await send("POST", dated("/api/lookup"), { values })).json();
  const live = new Set(items.filter((item) => item.live).map((item) => item.input));
  for (const { analysis, reasons } of undecided) {
    if (live.has(analysis.sample_hash_sha256)) reasons.push({ level: "malicious", text: "a live indicator names its hash" });
  }
  return tree;
}

function branches(tree: Branch): Branch[] {
  return [tree, ...tree.members.flatMap(branches)];
}

function levelOf(tree: Branch): Level {
  const found = branches(tree).flatMap(({ reasons }) => reasons.map(({ level }) => level));
  return (Object.keys(levels) as Level[]).find((level) => found.includes(level)) ?? "nothing_found";
}

export function Verdict({ of }: { of: Analysis }): VNode {
  const again = (tree: Branch): number | false => branches(tree).some(({ analysis }) => unfinished(analysis)) && 1000;
  return (
    <Loaded from={useAnswer(dated(`/analyses/${of.id}`), readTree, again)}>
      {(tree) => (
        <div class="grid">
          <Reasons tree={tree} />
          {tree.members.length > 0 && (
            <Card title="What it held">
              <Members of={tree} />
            </Card>
          )}
        </div>
      )}
    </Loaded>
  );
}

const mostReasons = 10;

function Reasons({ tree }: { tree: Branch }): VNode {
  const level = levelOf(tree);
  const order = Object.keys(levels);
  const reasons = branches(tree)
    .flatMap(({ analysis, reasons }) => reasons.map((reason) => ({ ...reason, name: analysis.sample_name || "(no name)" })))
    .sort((a, b) => order.indexOf(a.level) - order.indexOf(b.level));
  const skipped = Object.entries(tree.analysis.stages).filter(([, stage]) => stage.status === "skipped");
  return (
    <Card class={`verdict ${levels[level].tone}`} title={`Verdict: ${levels[level].title}`}>
      {reasons.length > 0 && (
        <ul>
          {reasons.slice(0, mostReasons).map(({ name, text }, i) => (
            <li key={i}>
              {name}: {text}
            </li>
          ))}
          {reasons.length > mostReasons && <li>and {reasons.length - mostReasons} more</li>}
        </ul>
      )}
      {level === "nothing_found" && <p>No stage that ran found evidence of malice. That does not show that it is harmless.</p>}
      {skipped.length > 0 && <p class="about">Not run: {skipped.map(([name]) => name).join(", ")}.</p>}
    </Card>
  );
}

function Members({ of }: { of: Branch }): VNode {
  return (
    <ul class="tree">
      {of.members.map((member) => {
        const { id, sample_name, sample_mime_type, sample_size_bytes } = member.analysis;
        const level = levelOf(member);
        return (
          <li key={id}>
            <Link to={`/samples/${id}`}>{sample_name || "(no name)"}</Link> <Badge of={level} label={levels[level].title.toLowerCase()} />{" "}
            <small>
              {sample_mime_type}, {size(sample_size_bytes)}
            </small>
            {member.members.length > 0 && <Members of={member} />}
          </li>
        );
      })}
    </ul>
  );
}
