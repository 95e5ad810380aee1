import type { VNode } from "preact";
import type { HistoryPage } from "../audit/history";
import { holds, may, useRead, write } from "../core/api";
import { tell } from "../core/notices";
import { withParams } from "../core/router";
import { Ask, Field } from "../parts/forms";
import { Card, Facts, Time } from "../parts/layout";
import { nameOf, SampleLink } from "./quoted";
import type { Analysis } from "./types";

export function Erase({ of }: { of: Analysis }): VNode | null {
  const erase = async ({ reason }: Record<string, string>): Promise<void> => {
    await write("POST", "/api/admin/erasures", { analysis_id: of.id, reason });
    tell("The sample is erased");
  };
  if (!may("admin.users")) return null;
  return (
    <Ask label="Erase" title={`Erase ${nameOf(of)}?`} verb="Erase for good" danger submit={erase}>
      <p>This cannot be undone.</p>
      <h3>What goes</h3>
      <ul>
        <li>Its bytes, for every analysis of them in your tenant, and the files that it held.</li>
        <li>Their findings, such as a mail's text, strings and macros, and their passwords.</li>
      </ul>
      <h3>What cannot be erased</h3>
      <ul>
        <li>
          What the history holds: file names, hashes, a mail's subject and sender, the links that were found, verdicts, alerts, and the
          objects that were made from the findings.
        </li>
        <li>Backups, packs and downloads that were made before now.</li>
        <li>A stored file that something else still needs, such as the same attachment in another mail.</li>
      </ul>
      {of.parent_id && (
        <p class="caution warn">
          It came in <SampleLink id={of.parent_id} />, which still holds it. To be rid of it, erase the outermost file.
        </p>
      )}
      <Field name="reason" label="Reason" required hint="It stays in the history, so do not quote the sample." />
    </Ask>
  );
}

/** Who erased it and why is in the history, which only auditors read. */
export function Erased({ of }: { of: Analysis }): VNode {
  const path = withParams("/api/audit/events", { type: "erasure.made", subject: of.id, limit: 1 });
  const event = useRead<HistoryPage>(holds("audit.read") ? path : null, { present: true }).data?.items[0];
  const at = of.erased_at ?? event?.time;
  return (
    <Card class="verdict warn" title={of.erased ? "This sample is erased" : "This sample has since been erased"}>
      <p>Its bytes and findings are gone, from the past too. What is shown here is in the history, which cannot be erased.</p>
      <Facts
        of={{
          When: at && <Time at={at} />,
          By: event && (event.actor.name || "the system"),
          Reason: event && String(event.data?.reason),
        }}
      />
    </Card>
  );
}
