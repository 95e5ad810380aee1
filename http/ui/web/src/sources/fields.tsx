// The fields of a source's settings, and what the API is sent for them.
import type { VNode } from "preact";
import { reliabilities } from "../intel/admiralty";
import { optionalMarkings } from "../intel/disclosure";
import type { Values } from "../parts/drafts";
import { Field } from "../parts/forms";
import type { Source } from "./types";

const addresses: Record<string, string> = {
  list: "A file with one value on each line. Comments and hosts files are understood.",
  csv: "A table with a column of values.",
  stix: "A bundle, or a file with one object on each line.",
  misp: "The feed's folder, which holds manifest.json.",
  taxii: "A TAXII 2.1 collection, such as https://taxii.example/root/collections/ID/",
};

const grades = new Map([["", "Not graded"], ...reliabilities]);

export function SettingFields({ kind, of }: { kind: string; of?: Source }): VNode {
  const fetched = kind !== "push";
  const hint = of?.has_credential ? "On another scheme, host or port, the credential is forgotten." : addresses[kind];
  return (
    <>
      {fetched && <Field name="url" label="URL" value={of?.url} hint={hint} code required />}
      {(kind === "csv" || !fetched) && (
        <Field name="column" label="Column (optional)" value={of?.column} hint="Its name or number, if several columns of a table hold values." />
      )}
      <div class="settings">
        {fetched && <Field name="interval_minutes" label="Interval (min)" type="number" value={of?.interval_minutes ?? 60} />}
        <Field name="expire_after_days" label="Expiry (days)" type="number" value={of?.expire_after_days} hint="Empty for never." />
        <Field name="tlp" label="TLP" value={of?.tlp} choices={optionalMarkings} hint="For what has none." />
        <Field name="reliability" label="Reliability" value={of?.reliability} choices={grades} />
      </div>
    </>
  );
}

/** A setting that the form lacks is left out, and one that was emptied is null, which puts it back to its default. */
export function settingsOf(values: Values): Record<string, unknown> {
  const text = (name: string): [string, unknown] => [name, values[name] || null];
  const amount = (name: string): [string, unknown] => [name, values[name] ? Number(values[name]) : null];
  const settings = [...["name", "url", "column", "tlp", "reliability"].map(text), ...["interval_minutes", "expire_after_days"].map(amount)];
  return Object.fromEntries(settings.filter(([name]) => name in values));
}

const schemes = new Map([
  ["", "None"],
  ["header", "A header, such as an API key"],
  ["basic", "A user name and a password"],
]);

/** The browser is told that these are new, or it would fill in the user's own login, to be sent to the feed. */
export function CredentialFields({ scheme }: { scheme: string | undefined }): VNode {
  return (
    <>
      <Field name="scheme" label="Credential" choices={schemes} hint={scheme && "It goes to this URL's server only, and is never shown again."} />
      {scheme === "header" && (
        <div class="columns">
          <Field name="header" label="Header" value="Authorization" autocomplete="off" code required />
          <Field name="value" label="Its value" type="password" autocomplete="new-password" required />
        </div>
      )}
      {scheme === "basic" && (
        <div class="columns">
          <Field name="username" label="User name" autocomplete="off" required />
          <Field name="password" label="Password" type="password" autocomplete="new-password" />
        </div>
      )}
    </>
  );
}

export function credentialOf({ scheme, header, value, username, password }: Values): object | null {
  return scheme ? { header, value, username, password } : null;
}
