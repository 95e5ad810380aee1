import type { VNode } from "preact";
import { caller, may, useNames, useRead, write } from "../core/api";
import { list } from "../core/format";
import { tell } from "../core/notices";
import { go } from "../core/router";
import { Action, Ask, Field, Form } from "../parts/forms";
import { Card, Empty, Loaded, Page, Tabs, Time } from "../parts/layout";
import { PagedTable, Table } from "../parts/table";
import { engines, RuleStatus, type Rule } from "./list";
import { hitColumns, Hunt, Test } from "./trial";

export function RulePage({ id, tab }: { id: string; tab: string | undefined }): VNode {
  const path = `/api/rules/${encodeURIComponent(id)}`;
  return (
    <Loaded from={useRead<Rule>(path)}>
      {(rule) => {
        const editable = may("rule.update.any") || (rule.owner_id === caller.value?.user_id && may("rule.update.own"));
        const actions = (
          <>
            {editable && (
              <Ask label="Delete" title="Delete the rule?" danger submit={() => write("DELETE", path).then(() => go("/rules"))}>
                <p>It stops judging ingests at once. Its history stays.</p>
              </Ask>
            )}
            {may("rule.publish") && rule.active_version !== rule.version && (
              <Action class="primary" run={() => write("POST", `${path}/promote`).then(() => tell(`Version ${rule.version} is at work`))}>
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
        return (
          <Page title={rule.name} up={["/rules", "Detection rules"]} about={about} actions={actions}>
            {rule.last_failure && <p class="problem">The active version gave no verdict on an ingest: {rule.last_failure.error}</p>}
            <Tabs
              base={`/rules/${id}`}
              current={tab}
              tabs={{
                Rule: () => (
                  <div class="grid">
                    <Editor rule={rule} path={path} editable={editable} />
                    {may("rule.test") && <Test path={path} version={rule.version} />}
                  </div>
                ),
                Hunt: () => <Hunt path={path} />,
                Hits: () => (
                  <PagedTable
                    path={`${path}/hits`}
                    columns={hitColumns}
                    empty={
                      <Empty title="No hits yet">
                        A promoted rule judges each ingest that arrives after its promotion. Hunt to try it on earlier ones.
                      </Empty>
                    }
                  />
                ),
                Changes: () => <Changes rule={rule} />,
              }}
            />
          </Page>
        );
      }}
    </Loaded>
  );
}

function Editor({ rule, path, editable }: { rule: Rule; path: string; editable: boolean }): VNode {
  const save = async (values: Record<string, string>): Promise<void> => {
    tell(`Saved as version ${(await write<Rule>("PATCH", path, { ...values, tags: list(values.tags) })).version}`);
  };
  const diagnostics = rule.diagnostics.map(({ line, message }, i) => (
    <p key={i} class="problem">
      Line {line}: {message}
    </p>
  ));
  return (
    <Card title={`Version ${rule.version}`}>
      {editable ? (
        <Form verb="Save" submit={save} keep>
          <Field name="body" label="Body" value={rule.body} rows={16} code required />
          {diagnostics}
          <div class="columns">
            <Field name="name" label="Name" value={rule.name} required />
            <Field
              name="severity"
              label="Severity"
              value={rule.severity}
              choices={["informational", "low", "medium", "high", "critical"]}
            />
            <Field name="tags" label="Tags, such as T1082" value={rule.tags.join(", ")} />
          </div>
          <Field name="description" label="Description" value={rule.description} />
        </Form>
      ) : (
        <>
          <p>{rule.description}</p>
          <pre>{rule.body}</pre>
          {diagnostics}
        </>
      )}
    </Card>
  );
}

function Changes({ rule }: { rule: Rule }): VNode {
  const names = useNames();
  return (
    <Table
      rows={rule.audit_trail.toReversed()}
      columns={{
        Time: (change) => <Time at={change.timestamp} />,
        Who: (change) => names.get(change.user_id) ?? change.user_id,
        What: (change) => `${change.action} version ${change.version}`,
        Fields: (change) => change.changes.join(", "),
      }}
    />
  );
}
