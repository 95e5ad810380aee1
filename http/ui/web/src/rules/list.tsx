import type { VNode } from "preact";
import { may, write } from "../core/api";
import { count } from "../core/format";
import { address, go, Link, withParams } from "../core/router";
import { severities } from "../core/severity";
import { Ask, Field } from "../parts/forms";
import { Badge, Empty, Page, Tags, Time } from "../parts/layout";
import { Filter, PagedTable, Search } from "../parts/table";
import { ImportRules } from "./import";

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
  hit_count: number;
  etag: string;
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
  ["yara", "YARA"],
]);

const beginnings: Record<string, string> = {
  yaml: "title: Describe what it detects\nlogsource:\n  category: process_creation\n  product: linux\ndetection:\n  selection:\n    Image|endswith: /uname\n  condition: selection\n",
  hy: '(defn match [inv]\n  (has-ttp "T1082"))\n',
  prolog: "match(true) :- has_ttp('T1082').\n",
  yara: 'rule describe_what_it_detects\n{\n  strings:\n    $text = "replace this text" ascii wide\n  condition:\n    $text\n}\n',
};

async function create({ name, engine = "yaml" }: Record<string, string>): Promise<void> {
  go(`/rules/${(await write<Rule>("POST", "/api/rules", { name, engine, body: beginnings[engine] })).id}`);
}

export function RuleStatus({ rule }: { rule: Rule }): VNode {
  return (
    <>
      <Badge of={rule.status} label={rule.status === "active" ? `active: v${rule.active_version}` : rule.status} />{" "}
      {rule.active_version !== null && rule.active_version < rule.version && <Badge of="draft" label={`draft: v${rule.version}`} />}{" "}
      {rule.diagnostics.length > 0 && <Badge of="error" label="does not compile" />}{" "}
      {rule.last_failure && <Badge of="failed" label="has failed" />}
    </>
  );
}

export function Rules(): VNode {
  const { searchParams } = address.use();
  const names = ["q", "technique", "status", "severity", "engine"];
  const filters = Object.fromEntries(names.map((name) => [name, searchParams.get(name)?.trim()]));
  return (
    <Page
      title="Detection rules"
      actions={
        may("rule.create") && (
          <>
            <ImportRules />
            <Ask class="primary" label="New rule" verb="Create" submit={create}>
              <Field name="name" label="Name" required />
              <Field name="engine" label="Language" choices={engines} />
            </Ask>
          </>
        )
      }
    >
      <div class="row filters">
        <Search name="q" label="Words of a name or description" />
        <Search name="technique" label="Technique, such as T1082" />
        <Filter name="status" any="Any status" of={["draft", "active", "disabled"]} />
        <Filter name="severity" any="Any severity" of={severities} />
        <Filter name="engine" any="Any language" of={engines} />
      </div>
      <PagedTable<Rule>
        path={withParams("/api/rules", filters)}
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
          Hits: (rule) => rule.hit_count > 0 && <Link to={`/rules/${rule.id}/hits`}>{count(rule.hit_count, "hit")}</Link>,
          Updated: (rule) => <Time at={rule.updated_at} />,
        }}
        empty={
          <Empty title={Object.values(filters).some(Boolean) ? "No rule matches" : "No rules here"}>
            Write one, or import a set of Sigma or YARA rules. Once it is promoted, a rule judges what arrives and every emulated step.
          </Empty>
        }
      />
    </Page>
  );
}
