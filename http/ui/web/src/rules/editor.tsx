import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { may, send, useAnswer } from "../core/api";
import { list } from "../core/format";
import { tell } from "../core/notices";
import { severities } from "../core/severity";
import { useSettled } from "../intel/search";
import { Choice } from "../parts/choice";
import { Field, Form, useField, type Edit } from "../parts/forms";
import { Card } from "../parts/layout";
import { Code } from "./code";
import type { Problem } from "./codemirror";
import { engines, type Rule } from "./list";
import { Test, type Source } from "./trial";

/** The rule's text, and beside it the test of that text. The path also names the draft. */
export function Editor({ rule, path, editable }: { rule: Rule; path: string; editable: boolean }): VNode {
  const [typed, setTyped] = useState<Source>();
  const edit: Edit = {
    path,
    etag: rule.etag,
    body: (values) => ({ ...values, tags: list(values.tags) }),
    saved: () => tell("Saved as a new version"),
  };
  return (
    <div class="workbench">
      <Card title={`Version ${rule.version}`}>
        {editable ? (
          <Form id={path} verb="Save" edit={edit}>
            <Fields rule={rule} shown={setTyped} />
          </Form>
        ) : (
          <>
            <p>{rule.description}</p>
            <Code label="Body" text={rule.body} language={rule.engine} problems={rule.diagnostics} />
          </>
        )}
      </Card>
      {may("rule.test") && <Test path={path} source={editable && typed ? typed : { body: rule.body, engine: rule.engine }} />}
    </div>
  );
}

/** A hook: what is wrong with the text, once the typing pauses. */
function useProblems(rule: Rule, { body, engine }: Source): Problem[] {
  const saved = body === rule.body && engine === rule.engine;
  const paused = useSettled(body, 500) === body;
  const { data, error } = useAnswer(paused && !saved && body ? `${engine} ${body}` : null, async (): Promise<Problem[]> => {
    return (await (await send("POST", "/api/rules/check", { engine, body })).json()).diagnostics;
  });
  if (saved) return rule.diagnostics;
  return error ? [{ line: 0, message: `The text could not be checked. ${error.message}.` }] : (data ?? []);
}

function Fields({ rule, shown }: { rule: Rule; shown: (source: Source) => void }): VNode {
  const [body, type, keptBody] = useField("body", "Body", rule.body);
  const [engine, choose, keptEngine] = useField("engine", "Language", rule.engine);
  useLayoutEffect(() => shown({ body, engine }), [body, engine]);
  return (
    <>
      <Code label="Body" text={body} language={engine} problems={useProblems(rule, { body, engine })} typed={type} />
      {keptBody}
      {keptEngine}
      <div class="columns">
        <Field name="name" label="Name" value={rule.name} required />
        <Field name="tags" label="Tags, such as T1082" value={rule.tags.join(", ")} />
      </div>
      <div class="columns">
        <Field name="severity" label="Severity" value={rule.severity} choices={severities} />
        <Choice label="Language" value={engine} choices={engines} choose={choose} />
      </div>
      <Field name="description" label="Description" value={rule.description} rows={2} />
    </>
  );
}
