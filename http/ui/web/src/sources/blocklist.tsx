import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Secret, shownOnce } from "../admin/secret";
import { dated, holds, may, save, send, useOnce, useRead, write, type Paged } from "../core/api";
import { count } from "../core/format";
import { tell } from "../core/notices";
import { setParams, useParam, withParams } from "../core/router";
import { markings } from "../intel/disclosure";
import { Choice } from "../parts/choice";
import { Action, Ask, Field } from "../parts/forms";
import { Card, LoadedOnce } from "../parts/layout";
import { useName } from "../parts/name";
import { Area } from "./area";
import { sources, type Source } from "./types";

const kinds = new Map([
  ["ip", "Addresses and ranges"],
  ["domain", "Domains"],
  ["url", "URLs"],
  ["hash", "Hashes"],
]);

const formats = [
  { name: "text", label: "Text, a value a line", extension: "txt" },
  { name: "csv", label: "CSV", extension: "csv" },
  { name: "rpz", label: "DNS zone (RPZ)", extension: "zone", only: ["ip", "domain"] },
  { name: "zeek", label: "Zeek intel file", extension: "dat" },
];

export function Blocklists(): VNode {
  const [kind, named, tlp, source_id] = [useParam("kind") || "ip", useParam("format"), useParam("tlp") || "green", useParam("source_id")];
  const fitting = formats.filter(({ only }) => only?.includes(kind) ?? true);
  const format = fitting.find(({ name }) => name === named) ?? formats[0]!;
  const path = withParams("/api/blocklist", { kind, format: format.name, tlp, source_id });
  const url = location.origin + path;
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(url);
    tell("The URL is copied");
  };
  const choose = (name: string) => (value: string) => setParams({ [name]: value }, true);
  return (
    <Area section="Blocklists">
      <div class="stack narrow">
        <Card title="The URL for a device">
          <div class="settings">
            <Choice label="Values" value={kind} choices={kinds} choose={choose("kind")} />
            <Choice label="Format" value={format.name} choices={new Map(fitting.map((it) => [it.name, it.label]))} choose={choose("format")} />
            <Choice label="Highest TLP" value={tlp} choices={markings} choose={choose("tlp")} />
            <Choice label="From" value={source_id} choices={useOrigins(source_id)} choose={choose("source_id")} />
          </div>
          <pre>{url}</pre>
          <p class="about">
            The device needs a key with the scope <code>blocklist</code>{!holds("admin.users") && ", which an admin makes"}. Give it as the
            password of Basic authentication with any user name, as a bearer, or as <code>X-API-Key</code>. A key gets nothing above its own
            highest TLP.
          </p>
          <div class="row">
            {isSecureContext && (
              <Action class="primary" run={copy}>
                Copy the URL
              </Action>
            )}
            {may("admin.users") && <NewKey tlp={tlp} />}
          </div>
        </Card>
        <Contents key={dated(path)} path={dated(path)} name={`blocklist-${kind}.${format.extension}`} />
      </div>
    </Area>
  );
}

/** A hook: the sources to choose from, with the chosen one even if it is deleted. */
function useOrigins(chosen: string): Map<string, string> {
  const listed = useRead<Paged<Source>>(`${sources}?page_size=200`).data?.items ?? [];
  const origins = new Map([["", "Everything"], ...listed.map(({ id, name }) => [id, name] as const)]);
  const name = useName(chosen);
  return origins.has(chosen) ? origins : origins.set(chosen, name || "unknown");
}

function NewKey({ tlp }: { tlp: string }): VNode {
  const [secret, setSecret] = useState("");
  const create = async ({ name }: Record<string, string>): Promise<void> => {
    const { key } = await write<{ key: string }>("POST", "/api/admin/keys", { name, scopes: ["blocklist"], max_tlp: tlp });
    setSecret(shownOnce(key));
  };
  return (
    <>
      <Ask label="Make a key" title="Make a key for a device" verb="Create" submit={create}>
        <Field name="name" label="The device's name" required hint={`It can read blocklists up to TLP:${tlp.toUpperCase()}, and nothing else.`} />
      </Ask>
      <Secret value={secret} close={() => setSecret("")} />
    </>
  );
}

const shownLines = 20;
const headBytes = 16_384;

async function fetchList(path: string): Promise<{ content: Blob; head: string; withheld: number }> {
  const response = await send("GET", path);
  const content = await response.blob();
  const lines = (await content.slice(0, headBytes).text()).trimEnd().split("\n");
  const more = lines.length > shownLines || content.size > headBytes;
  const head = lines.slice(0, shownLines).join("\n") + (more ? "\n…" : "");
  return { content, head, withheld: Number(response.headers.get("X-Withheld-Count")) };
}

/** A list can hold millions of values, so it is read only when asked for. */
function Contents({ path, name }: { path: string; name: string }): VNode {
  const [readings, setReadings] = useState(0);
  const reading = useOnce(readings || null, () => fetchList(path));
  const { data } = reading;
  const actions = (
    <>
      {data && <button onClick={() => save(data.content, name)}>Save the list</button>}
      <button onClick={() => setReadings(readings + 1)}>Show the list</button>
    </>
  );
  return (
    <Card title="What it holds" actions={actions}>
      {readings > 0 && (
        <LoadedOnce from={reading}>{({ head }) => (head ? <pre tabIndex={0}>{head}</pre> : <p>No live value is of this kind and TLP.</p>)}</LoadedOnce>
      )}
      <p class="about">
        {data?.withheld
          ? `It withholds ${count(data.withheld, "live value")}, in whole or in part, such as one that would also block something allowed.`
          : "A value that would also block something allowed or reserved is withheld."}
      </p>
    </Card>
  );
}
