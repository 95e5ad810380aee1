import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { AlertsOf } from "../alerts/related";
import { caller, ifMatch, may, useRead, write } from "../core/api";
import { go, Link, withParams } from "../core/router";
import { hasDraft } from "../parts/drafts";
import { Action, Ask } from "../parts/forms";
import { Empty, Loaded, Page, Tabs, Time } from "../parts/layout";
import { Name } from "../parts/name";
import { PagedTable, Table } from "../parts/table";
import { Editor } from "./editor";
import { engines, RuleStatus, type Rule } from "./list";
import { hitColumns, Hunt, SampleHunt } from "./trial";
import { isAtWork, promote, Versions } from "./versions";

export function RulePage({ id, tab }: { id: string; tab: string | undefined }): VNode {
  const path = `/api/rules/${encodeURIComponent(id)}`;
  return <Loaded from={useRead<Rule>(path)}>{(rule) => <Opened rule={rule} path={path} tab={tab} />}</Loaded>;
}

function Opened({ rule, path, tab }: { rule: Rule; path: string; tab: string | undefined }): VNode {
  const me = caller.value?.user_id;
  const editable = may("rule.update.any") || (rule.owner_id === me && may("rule.update.own"));
  // The page follows the rule, so what others save under the reader's eyes has to be acknowledged before it is promoted.
  const [seen, see] = useState(rule.version);
  const unseen = rule.audit_trail.findLast(({ action, version, user_id }) => action === "updated" && version > seen && user_id !== me);
  const promoteNewest = async (): Promise<void> => {
    if (unseen) throw new Error(`Nothing was promoted: version ${unseen.version} was saved after you opened the rule. Read it first`);
    if (hasDraft(path)) throw new Error("Nothing was promoted: the editor has changes. Save them, or choose a version under Versions");
    await promote(rule, path, rule.version);
  };
  const remove = (): Promise<void> => write("DELETE", path, undefined, ifMatch(rule.etag)).then(() => go("/rules"));
  const actions = (
    <>
      {editable && (
        <Ask label="Delete" title="Delete the rule?" danger submit={remove}>
          <p>It stops judging what arrives at once, and its hits are no longer shown. Its history stays.</p>
        </Ask>
      )}
      {may("rule.publish") && rule.status === "active" && (
        <Ask label="Disable" title="Disable the rule?" submit={() => write("POST", `${path}/disable`, undefined, ifMatch(rule.etag))}>
          <p>It stops judging what arrives. It stays here with its hits, and can be promoted again.</p>
        </Ask>
      )}
      {may("rule.publish") && !isAtWork(rule, rule.version) && (
        <Action class="primary" run={promoteNewest}>
          Promote version {rule.version}
        </Action>
      )}
    </>
  );
  const about = (
    <>
      <RuleStatus rule={rule} /> {engines.get(rule.engine)}
    </>
  );
  const scansSamples = rule.engine === "yara";
  const noHits = (
    <Empty title="No hits yet">
      A promoted rule judges each {scansSamples ? "sample" : "ingest"} that arrives after its promotion. Hunt to try it on earlier ones.
    </Empty>
  );
  return (
    <Page title={rule.name} up={["/rules", "Detection rules"]} about={about} actions={actions}>
      {rule.last_failure && <p class="problem">The active version gave no verdict on an ingest: {rule.last_failure.error}</p>}
      {unseen && may("rule.publish") && (
        <div class="row caution warn" role="status">
          <span>
            <Name id={unseen.user_id} /> saved version {unseen.version} after you opened this rule.
          </span>
          <Link class="button" to={withParams(`/rules/${rule.id}/versions`, { left: seen, right: rule.version })}>
            See what changed
          </Link>
          <button onClick={() => see(rule.version)}>I have read version {rule.version}</button>
        </div>
      )}
      <Tabs
        base={`/rules/${rule.id}`}
        current={tab}
        tabs={{
          Rule: () => <Editor rule={rule} path={path} editable={editable} />,
          Versions: () => <Versions rule={rule} path={path} />,
          Hunt: () => (scansSamples ? <SampleHunt path={path} /> : <Hunt path={path} seesLogs={rule.engine === "yaml"} />),
          Hits: () => (
            <div class="stack">
              <AlertsOf filter={{ rule_id: rule.id }} />
              <PagedTable path={`${path}/hits`} columns={hitColumns} empty={noHits} />
            </div>
          ),
          Changes: () => <Changes rule={rule} />,
        }}
      />
    </Page>
  );
}

function Changes({ rule }: { rule: Rule }): VNode {
  return (
    <Table
      rows={rule.audit_trail.toReversed()}
      columns={{
        Time: (change) => <Time at={change.timestamp} />,
        Who: (change) => <Name id={change.user_id} />,
        What: (change) => `${change.action} version ${change.version}`,
        Fields: (change) => change.changes.join(", "),
      }}
    />
  );
}
