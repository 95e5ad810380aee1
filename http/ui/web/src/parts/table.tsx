import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { useRead, type Paged } from "../core/api";
import { labelled, words } from "../core/format";
import { setParams, useParam, withParams } from "../core/router";
import { DraftScope } from "./drafts";
import { Loaded } from "./layout";

/** Cells by their heading. A column of buttons has the heading "". */
export type Columns<T> = Record<string, (row: T) => ComponentChildren>;

const idNames = ["key_id", "token_id", "scenario_id", "batch_id", "user_id"];

/** Rows move as the list refreshes, and a dialog that is open in one must move with it. */
function keysOf(rows: unknown[]): string[] {
  type Row = { id?: unknown; object?: { id?: unknown }; [name: string]: unknown } | null;
  const ids = (rows as Row[]).map((row) => row?.id ?? row?.object?.id ?? idNames.map((name) => row?.[name]).find(Boolean));
  const telling = !ids.includes(undefined) && new Set(ids).size === ids.length;
  return ids.map((id, i) => String(telling ? id : i));
}

export function Table<T>(props: { rows: T[]; columns: Columns<T>; empty?: ComponentChildren }): VNode {
  const columns = Object.entries(props.columns);
  const keys = keysOf(props.rows);
  if (props.rows.length === 0) return <>{props.empty}</>;
  return (
    <div class="table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map(([heading]) => (
              <th key={heading} scope="col">
                {heading || <span class="spoken">Actions</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.rows.map((row, i) => (
            <tr key={keys[i]}>
              {columns.map(([heading, cell]) => (
                <td key={heading} class={heading ? undefined : "actions"}>
                  <DraftScope.Provider value={keys[i]!}>{cell(row)}</DraftScope.Provider>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export const pageSize = 25;

export function usePage(): number {
  return Math.max(Number(useParam("page")) || 1, 1);
}

/** Without a total, a full page is taken to have another after it. */
export function Pager(props: { shown: number; total?: number; size?: number }): VNode | null {
  const { size = pageSize } = props;
  const page = usePage();
  const before = (page - 1) * size;
  const more = props.total === undefined ? props.shown === size : before + props.shown < props.total;
  if (page === 1 && !more) return null;
  return (
    <nav class="pager" aria-label="Pages">
      <span>
        {props.shown ? `${before + 1}–${before + props.shown}` : "No more"}{" "}
        {props.total !== undefined && `of ${props.total.toLocaleString("en")}`}
      </span>
      <button disabled={page === 1} onClick={() => setParams({ page: page - 1 })}>
        Previous
      </button>
      <button disabled={!more} onClick={() => setParams({ page: page + 1 })}>
        Next
      </button>
    </nav>
  );
}

/** A list of the workbench API. One that the change stream does not tell of says after how many milliseconds to read again. */
export function PagedTable<T>(props: { path: string; columns: Columns<T>; empty: ComponentChildren; again?: (rows: T[]) => number }): VNode {
  const path = withParams(props.path, { page: usePage(), page_size: pageSize });
  return (
    <Loaded from={useRead<Paged<T>>(path, { again: ({ items }) => props.again?.(items) ?? false })}>
      {({ items, total }) => (
        <>
          <Table rows={items} columns={props.columns} empty={props.empty} />
          <Pager shown={items.length} total={total} />
        </>
      )}
    </Loaded>
  );
}

/** A list of the sample or the red team API, which is read again while any row is busy. */
export function WindowTable<T>(props: { path: string; columns: Columns<T>; empty: ComponentChildren; busy?: (row: T) => boolean }): VNode {
  const rowsOf = (answer: T[] | { items: T[] }): T[] => (Array.isArray(answer) ? answer : answer.items);
  const reading = useRead<T[] | { items: T[] }>(withParams(props.path, { offset: (usePage() - 1) * pageSize, limit: pageSize }), {
    again: (answer) => rowsOf(answer).some((row) => props.busy?.(row)) && 1000,
  });
  return (
    <Loaded from={reading}>
      {(answer) => (
        <>
          <Table rows={rowsOf(answer)} columns={props.columns} empty={props.empty} />
          <Pager shown={rowsOf(answer).length} />
        </>
      )}
    </Loaded>
  );
}

/** A parameter of the address that is typed. It applies on Enter, or on leaving the field. */
export function Search(props: { name: string; label: string }): VNode {
  const value = useParam(props.name);
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => void (field.current!.value = value), [value]);
  return (
    <input
      type="search"
      name={props.name}
      placeholder={props.label}
      aria-label={props.label}
      ref={field}
      onChange={(event) => setParams({ [props.name]: event.currentTarget.value })}
    />
  );
}

/** A parameter of the address that is chosen. */
export function Filter(props: { name: string; any: string; of: string[] | Map<string, string>; label?: string }): VNode {
  return (
    <select
      aria-label={props.label ?? words(props.name)}
      value={useParam(props.name)}
      onChange={(event) => setParams({ [props.name]: event.currentTarget.value })}
    >
      <option value="">{props.any}</option>
      {labelled(props.of).map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}
