import type { VNode } from "preact";
import { useRead, write, type Paged } from "../core/api";
import { list } from "../core/format";
import { withParams } from "../core/router";
import { credibilities, reliabilities } from "../intel/admiralty";
import { RetractedEvidence } from "../intel/standing";
import { members, type Values } from "../parts/drafts";
import { Ask, Field, Form } from "../parts/forms";
import { Badge, Card, Empty, Facts, Loaded, Tags, Time } from "../parts/layout";
import { Name } from "../parts/name";
import { Pager, pageSize, usePage } from "../parts/table";
import { CitationFields } from "./citations";
import { ObjectLink } from "./object";
import type { Case, Hypothesis } from "./types";

function HypothesisFields({ of, path }: { of?: Hypothesis; path: string }): VNode {
  return (
    <>
      <Field name="title" label="Claim" value={of?.title} required />
      <Field name="description" label="Reasoning" value={of?.description} rows={3} />
      <div class="columns">
        <Field name="status" label="Status" value={of?.status} choices={["open", "supported", "refuted", "inconclusive"]} />
        <Field name="source_reliability" label="Source" value={of?.source_reliability ?? "F"} choices={reliabilities} />
        <Field name="information_credibility" label="Information" value={of?.information_credibility ?? 6} choices={credibilities} />
      </div>
      <CitationFields of={of} path={path} />
      <Field name="tags" label="Tags, with commas between" value={of?.tags.join(", ")} />
    </>
  );
}

function bodyOf(values: Values): Record<string, unknown> {
  return {
    ...values,
    information_credibility: Number(values.information_credibility),
    supporting_evidence: members(values.supporting_evidence),
    refuting_evidence: members(values.refuting_evidence),
    tags: list(values.tags),
  };
}

function cited(ids: string[]): VNode | false {
  return (
    ids.length > 0 && (
      <ul class="cited">
        {ids.map((id) => (
          <li key={id}>
            <ObjectLink id={id} label={<Name id={id} />} />
          </li>
        ))}
      </ul>
    )
  );
}

export function Hypotheses({ record, path, editable }: Case): VNode {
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
              <Ask label="Revise" verb="Save" edit={{ path: `${path}/hypotheses/${h.id}`, etag: h.etag, body: bodyOf }}>
                <HypothesisFields of={h} path={path} />
              </Ask>
            )
          }
        >
          {h.description && <p class="prose">{h.description}</p>}
          <Facts of={{ "Supported by": cited(h.supporting_evidence), "Refuted by": cited(h.refuting_evidence) }} />
          <div class="row about">
            <Badge of={h.status} /> <RetractedEvidence in={h} /> Admiralty {h.source_reliability}
            {h.information_credibility} <Tags of={h.tags} />
          </div>
        </Card>
      ))}
      {editable && (
        <div>
          <Ask class="primary" label="Add a hypothesis" verb="Add" submit={(values) => write("POST", `${path}/hypotheses`, bodyOf(values))}>
            <HypothesisFields path={path} />
          </Ask>
        </div>
      )}
    </div>
  );
}

interface Note {
  id: string;
  content: string;
  author_id: string;
  created_at: string;
}

export function Notes({ path, editable }: Case): VNode {
  const notes = useRead<Paged<Note>>(withParams(`${path}/notes`, { page: usePage(), page_size: pageSize }));
  return (
    <div class="stack narrow">
      {editable && (
        <Form verb="Add the note" submit={(values) => write("POST", `${path}/notes`, values)}>
          <Field name="content" label="Note" rows={3} required hint="A note is kept as typed, and never changed." />
        </Form>
      )}
      <Loaded from={notes}>
        {({ items, total }) => (
          <>
            {total === 0 && <Empty title="No notes yet">Write down what you checked, so that the next analyst need not.</Empty>}
            {items.map((note) => (
              <Card key={note.id}>
                <p class="prose">{note.content}</p>
                <div class="about">
                  <Name id={note.author_id} /> · <Time at={note.created_at} />
                </div>
              </Card>
            ))}
            <Pager shown={items.length} total={total} />
          </>
        )}
      </Loaded>
    </div>
  );
}
