import { render, type VNode } from "preact";
import { useEffect } from "preact/hooks";
import { Account } from "./admin/account";
import { Admin } from "./admin/admin";
import { WebhookPage } from "./admin/webhooks";
import { AlertPage } from "./alerts/alert";
import { BatchPage, Logs } from "./alerts/logs";
import { Queue } from "./alerts/queue";
import { SIEMs } from "./alerts/siems";
import { Sweeps } from "./alerts/sweeps";
import { Audit } from "./audit/audit";
import { ChangePage } from "./audit/change";
import { ReceiptPage } from "./audit/receipt";
import { Absence, PastBanner, PastSteps, TimeControl } from "./audit/time";
import { caller, holds, runsInstallation, type Caller } from "./core/api";
import { followChanges } from "./core/changes";
import { words } from "./core/format";
import { Notices } from "./core/notices";
import { address, asOf, Link, usePath } from "./core/router";
import { Allowlist } from "./intel/allowlist";
import { LookUp } from "./intel/lookup";
import { ObjectPage } from "./intel/objectpage";
import { SearchBox } from "./intel/search";
import { ValuePage } from "./intel/valuepage";
import { InvestigationPage } from "./investigations/investigation";
import { Investigations } from "./investigations/list";
import { ReportPage } from "./investigations/reports";
import { Workspace } from "./investigations/workspace";
import { identify, Login, LoginAgain, logOut } from "./login";
import { Overview } from "./overview/overview";
import { Action } from "./parts/forms";
import { Icon, type IconName } from "./parts/icons";
import { Empty, NoSuchPage } from "./parts/layout";
import { KillSwitch } from "./redteam/engagement";
import { RedTeam } from "./redteam/redteam";
import { RunPage } from "./redteam/run";
import { Rules } from "./rules/list";
import { RulePage } from "./rules/rule";
import { Samples } from "./samples/list";
import { SamplePage } from "./samples/sample";
import { Blocklists } from "./sources/blocklist";
import { Sources } from "./sources/list";
import { RetractionPage, Retractions } from "./sources/retractions";
import { SourcePage } from "./sources/source";
import { ThemeSwitch } from "./theme";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/parts.css";
import "./styles/pages.css";
import "./styles/intel.css";
import "./styles/sources.css";
import "./styles/alerts.css";
import "./styles/cases.css";
import "./styles/overview.css";
import "./styles/code.css";

function objectAt(id: string | null | undefined): VNode | undefined {
  return id ? <ObjectPage key={id} id={id} /> : undefined;
}

function pageAt([area = "overview", id, part]: string[]): VNode {
  switch (area) {
    case "overview":
      return <Overview />;
    case "alerts":
      return id ? <AlertPage key={id} id={id} /> : <Queue />;
    case "sweeps":
      return <Sweeps />;
    case "logs":
      return id ? <BatchPage key={id} id={id} /> : <Logs />;
    case "siems":
      return <SIEMs />;
    case "investigations":
      return id ? <InvestigationPage key={id} id={id} tab={part} /> : <Investigations />;
    case "reports":
      return id ? <ReportPage key={id} id={id} /> : <NoSuchPage />;
    case "workspace":
      return objectAt(address.value.searchParams.get("object")) ?? <Workspace />;
    case "objects":
      return objectAt(id) ?? <NoSuchPage />;
    case "values":
      return <ValuePage />;
    case "lookup":
      return <LookUp />;
    case "allowlist":
      return <Allowlist />;
    case "sources":
      return id ? <SourcePage key={id} id={id} /> : <Sources />;
    case "retractions":
      return id ? <RetractionPage key={id} id={id} /> : <Retractions />;
    case "blocklists":
      return <Blocklists />;
    case "samples":
      return id ? <SamplePage key={id} id={id} /> : <Samples />;
    case "rules":
      return id ? <RulePage key={id} id={id} tab={part} /> : <Rules />;
    case "redteam":
      return id === "runs" && part ? <RunPage key={part} id={part} /> : <RedTeam tab={id} />;
    case "audit":
      return id === "changes" && /^[1-9]\d{0,14}$/.test(part ?? "") ? <ChangePage sequence={Number(part)} /> : <Audit tab={id} />;
    case "receipts":
      return id ? <ReceiptPage key={id} id={id} /> : <NoSuchPage />;
    case "admin":
      return <Admin tab={id} />;
    case "webhooks":
      return id ? <WebhookPage key={id} id={id} /> : <NoSuchPage />;
    case "account":
      return <Account />;
    default:
      return <NoSuchPage />;
  }
}

