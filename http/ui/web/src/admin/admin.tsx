import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ifMatch, may, runsInstallation, useRead, write, type Paged } from "../core/api";
import { words } from "../core/format";
import { tell } from "../core/notices";
import { markings } from "../intel/disclosure";
import { Ask, Checks, Field } from "../parts/forms";
import { Badge, Empty, Page, Tabs, Tags, Time } from "../parts/layout";
import { PagedTable, type Columns } from "../parts/table";
import { Secret, shownOnce } from "./secret";
import { Webhooks } from "./webhooks";

const admin = "/api/admin";
const roles = ["viewer", "auditor", "analyst", "senior_analyst", "admin"];

const scopes = new Map([
  ["ingest", "ingest: send STIX"],
  ["logs", "logs: send logs"],
  ["intake", "intake: submit and read samples"],
  ["taxii", "taxii: poll the workspace"],
  ["blocklist", "blocklist: read the blocklists"],
  ["redteam", "redteam: run emulations"],
  ["metrics", "metrics: scrape /metrics"],
]);

interface Tenant {
  tenant_id: string;
  name: string;
  created_at: string;
}

/** The names of the tenants by their ids. Only the installation's admins have any. */
type Tenants = Map<string, string>;

export function Admin({ tab }: { tab: string | undefined }): VNode {
  const { data } = useRead<Paged<Tenant>>(runsInstallation() ? `${admin}/tenants?page_size=200` : null);
  const tenants: Tenants = new Map(data?.items.map(({ tenant_id, name }) => [tenant_id, name]));
  const tabs = {
    Users: () => <Users tenants={tenants} />,
    Keys: () => <Keys tenants={tenants} />,
    Webhooks: () => <Webhooks />,
    ...(runsInstallation() && { Tenants: () => <TenantList /> }),
  };
  return (
    <Page title="Admin">
      <Tabs base="/admin" current={tab} tabs={tabs} />
    </Page>
  );
}

function TenantField({ tenants }: { tenants: Tenants }): VNode | null {
  return tenants.size > 1 ? <Field name="tenant_id" label="Tenant" value="default" choices={tenants} /> : null;
}

/** A tenant's own admin sees only that tenant, and needs no column for it. */
function tenantColumn(tenants: Tenants): Columns<{ tenant_id: string }> {
  return runsInstallation() ? { Tenant: ({ tenant_id }) => tenants.get(tenant_id) ?? tenant_id } : {};
}

interface User {
  user_id: string;
  username: string;
  role: string;
  is_active: boolean;
  no_group: boolean;
  etag: string;
  tenant_id: string;
  created_at: string;
}

function UserActions({ user }: { user: User }): VNode {
  const path = `${admin}/users/${user.user_id}`;
  const change = (fields: object): Promise<unknown> => write("PATCH", path, fields, ifMatch(user.etag));
  const reset = async ({ password }: Record<string, string>): Promise<void> => {
    await change({ password });
    tell(`${user.username} has a new password`);
  };
  const toggle = user.is_active ? "Deactivate" : "Activate";
  return (
    <>
      <Ask label="Change role" title={`Change the role of ${user.username}`} verb="Save" edit={{ path, etag: user.etag }}>
        <Field name="role" label="Role" value={user.role} choices={roles} />
      </Ask>
      <Ask label="Reset password" title={`Reset the password of ${user.username}`} verb="Reset" submit={reset}>
        <Field name="password" label="New password" type="password" required hint="Their logins end." />
      </Ask>
      {/* The key closes the dialog when someone else has done it, so that its button never turns into the opposite. */}
      <Ask key={toggle} label={toggle} title={`${toggle} ${user.username}?`} danger={user.is_active} submit={() => change({ is_active: !user.is_active })}>
        <p>{user.is_active ? "Their logins and tokens stop working at once." : `They can log in again, as ${words(user.role)}.`}</p>
      </Ask>
    </>
  );
}

function Users({ tenants }: { tenants: Tenants }): VNode {
  return (
    <>
      {may("admin.users") && (
        <div class="row filters">
          <Ask class="primary" label="New user" verb="Create" submit={(values) => write("POST", `${admin}/users`, values)}>
            <Field name="username" label="User name" required />
            <Field name="password" label="Password" type="password" required />
            <Field name="role" label="Role" value="analyst" choices={roles} />
            <TenantField tenants={tenants} />
          </Ask>
        </div>
      )}
      <PagedTable<User>
        path={`${admin}/users`}
        columns={{
          User: (user) => user.username,
          Role: (user) => words(user.role),
          ...tenantColumn(tenants),
          Status: (user) => <Badge of={!user.is_active ? "inactive" : user.no_group ? "no_group" : "active"} />,
          Created: (user) => <Time at={user.created_at} />,
          "": (user) => may("admin.users") && <UserActions key={user.user_id} user={user} />,
        }}
        empty={<Empty title="No users at this moment" />}
      />
    </>
  );
}

function Keys({ tenants }: { tenants: Tenants }): VNode {
  const [secret, setSecret] = useState("");
  const create = async (values: Record<string, string>, form: FormData): Promise<void> => {
    const { key } = await write<{ key: string }>("POST", `${admin}/keys`, { ...values, scopes: form.getAll("scopes") });
    setSecret(shownOnce(key));
  };
  return (
    <>
      {may("admin.users") && (
        <div class="row filters">
          <Ask class="primary" label="New key" verb="Create" submit={create}>
            <Field name="name" label="Name" required />
            <Checks name="scopes" label="Scopes" choices={scopes} />
            <div class="columns">
              <Field name="max_tlp" label="Highest TLP that it may poll" value="green" choices={markings} />
              <Field name="producer" label="Producer" choices={["addon", "ai", "platform"]} />
            </div>
            <TenantField tenants={tenants} />
          </Ask>
        </div>
      )}
      <Secret value={secret} close={() => setSecret("")} />
      <PagedTable<{ key_id: string; name: string; scopes: string[]; max_tlp: string; tenant_id: string; created_at: string }>
        path={`${admin}/keys`}
        columns={{
          Key: (key) => key.name,
          Scopes: (key) => <Tags of={key.scopes} />,
          "Highest TLP": (key) => <Badge of={key.max_tlp} />,
          ...tenantColumn(tenants),
          Created: (key) => <Time at={key.created_at} />,
          "": (key) =>
            may("admin.users") && (
              <Ask
                key={key.key_id}
                label="Revoke"
                title={`Revoke ${key.name}?`}
                danger
                submit={() => write("DELETE", `${admin}/keys/${key.key_id}`)}
              >
                <p>Whatever uses it is refused from its next request on.</p>
              </Ask>
            ),
        }}
        empty={
          <Empty title="No service keys">
            Give each feed, sandbox or scraper a key of its own, so that the history names it. The two built-in keys are not listed.
          </Empty>
        }
      />
    </>
  );
}

function TenantList(): VNode {
  return (
    <>
      {may("admin.users") && (
        <div class="row filters">
          <Ask class="primary" label="New tenant" verb="Create" submit={(values) => write("POST", `${admin}/tenants`, values)}>
            <Field name="name" label="Name" required hint="A tenant sees nothing of any other. Give it an admin next." />
          </Ask>
        </div>
      )}
      <PagedTable<Tenant>
        path={`${admin}/tenants`}
        columns={{ Tenant: (t) => t.name, Id: (t) => <code>{t.tenant_id}</code>, Created: (t) => <Time at={t.created_at} /> }}
        empty={<Empty title="No tenants at this moment" />}
      />
    </>
  );
}
