import type { VNode } from "preact";
import { useNames, write } from "../core/api";
import { count, list, words } from "../core/format";
import { Ask, Checks, Field, Form } from "../parts/forms";
import { Badge, Card, Empty, Tags, Time } from "../parts/layout";
import { useGraph } from "./graph";
import type { Case, Hypothesis } from "./types";

// The two Admiralty scales.
const reliability = ["Reliable", "Usually reliable", "Fairly reliable", "Not usually reliable", "Unreliable", "Cannot be judged"];
const credibility = ["Confirmed", "Probably true", "Possibly true", "Doubtful", "Improbable", "Cannot be judged"];

function scale(grades: string, meanings: string[]): Map<string, string> {
  return new Map([...grades].map((grade, i) => [grade, `${grade}: ${meanings[i]}`]));
}

function HypothesisFields({ of, id }: { of?: Hypothesis; id: string }): VNode {
  const { data } = useGraph(id);
  // What is cited stays on offer, whether or not it is among the nodes that are.
  const cited = [...(of?.supporting_evidence ?? []), ...(of?.refuting_evidence ?? [])];
  const offered = data?.nodes.filter((node, i) => i < 300 || cited.includes(node.id)) ?? [];
  const choices = new Map([
    ...cited.map((id) => [id, id] as const),
    ...offered.map(({ id, type, data }) => [id, `${data.label} (${words(type)})`] as const),
  ]);
  return (
    <>
      <Field name="title" label="Claim" value={of?.title} required />
      <Field name="description" label="Reasoning" value={of?.description} rows={3} />
      <div class="columns">
        <Field name="status" label="Status" value={of?.status} choices={["open", "supported", "refuted", "inconclusive"]} />
        <Field name="source_reliability" label="Source" value={of?.source_reliability ?? "F"} choices={scale("ABCDEF", reliability)} />
        <Field
          name="information_credibility"
          label="Information"
          value={of?.information_credibility ?? 6}
          choices={scale("123456", credibility)}
        />
      </div>
      <div class="columns">
        <Checks name="supporting_evidence" label="Supported by" choices={choices} chosen={of?.supporting_evidence} />
        <Checks name="refuting_evidence" label="Refuted by" choices={choices} chosen={of?.refuting_evidence} />
      </div>
      <Field name="tags" label="Tags, with commas between" value={of?.tags.join(", ")} />
    </>
  );
}

export function Hypotheses({ record, path, editable }: Case): VNode {
  const save = (method: string, to: string) => (values: Record<string, string>, form: FormData) =>
    write(method, to, {
      ...values,
      information_credibility: Number(values.information_credibility),
      supporting_evidence: form.getAll("supporting_evidence"),
      refuting_evidence: form.getAll("refuting_evidence"),
      tags: list(values.tags),
    });
  return (
    <div class="stack narrow">
      {record.hypotheses.length === 0 && (
        <Empty title="No hypotheses yet">State what you think happened. Gap detection then says what the claim lacks.</Empty>
      )}
      {record.hypotheses.map((h) => (
        <Card
          key={h.id}
          title={h.title}
          actions={
            editable && (
              <Ask label="Revise" verb="Save" submit={save("PATCH", `${path}/hypotheses/${h.id}`)}>
                <HypothesisFields of={h} id={record.id} />
              </Ask>
            )
          }
        >
          {h.description && <p class="prose">{h.description}</p>}
          <div class="row about">
            <Badge of={h.status} /> Admiralty {h.source_reliability}
            {h.information_credibility} · {count(h.supporting_evidence.length, "object")} for, {h.refuting_evidence.length} against{" "}
            <Tags of={h.tags} />
          </div>
        </Card>
      ))}
      {editable && (
        <div>
          <Ask class="primary" label="Add a hypothesis" verb="Add" submit={save("POST", `${path}/hypotheses`)}>
            <HypothesisFields id={record.id} />
          </Ask>
        </div>
      )}
    </div>
  );
}

export function Notes({ record, path, editable }: Case): VNode {
  const names = useNames();
  return (
    <div class="stack narrow">
      {editable && (
        <Form verb="Add the note" submit={(values) => write("POST", `${path}/notes`, values)}>
          <Field name="content" label="Note" rows={3} required hint="A note is kept as typed, and never changed." />
        </Form>
      )}
      {record.notes.length === 0 && <Empty title="No notes yet">Write down what you checked, so that the next analyst need not.</Empty>}
      {record.notes.toReversed().map((note) => (
        <Card key={note.id}>
          <p class="prose">{note.content}</p>
          <div class="about">
            {names.get(note.author_id)} · <Time at={note.created_at} />
          </div>
        </Card>
      ))}
    </div>
  );
}
