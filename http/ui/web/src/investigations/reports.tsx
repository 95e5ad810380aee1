import type { VNode } from "preact";
import { changed, dated, download, ifMatch, may, useRead, write } from "../core/api";
import { capital, words } from "../core/format";
import { job } from "../core/notices";
import { go, Link } from "../core/router";
import { markings, Unmarked, Warnings } from "../intel/disclosure";
import { RetractedEvidence } from "../intel/standing";
import { Action, Ask, Field, useSeen, type Seen } from "../parts/forms";
import { Badge, Empty, Loaded, Marking, Page, Time } from "../parts/layout";
import { PagedTable } from "../parts/table";
import type { Case } from "./types";

const reports = "/api/analysis/reports";
const sections = ["executive_summary", "key_findings", "judgements", "gaps_and_caveats", "recommendations"] as const;

interface Report {
  id: string;
  investigation_id: string;
  title: string;
  report_type: string;
  tlp: string;
  status: string;
  sha256: string | null;
  updated_at: string;
  sections: Record<(typeof sections)[number], string> & { evidence?: { unmarked?: number } };
  retracted_evidence: boolean;
  disclosure_warnings?: string[];
}

/** A report of the first release did not count its unmarked objects. */
function Disclosure({ of }: { of: Report }): VNode {
  const unmarked = of.sections.evidence?.unmarked;
  return (
    <>
      {of.retracted_evidence && (
        <p class="caution bad">
          It holds evidence that has since been <Link to="/retractions">retracted</Link>. Its text has not changed; a new draft leaves that out.
        </p>
      )}
      <Warnings of={of.disclosure_warnings ?? []} />
      {unmarked !== undefined && <Unmarked n={unmarked} />}
    </>
  );
}

export function Reports({ record, path, editable }: Case): VNode {
  const draft = async (order: Record<string, string>): Promise<void> => {
    go(`/reports/${(await job<{ report_id: string }>("Drafting", `${path}/report-draft`, order)).report_id}`);
  };
  return (
    <div class="stack">
      <PagedTable<Report>
        path={`${reports}?investigation_id=${record.id}`}
        columns={{
          Title: (report) => <Link to={`/reports/${report.id}`}>{report.title}</Link>,
          Type: (report) => report.report_type,
          Marking: (report) => <Marking tlp={report.tlp} />,
          Status: (report) => (
            <>
              <Badge of={report.status} /> <RetractedEvidence in={report} />
            </>
          ),
          Updated: (report) => <Time at={report.updated_at} />,
        }}
        empty={
          <Empty title="No reports yet">A draft is written from the evidence and the hypotheses as they stand. You can then edit it.</Empty>
        }
      />
      {editable && may("report.create") && (
        <div>
          <Ask class="primary" label="Draft a report" verb="Draft" submit={draft}>
            <Field name="report_type" label="Type" choices={["tactical", "operational", "strategic"]} />
            <Field
              name="tlp"
              label="TLP"
              value="amber"
              choices={markings}
              hint="Objects that are marked above it are left out, and only counted."
            />
          </Ask>
        </div>
      )}
    </div>
  );
}

export function ReportPage({ id }: { id: string }): VNode {
  const path = `${reports}/${encodeURIComponent(id)}`;
  return <Loaded from={useRead<Report>(path)}>{(report, etag) => <ReportView report={report} etag={etag} path={path} />}</Loaded>;
}

interface Opened {
  report: Report;
  etag: string | undefined;
  path: string;
}

function ReportView({ report, etag, path }: Opened): VNode {
  const seen = useSeen(etag);
  return (
    <Page
      title={report.title}
      up={[`/investigations/${report.investigation_id}/reports`, "Reports"]}
      about={
        <>
          <Badge of={report.status} /> <Marking tlp={report.tlp} />{" "}
          {report.sha256 && <code title="SHA-256 of the Markdown">{report.sha256}</code>}
        </>
      }
      actions={<ReportActions report={report} etag={etag} path={path} seen={seen} />}
    >
      <div class="form disclosure">
        {seen.stale && report.status === "draft" && may("report.publish") && (
          <div class="theirs warn" role="alert">
            <span>This draft was changed after you opened it. The new text is below; read it before you publish.</span>
            <div>
              <button onClick={seen.accept}>I have read it</button>
            </div>
          </div>
        )}
        <Disclosure of={report} />
      </div>
      <iframe
        key={`${etag} ${report.disclosure_warnings?.join()}`}
        class="preview"
        title="The report"
        sandbox=""
        src={dated(`${path}?format=html`)}
      />
    </Page>
  );
}

function ReportActions({ report, etag, path, seen }: Opened & { seen: Seen<string | undefined> }): VNode {
  const formats = { Markdown: "md", HTML: "html", STIX: "json" };
  // A refusal means that the warnings on the page are out of date.
  const publish = (): Promise<unknown> => write("POST", `${path}/publish`, undefined, ifMatch(seen.etag)).finally(changed);
  return (
    <>
      {Object.entries(formats).map(([name, extension]) => (
        <Action key={name} run={() => download(dated(`${path}?format=${name}`), `report-${report.id}.${extension}`)}>
          {name}
        </Action>
      ))}
      {report.status === "draft" && may("report.create") && (
        <Ask label="Edit" title="Edit the draft" verb="Save" edit={{ path, etag, saved: seen.stale ? undefined : seen.accept }}>
          <Field name="title" label="Title" value={report.title} required />
          {sections.map((name) => (
            <Field key={name} name={name} label={`${capital(words(name))} (Markdown)`} value={report.sections[name]} rows={6} />
          ))}
        </Ask>
      )}
      {report.status === "draft" && may("report.publish") && (
        <Ask class="primary" label="Publish" title="Publish the report?" submit={publish}>
          <Disclosure of={report} />
          <p>It can never be edited again, and its hash goes into the history.</p>
        </Ask>
      )}
    </>
  );
}
