import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { pageSize } from "../parts/table";

/** Pages of a list that is not the page's main one, whose page is in the address. */
export function Turner(props: { page: number; size: number; total: number; turn: (page: number) => void }): VNode | null {
  const { page, size, total, turn } = props;
  if (page === 1 && total <= size) return null;
  return (
    <nav class="pager" aria-label="Pages">
      <span>
        {Math.min((page - 1) * size + 1, total)}–{Math.min(page * size, total)} of {total.toLocaleString("en")}
      </span>
      <button type="button" disabled={page === 1} onClick={() => turn(page - 1)}>
        Previous
      </button>
      <button type="button" disabled={page * size >= total} onClick={() => turn(page + 1)}>
        Next
      </button>
    </nav>
  );
}

/** Shows a list that was read whole, a page at a time. */
export function Sliced<T>({ rows, size = pageSize, children }: { rows: T[]; size?: number; children: (rows: T[]) => ComponentChildren }): VNode {
  const [page, turn] = useState(1);
  return (
    <div>
      {children(rows.slice((page - 1) * size, page * size))}
      <Turner page={page} size={size} total={rows.length} turn={turn} />
    </div>
  );
}
