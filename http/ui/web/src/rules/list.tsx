import type { VNode } from "preact";
import { may, write } from "../core/api";
import { go, Link, useParam, withParams } from "../core/router";
import { Ask, Field } from "../parts/forms";
import { Badge, Empty, Page, Tags, Time } from "../parts/layout";
import { Filter, PagedTable } from "../parts/table";

export interface Rule {
  id: string;
  name: string;
  description: string;
  body: string;
  engine: string;
  severity: string;
  status: string;
  tags: string[];
  techniques: string[];
  version: number;
  active_version: number | null;
  owner_id: string;
  updated_at: string;
  diagnostics: { line: number; message: string }[];
  last_failure?: { error: string };
  audit_trail: { timestamp: string; action: string; user_id: string; version: number; changes: string[] }[];
}

export const engines = new Map([
  ["yaml", "Sigma or YAML"],
  ["hy", "Hy"],
  ["prolog", "Prolog"],
]);

const beginnings: Record<string, string> = {
  yaml: "title: Describe what it detects\nlogsource:\n  category: process_creation\n  product: linux\ndetection:\n  selection:\n    Image|endswith: /uname\n  condition: selection\n",
  hy: '(defn match [inv]\n  (has-ttp "T1082"))\n',
  prolog: "match(true) :- has_ttp('T1082').\n",
};

async function create({ name, engine = "yaml" }: Record<string, string>): Promise<void> {
  go(`/rules/${(await write<Rule>("POST", "/api/rules", { name, engine, body: beginnings[engine] })).id}`);
}

export function RuleStatus({ rule }: { rule: Rule }): VNode {
  return (
    <>
      <Badge of={rule.status} label={rule.active_version ? `active: v${rule.active_version}` : "draft"} />{" "}
      {rule.active_version !== null && rule.active_version < rule.version && <Badge of="draft" label={`draft: v${rule.version}`} />}{" "}
      {rule.diagnostics.length > 0 && <Badge of="error" label="does not compile" />}{" "}
      {rule.last_failure && <Badge of="failed" label="has failed" />}
    </>
  );
}

export function Rules(): VNode {
  return (
    <Page
      title="Detection rules"
      actions={
        may("rule.create") && (
          <Ask class="primary" label="New rule" verb="Create" submit={create}>
            <Field name="name" label="Name" required />
            <Field name="engine" label="Language" choices={engines} />
          </Ask>
        )
      }
    >
      <div class="row filters">
        <Filter name="status" any="Any status" of={["draft", "active"]} />
        <Filter name="engine" any="Any engine" of={[...engines.keys()]} />
      </div>
      <PagedTable<Rule>
        path={withParams("/api/rules", { status: useParam("status"), engine: useParam("engine") })}
        columns={{
          Name: (rule) => (
            <>
              <Link to={`/rules/${rule.id}`}>{rule.name}</Link>
              <small class="clamp">{rule.description}</small>
            </>
          ),
          Language: (rule) => engines.get(rule.engine),
          Severity: (rule) => <Badge of={rule.severity} />,
          Techniques: (rule) => <Tags of={rule.techniques} />,
          Status: (rule) => <RuleStatus rule={rule} />,
          Updated: (rule) => <Time at={rule.updated_at} />,
        }}
        empty={
          <Empty title="No rules here">
            Write one, or paste a Sigma rule. Once it is promoted, it judges every ingest and every emulated step.
          </Empty>
        }
      />
    </Page>
  );
}
