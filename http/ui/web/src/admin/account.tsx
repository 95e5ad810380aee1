import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { caller, may, write } from "../core/api";
import { words } from "../core/format";
import { tell } from "../core/notices";
import { Ask, Field } from "../parts/forms";
import { Empty, Page, Time } from "../parts/layout";
import { PagedTable } from "../parts/table";
import { Secret, shownOnce } from "./secret";

const tokens = "/api/auth/tokens";

export function Account(): VNode {
  const [secret, setSecret] = useState("");
  const writable = may("investigation.read.own");
  const create = async ({ name, days }: Record<string, string>): Promise<void> => {
    const { token } = await write<{ token: string }>("POST", tokens, { name, expires_in_days: days ? Number(days) : undefined });
    setSecret(shownOnce(token));
  };
  const actions = writable && (
    <>
      <Ask
        label="Change password"
        submit={(values) => write("POST", "/api/auth/password", values).then(() => tell("Changed. Your other logins have ended"))}
      >
        <Field name="current_password" label="Present password" type="password" required />
        <Field name="new_password" label="New password" type="password" required />
      </Ask>
      <Ask class="primary" label="New token" verb="Create" submit={create}>
        <Field name="name" label="Name" required />
        <Field name="days" label="Days until it expires (empty for never)" type="number" value={90} />
      </Ask>
    </>
  );
  return (
    <Page title={caller.value?.username ?? ""} about={words(caller.value?.role ?? "")} actions={actions}>
      <Secret value={secret} close={() => setSecret("")} />
      <PagedTable<{ token_id: string; name: string; created_at: string; expires_at: string | null }>
        path={tokens}
        columns={{
          Token: (token) => token.name,
          Created: (token) => <Time at={token.created_at} />,
          Expires: (token) => <Time at={token.expires_at} />,
          "": (token) =>
            writable && (
              <Ask
                key={token.token_id}
                label="Revoke"
                title={`Revoke ${token.name}?`}
                danger
                submit={() => write("DELETE", `${tokens}/${token.token_id}`)}
              >
                <p>Whatever uses it is refused from its next request on.</p>
              </Ask>
            ),
        }}
        empty={
          <Empty title="No personal tokens">
            A token lets scripts, TAXII clients and the command line act as you. The routes are described at{" "}
            <a href="/api/docs">/api/docs</a>.
          </Empty>
        }
      />
    </Page>
  );
}
