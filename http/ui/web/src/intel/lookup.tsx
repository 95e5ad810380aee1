import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { LastAlert } from "../alerts/related";
import { changed, may } from "../core/api";
import { count } from "../core/format";
import { go, Link, setParams, useParam, withParams } from "../core/router";
import { Store } from "../core/store";
import { Field, Form } from "../parts/forms";
import { Empty, Loaded, Page } from "../parts/layout";
import { Table } from "../parts/table";
import { Allow } from "./allowlist";
import { Sliced } from "./paging";
import { ask, Indicator, kindOf, Status, useFindings } from "./status";
import { lines, ValueLink, type Finding } from "./value";

const longestInAddress = 500;

/** A line of one word is meant as a value, and is said to be none if it is not. The other lines are searched for values. */
export function sortLines(text: string): { values: string[]; prose: string } {
  const isProse = (line: string): boolean => /\s/.test(line) || (/[,;]/.test(line) && !line.includes("/"));
  return { values: [...new Set(lines(text))].filter((line) => !isProse(line)), prose: lines(text).filter(isProse).join("\n") };
}

async function lookUp(text: string): Promise<Finding[]> {
  const { values, prose } = sortLines(text);
  const named = values.length === 0 ? [] : await ask({ values });
  if (!prose) return named;

  const held = new Map((await ask({ text: prose })).map((finding) => [finding.value, finding]));
  if (held.size === 0) return [...named, { input: prose, kind: null, value: null, live: false, allowed: false, indicators: [], objects: 0 }];
  for (const { value } of named) held.delete(value);
  return [...named, ...held.values()];
}

/** A text that is too long for the address. */
const pasted = new Store("");

/** Keeps a text for the page, and gives the parameters of its address. */
function handOver(text: string): { value: string } {
  const fits = text.length <= longestInAddress;
  pasted.set(fits ? "" : text);
  return { value: fits ? text : "" };
}

export function openLookUp(text: string): void {
  go(withParams("/lookup", handOver(text.trim())));
}

export function LookUp(): VNode {
  const [inAddress, long] = [useParam("value"), pasted.use()];
  const text = inAddress || long;
  useEffect(() => () => pasted.set(""), []);
  const reading = useFindings(text ? `text ${text}` : null, () => lookUp(text));
  const submit = async ({ text: typed = "" }: Record<string, string>): Promise<void> =>
    typed.trim() === text ? changed() : setParams(handOver(typed.trim()));
  const press = (event: KeyboardEvent): void => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) (event.target as HTMLTextAreaElement).form?.requestSubmit();
  };
  const allowlist = (
    <Link class="button" to="/allowlist">
      Allowlist
    </Link>
  );
  return (
    <Page title="Look up" about="What the workspace knows of addresses, domains, URLs, mail addresses and hashes." actions={allowlist}>
      <div class="stack">
        <small>One value a line, or any text that holds some. Defanged is fine. Nothing is recorded, and no host is contacted.</small>
        <div onKeyDown={press}>
          <Form verb="Look up" submit={submit}>
            <Field name="text" label="Values or text" value={text} rows={6} code />
          </Form>
        </div>
        {text ? (
          <Loaded from={reading}>{(findings) => <Findings key={text} of={findings} />}</Loaded>
        ) : (
          <Empty title="Nothing is looked up yet">Paste a list, a mail or a few lines of a log.</Empty>
        )}
      </div>
    </Page>
  );
}

function Findings({ of }: { of: Finding[] }): VNode {
  const values = of.filter(({ kind }) => kind);
  const live = values.filter((finding) => finding.live);
  const others = of.filter((finding) => !finding.live);
  return (
    <div class="stack findings">
      <p role="status">
        {count(values.length, "value")}, {live.length.toLocaleString("en")} live
        {of.length > values.length && `, and ${count(of.length - values.length, "input")} with no value`}.
      </p>
      <Sliced rows={[...live, ...others]}>
        {(rows) => (
          <Table
            rows={rows}
            columns={{
              Value: ({ input, kind, value }) =>
                value === null || kind === "name" ? <code class="clamp">{input}</code> : <ValueLink value={value} />,
              Kind: kindOf,
              Status: (finding) => (
                <>
                  <Status of={finding} />
                  <LastAlert at={finding.last_alert_at} />
                </>
              ),
              Indicators: ({ indicators }) => indicators.map((sign) => <Indicator key={sign.id + sign.value} of={sign} />),
              Objects: ({ value, objects }) =>
                value !== null && objects > 0 && <Link to={withParams("/workspace", { value })}>{count(objects, "object")}</Link>,
              "": ({ kind, value, allowed }) =>
                value !== null && kind !== "name" && !allowed && may("intel.manage") && <Allow key={value} value={value} />,
            }}
          />
        )}
      </Sliced>
    </div>
  );
}
