import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { caller, useNames, useRead, type Paged } from "../core/api";
import { count, labelled, number } from "../core/format";
import { address, Link, withParams } from "../core/router";
import { useKeys } from "../parts/keys";
import { Badge, Empty, Loaded, Marking, Time } from "../parts/layout";
import { Name } from "../parts/name";
import { Filter, Pager, pageSize, Search, Table, usePage } from "../parts/table";
import { Area } from "./area";
import { AlertStatus } from "./related";
import { mayTriage, Triage } from "./triage";
import { alerts, severities, titleOf, type Alert } from "./types";

const filterNames = ["status", "severity", "kind", "assignee_id", "value", "rule_id", "object_id", "batch_id"];
const statuses = new Map([...labelled(["new", "acknowledged", "closed"]), ["all", "Open or closed"]]);

/** A page holds no more than one request can change. */
const sizes = new Map([
  ["100", "100 a page"],
  ["200", "200 a page"],
]);

export function Queue(): VNode {
  const given = address.use().searchParams;
  const filters = Object.fromEntries(filterNames.map((name) => [name, given.get(name)?.trim()]));
  const size = sizes.has(given.get("rows") ?? "") ? Number(given.get("rows")) : pageSize;
  const path = withParams(alerts, {
    ...filters,
    status: filters.status === "all" ? "" : filters.status || "open",
    assignee_id: filters.assignee_id === "me" ? caller.value?.user_id : filters.assignee_id,
    page: usePage(),
    page_size: size,
  });
  const named = filters.rule_id || filters.object_id;
  return (
    <Area section="Alerts">
      <div class="row filters">
        <Search name="value" label="An indicator's value" />
        <Filter name="status" any="Open" of={statuses} />
        <Filter name="severity" any="Any severity" of={severities} />
        <Filter name="kind" any="Any kind" of={["indicator", "rule", "sample", "overflow"]} />
        <Filter name="assignee_id" label="Assigned to" any="Any assignee" of={new Map([["me", "Me"], ...useNames()])} />
        <Filter name="rows" any={`${pageSize} a page`} of={sizes} />
        {(named || filters.batch_id) && (
          <span class="about">
            Only those of {named ? <Name id={named} /> : "one batch of logs"}. <Link to="/alerts">Show all</Link>
          </span>
        )}
      </div>
      <Loaded from={useRead<Paged<Alert>>(path)}>
        {({ items, total }) => (
          <>
            <Rows key={path} rows={items} total={total} filtered={Object.values(filters).some(Boolean)} />
            <Pager shown={items.length} total={total} size={size} />
          </>
        )}
      </Loaded>
    </Area>
  );
}

function focusOn(alert: Alert | undefined): void {
  const row = alert && document.getElementById(`alert-${alert.id}`);
  row?.querySelector("a")?.focus({ preventScroll: true });
  row?.closest("tr")?.scrollIntoView({ block: "nearest" });
}

/** A hook: the row that last had the focus. It stays with its alert as others arrive, and passes to the next when that leaves. */
function useCursor(rows: Alert[]): [Alert | undefined, (id: string) => void] {
  const [id, point] = useState<string>();
  const place = useRef(-1);
  const found = rows.findIndex((row) => row.id === id);
  place.current = found >= 0 ? found : Math.min(place.current, rows.length - 1);
  const current = rows[place.current];
  useLayoutEffect(() => {
    if (current?.id === id) return;
    point(current?.id);
    if (document.activeElement === document.body) focusOn(current);
  });
  const move = (step: number) => () => focusOn(rows[Math.max(0, Math.min(place.current + step, rows.length - 1))]);
  useKeys({ j: move(1), k: move(-1) });
  return [current, point];
}

/** Only rows that are on the screen are ever changed: a selected one that has left may have been closed by a colleague. */
function Rows({ rows, total, filtered }: { rows: Alert[]; total: number; filtered: boolean }): VNode {
  const [current, point] = useCursor(rows);
  const [ticked, setTicked] = useState<string[]>([]);
  const selected = rows.filter(({ id }) => ticked.includes(id));
  const toggle = (id: string): void => setTicked((ids) => (ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]));
  const toggleAll = (): void => setTicked(selected.length === rows.length ? [] : rows.map(({ id }) => id));
  const clear = (): void => setTicked([]);
  const [deeds, setDeeds] = useState(0);
  const done = (): void => {
    clear();
    setDeeds((n) => n + 1);
  };
  // A dialog cannot give the focus back to a row that it has closed.
  useEffect(() => void (document.activeElement === document.body && focusOn(current)), [deeds]);
  useKeys(mayTriage() ? { x: () => current && toggle(current.id), X: toggleAll, Escape: clear } : {});
  return (
    <div class="queue">
      <div class="row triage">
        {mayTriage() && rows.length > 0 && (
          <label>
            <input
              type="checkbox"
              aria-keyshortcuts="Shift+X"
              checked={selected.length === rows.length}
              indeterminate={selected.length > 0 && selected.length < rows.length}
              onChange={toggleAll}
            />{" "}
            Select all
          </label>
        )}
        <span class="about" role="status">
          {selected.length > 0 ? `${number(selected.length)} selected` : total > 0 && count(total, "alert")}
        </span>
        <div class="row push">
          {mayTriage() && <Triage targets={selected.length > 0 ? selected : current ? [current] : []} shown={rows} done={done} />}
        </div>
      </div>
      <Table
        rows={rows}
        columns={{
          Alert: (alert) => (
            <div id={`alert-${alert.id}`} class={`subject ${alert === current ? "current" : ""}`} onFocusIn={() => point(alert.id)}>
              {mayTriage() && (
                <input type="checkbox" aria-label={`Select ${titleOf(alert)}`} checked={selected.includes(alert)} onChange={() => toggle(alert.id)} />
              )}
              <span>
                <Link to={`/alerts/${alert.id}`}>{titleOf(alert)}</Link> <Marks of={alert} />
              </span>
            </div>
          ),
          Severity: ({ severity }) => <Badge of={severity} />,
          Status: (alert) => <AlertStatus of={alert} />,
          Matches: (alert) => number(alert.count),
          "Last seen": (alert) => <Time at={alert.last_seen} />,
          Assignee: (alert) => <Name id={alert.assignee_id} />,
        }}
        empty={
          <Empty title={filtered ? "No alert matches" : "No alert is open"}>
            An alert opens when a log or a sensor shows a live value, a rule fires, or a sample is malicious. It appears here by itself.
          </Empty>
        }
      />
      {rows.length > 0 && <Keys />}
    </div>
  );
}

export function Marks({ of }: { of: Alert }): VNode {
  return (
    <>
      <Marking tlp={of.tlp} /> {of.retroactive && <Badge of="retroactive" />}{" "}
      {of.retracted_evidence && <Badge of="retracted" label="retracted evidence" />}
    </>
  );
}

function Keys(): VNode {
  return (
    <p class="about keys">
      <kbd>j</kbd> and <kbd>k</kbd> move, and <kbd>Enter</kbd> opens.{" "}
      {mayTriage() && (
        <>
          <kbd>x</kbd> selects, <kbd>X</kbd> selects all and <kbd>Esc</kbd> none. With none selected, a button acts on the marked row.
        </>
      )}
    </p>
  );
}
