import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { changed, dated, get, may, send, useAnswer, write } from "../core/api";
import { count, words } from "../core/format";
import { tell } from "../core/notices";
import { Link, setParams, useParam, withParams } from "../core/router";
import { ObjectLink } from "../investigations/object";
import type { StixObject } from "../investigations/types";
import { Action } from "../parts/forms";
import { Badge, Empty, Loaded, Marking, Page, Time } from "../parts/layout";
import { Table } from "../parts/table";
import { Allow } from "./allowlist";
import { Sliced } from "./paging";
import { Defanged, lines, type Finding, type Sign } from "./value";

const longestInAddress = 500;

const kinds: Record<string, string> = { ip: "IP address", url: "URL", email: "mail address" };
const relations = { exact: "this value", covers: "covers it", related: "under it" };
const reasons: Record<string, string> = {
  revoked: "its author revoked it",
  benign: "it is said to be harmless",
  expired: "it has expired",
  not_yet_valid: "it is not valid yet",
  withdrawn: "its source no longer lists it",
  retracted: "it was taken back",
  allowed: "it is on the allowlist",
  reserved: "it is private, reserved or too wide to act on",
  unproven: "only an analysis or an emulation saw it",
};

async function ask(body: { values: string[] } | { text: string }): Promise<Finding[]> {
  const answer: { items: Finding[] } = await (await send("POST", dated("/api/lookup"), body)).json();
  return answer.items;
}

/** A line of one word is meant as a value, and is said to be none if it is not. The other lines are searched for values. */
async function lookUp(text: string): Promise<Finding[]> {
  const isProse = (line: string): boolean => /\s/.test(line) || (/[,;]/.test(line) && !line.includes("/"));
  const values = [...new Set(lines(text))].filter((line) => !isProse(line));
  const prose = lines(text).filter(isProse).join("\n");
  const named = values.length === 0 ? [] : await ask({ values });
  if (!prose) return named;

  const held = new Map((await ask({ text: prose })).map((finding) => [finding.value, finding]));
  if (held.size === 0) return [...named, { input: prose, kind: null, value: null, live: false, allowed: false, indicators: [], objects: 0 }];
  for (const { value } of named) held.delete(value);
  return [...named, ...held.values()];
}

export function LookUp(): VNode {
  const [inAddress, moment] = [useParam("value"), useParam("as_of")];
  const [pasted, setPasted] = useState("");
  const field = useRef<HTMLTextAreaElement>(null);
  const text = inAddress || pasted;
  useEffect(() => void (field.current!.value = text), [text]);
  const reading = useAnswer(text ? `${moment} ${text}` : null, () => lookUp(text));
  const submit = (): void => {
    const typed = field.current!.value.trim();
    if (typed === text) return void changed();
    const fits = typed.length <= longestInAddress;
    setPasted(fits ? "" : typed);
    setParams({ value: fits ? typed : "" });
  };
  const allowlist = (
    <Link class="button" to="/allowlist">
      Allowlist
    </Link>
  );
  return (
    <Page title="Look up" about="What the workspace knows of addresses, domains, URLs, mail addresses and hashes." actions={allowlist}>
      <div class="stack">
        <div class="form">
          <label class="field">
            <span>Values or text</span>
            <textarea
              ref={field}
              class="code"
              rows={6}
              spellcheck={false}
              onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit()}
            />
          </label>
          <div class="row">
            <button class="primary" title="Ctrl+Enter" onClick={submit}>
              Look up
            </button>
            <small>One value a line, or any text that holds some. Defanged is fine. Nothing is recorded, and no host is contacted.</small>
          </div>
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
                value === null || kind === "name" ? <code class="clamp">{input}</code> : <Defanged value={value} />,
              Kind: ({ kind }) => kind && (kinds[kind] ?? kind),
              Status: (finding) => <Status of={finding} />,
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

function inWords(reason: string | null): string {
  return reason ? (reasons[reason] ?? words(reason)) : "its pattern needs more than this value";
}

function Status({ of }: { of: Finding }): VNode {
  if (!of.kind) return <span class="about">Not a value</span>;
  if (of.live) return <Badge of="malicious" label="Live" />;
  const nearest = of.indicators.find(({ relation }) => relation !== "related");
  const known = of.indicators.length > 0 || of.objects > 0;
  const why = of.allowed ? inWords("allowed") : nearest ? inWords(nearest.reason) : known && "no indicator covers it";
  return (
    <>
      <Badge of={why ? "Not live" : "Never seen"} />
      {why && <small>{why}</small>}
    </>
  );
}

function Indicator({ of }: { of: Sign }): VNode {
  const vouch = async (): Promise<void> => {
    const { object } = await get<{ object: StixObject }>(`/api/objects/${encodeURIComponent(of.id)}`);
    const receipt = await write<{ rejected: number; objects: { warnings: { message: string }[] }[] }>("POST", "/ingest", object);
    if (receipt.rejected > 0) throw new Error(`The indicator was rejected: ${receipt.objects[0]?.warnings[0]?.message}`);
    tell("The indicator is now in your name");
  };
  return (
    <div class="sign">
      <div class="row">
        <ObjectLink id={of.id} label={of.relation === "exact" ? <>{relations.exact}</> : <Defanged value={of.value} />} />
        {of.relation !== "exact" && <span>{relations[of.relation]}</span>}
        <Marking tlp={of.tlp} />
        {of.reason === "unproven" && may("object.ingest") && (
          <Action run={vouch} title="Vouch for the indicator, by ingesting it in your own name">
            Make live
          </Action>
        )}
      </div>
      <small>
        {of.live ? "live" : `not live: ${inWords(of.reason)}`} · known since <Time at={of.known_since} />
      </small>
    </div>
  );
}
