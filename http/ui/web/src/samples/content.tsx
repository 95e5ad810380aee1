// What a reader found in a mail, a document or an archive. All of it is shown as text, and none of it is a link.
import type { VNode } from "preact";
import { count, words } from "../core/format";
import { Link } from "../core/router";
import { Sliced } from "../intel/paging";
import { ask, inWords, useFindings } from "../intel/status";
import { defang, Defanged, pageOfValue, type Finding } from "../intel/value";
import { Badge, Card, Facts, Loaded, Time } from "../parts/layout";
import { inOrder, quoted } from "./quoted";
import type { Content, Mail } from "./types";

const formats: Record<string, string> = {
  eml: "Mail",
  msg: "Outlook mail",
  ooxml: "Office document",
  ole: "Office document, in the older format",
  pdf: "PDF",
  html: "HTML or SVG",
  lnk: "Windows shortcut",
  image: "Image",
  archive: "Archive",
};

export function Contents({ of }: { of: Content }): VNode {
  return (
    <div class="grid sheet">
      {of.mail && <Message mail={of.mail} />}
      {of.macros.length > 0 && <Macros of={of.macros} />}
      <div class="stack">
        {of.findings.length > 0 && <Findings of={of.findings} />}
        {of.links.length > 0 && <Links of={of.links} />}
        <Properties of={of} />
      </div>
    </div>
  );
}

/** Says what the team knows of a value. The link is to Custody's own page of it. */
function Known({ of }: { of: Finding | undefined }): VNode | null {
  const covering = of?.indicators.find(({ relation }) => relation !== "related");
  if (!of?.value || !(of.live || of.allowed || covering)) return null;
  const why = inWords(of.allowed ? "allowed" : (covering?.reason ?? null));
  return (
    <Link to={pageOfValue(of.value)}>{of.live ? <Badge of="malicious" label="live indicator" /> : <small>not live: {why}</small>}</Link>
  );
}

function Address({ of }: { of: string }): VNode {
  const reading = useFindings(`value ${of}`, () => ask({ values: [of] }));
  return (
    <>
      <Defanged value={inOrder(of)} /> <Loaded from={reading}>{([finding]) => <Known of={finding} />}</Loaded>
    </>
  );
}

const outcomes: Record<string, string> = { pass: "done", fail: "failed", softfail: "error", permerror: "error", temperror: "error" };

function Authentication({ of }: { of: Mail["authentication"] }): VNode {
  const recorded = ["spf", "dkim", "dmarc"].filter((method) => of[method]);
  return (
    <span class="row">
      {recorded.map((method) => (
        <Badge key={method} of={outcomes[of[method]!] ?? ""} label={`${method.toUpperCase()} ${of[method]}`} />
      ))}
      <small>{recorded.length > 0 ? "as the receiving server recorded" : "none was recorded"}</small>
    </span>
  );
}

function Message({ mail }: { mail: Mail }): VNode {
  return (
    <Card title="Mail">
      <Facts
        of={{
          Subject: <strong>{quoted(mail.subject) || "(no subject)"}</strong>,
          From: mail.from && <Address of={mail.from} />,
          "Reply to": mail.reply_to && <Address of={mail.reply_to} />,
          To: mail.to.length > 0 && <code class="value">{inOrder(mail.to.map(defang).join(", "))}</code>,
          Date: mail.date && <Time at={mail.date} />,
          Authentication: <Authentication of={mail.authentication} />,
        }}
      />
      {mail.hops.length > 0 && (
        <details>
          <summary>{count(mail.hops.length, "hop")}, the newest first</summary>
          <pre tabIndex={0}>{quoted(mail.hops.join("\n\n"))}</pre>
        </details>
      )}
      {mail.text.trim() ? <pre tabIndex={0}>{quoted(mail.text.trim())}</pre> : <p class="about">It has no text.</p>}
    </Card>
  );
}

const severities = ["high", "medium", "low"];

function Findings({ of }: { of: Content["findings"] }): VNode {
  return (
    <Card title="Findings">
      <Sliced rows={of.toSorted((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity))} size={10}>
        {(rows) => (
          <ul class="entries">
            {rows.map(({ code, severity, detail }, i) => (
              <li key={i}>
                <div>
                  <strong>{words(code)}</strong>
                  <p class="prose">{quoted(detail)}</p>
                </div>
                <Badge of={severity} />
              </li>
            ))}
          </ul>
        )}
      </Sliced>
    </Card>
  );
}

/** Live ones come first. If the look-up fails, the links are still shown, under its error. */
function Links({ of }: { of: string[] }): VNode {
  const reading = useFindings(`links ${of.join(" ")}`, () => ask({ values: of }));
  const links = of.map((link, i) => ({ link, known: reading.data?.[i] }));
  const live = links.filter(({ known }) => known?.live);
  const others = links.filter(({ known }) => !known?.live);
  return (
    <Card title="Links" actions={reading.data && <small>{`${count(of.length, "link")}, ${live.length} live`}</small>}>
      <Loaded from={reading}>{() => null}</Loaded>
      <Sliced rows={[...live, ...others]} size={10}>
        {(rows) => (
          <ul class="entries">
            {rows.map(({ link, known }) => (
              <li key={link}>
                <div>
                  <Defanged value={inOrder(link)} />
                </div>
                <Known of={known} />
              </li>
            ))}
          </ul>
        )}
      </Sliced>
    </Card>
  );
}

/** Source is not defanged: it is read and copied as code. */
function Macros({ of }: { of: Content["macros"] }): VNode {
  return (
    <Card title="Macros">
      {of.map(({ module, source }, i) => (
        <details key={i} open={of.length === 1}>
          <summary>
            {inOrder(module)} <span class="about">{count(source.trimEnd().split("\n").length, "line")}</span>
          </summary>
          <pre tabIndex={0}>{inOrder(source)}</pre>
        </details>
      ))}
    </Card>
  );
}

function Properties({ of }: { of: Content }): VNode {
  const facts = Object.entries(of.facts).map(([name, value]) => [name, <span class="prose">{quoted(value)}</span>]);
  return (
    <Card title="Facts">
      <Facts of={{ "read as": formats[of.format] ?? of.format, ...Object.fromEntries(facts) }} />
      {of.warnings.map((warning) => (
        <p key={warning} class="caution warn">
          {quoted(warning)}
        </p>
      ))}
    </Card>
  );
}
