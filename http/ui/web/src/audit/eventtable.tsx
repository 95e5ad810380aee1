import type { ComponentChildren, VNode } from "preact";
import { useRead } from "../core/api";
import { setParams, useParam, withParams } from "../core/router";
import { Loaded } from "../parts/layout";
import { Table, type Columns } from "../parts/table";
import type { HistoryEvent, HistoryPage } from "./history";

/** Events, a page at a time. The place in the list is kept as the page, so that a new filter starts from the beginning. */
export function EventTable(props: { path: string; newestFirst?: boolean; columns: Columns<HistoryEvent>; empty: ComponentChildren }): VNode {
  const place = useParam("page");
  const from = props.newestFirst ? { before: place || Number.MAX_SAFE_INTEGER } : { after: place };
  return (
    <Loaded from={useRead<HistoryPage>(withParams(props.path, { ...from, limit: 50 }))}>
      {({ items, next }) => (
        <>
          <Table rows={items} columns={props.columns} empty={props.empty} />
          <nav class="pager" aria-label="Pages">
            <span>{props.newestFirst ? "Newest" : "Oldest"} first</span>
            <button disabled={!place} onClick={() => setParams({})}>
              First
            </button>
            <button disabled={next === null} onClick={() => setParams({ page: next ?? "" })}>
              Next
            </button>
          </nav>
        </>
      )}
    </Loaded>
  );
}
