import { useLayoutEffect } from "preact/hooks";

const typing = "input:not([type=checkbox]), textarea, select, dialog, [contenteditable]";

/** A hook: what single keys do anywhere on the page, but in a field or a dialog. */
export function useKeys(actions: Record<string, (event: KeyboardEvent) => void>): void {
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent): void => {
      if (event.ctrlKey || event.metaKey || event.altKey || (event.target as HTMLElement).closest(typing)) return;
      actions[event.key]?.(event);
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
}