/** The area that a page belongs to, where its address begins otherwise. */
const parents: Record<string, string> = {
  sweeps: "alerts",
  logs: "alerts",
  siems: "alerts",
  reports: "investigations",
  objects: "workspace",
  values: "lookup",
  allowlist: "lookup",
  retractions: "sources",
  blocklists: "sources",
  webhooks: "admin",
};

function Shell({ me }: { me: Caller }): VNode {
  const path = usePath();
  useEffect(() => (me.read_only ? undefined : followChanges(me.user_id)), []);
  const here = parents[path[0] ?? ""] ?? path[0] ?? "overview";
  const areas: [IconName, string, boolean][] = [
    ["overview", "Overview", true],
    ["alerts", "Alerts", true],
    ["investigations", "Investigations", true],
    ["workspace", "Workspace", true],
    ["lookup", "Look up", true],
    ["sources", "Sources", true],
    ["samples", "Samples", true],
    ["rules", "Rules", true],
    ["redteam", "Red team", runsInstallation()],
    ["audit", "Audit", holds("audit.read")],
    ["admin", "Admin", holds("admin.users")],
  ];
  return (
    <div class={`shell ${asOf() || me.read_only ? "past" : ""}`}>
      <a class="skip" href="#content">
        Skip to the content
      </a>
      <aside>
        <Link class="brand" to="/overview">
          <Icon name="custody" /> Custody
        </Link>
        <nav aria-label="Areas">
          {areas.map(
            ([area, label, shown]) =>
              shown && (
                <Link key={area} to={`/${area}`} current={area === here}>
                  <Icon name={area} /> {label}
                </Link>
              ),
          )}
        </nav>
        <footer>
          <Link to="/account" current={here === "account"}>
            <span class="who">
              {me.username} <small>{me.read_only ? "replay" : words(me.role)}</small>
            </span>
          </Link>
          <div class="row">
            <ThemeSwitch />
            <Action class="quiet" run={logOut}>
              Log out
            </Action>
          </div>
        </footer>
      </aside>
      <header class="bar">
        <SearchBox />
        <PastBanner />
        {holds("audit.read") && <TimeControl />}
        {runsInstallation() && <KillSwitch />}
        <PastSteps />
      </header>
      <main id="content" tabIndex={-1}>
        {asOf() && !holds("audit.read") ? (
          <Empty title="The past is for auditors">This address names an earlier moment. Go back to the present to see the page.</Empty>
        ) : (
          <>
            {pageAt(path)}
            <Absence />
          </>
        )}
      </main>
      <Notices />
      <LoginAgain />
    </div>
  );
}

function App(): VNode | null {
  const me = caller.use();
  return me === undefined ? null : me === null ? <Login /> : <Shell key={me.user_id} me={me} />;
}

addEventListener("keydown", (event) => {
  const search = document.querySelector<HTMLElement>("main input[type=search]") ?? document.querySelector<HTMLElement>(".finder input");
  if (event.key !== "/" || !search || (event.target as HTMLElement).matches("input, textarea, select, [contenteditable]")) return;
  event.preventDefault();
  search.focus();
});
// A file that misses its target must not replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());

identify().catch(() => caller.set(null));
render(<App />, document.body);
