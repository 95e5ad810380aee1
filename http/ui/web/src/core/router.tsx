// The address is the only state of navigation, so every view can be bookmarked.
import type { ComponentChildren, VNode } from "preact";
import { Store } from "./store";

const base = "/ui";

export const address = new Store(new URL(location.href));
addEventListener("popstate", () => address.set(new URL(location.href)));

/** The moment that the pages show, or "" for the present. */
export function asOf(): string {
  return address.value.searchParams.get("as_of") ?? "";
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // it then names nothing, and the page says so
  }
}

/** The parts of the path below /ui. */
export function partsOf(url: URL): string[] {
  return url.pathname.slice(base.length).split("/").filter(Boolean).map(decode);
}

export function usePath(): string[] {
  return partsOf(address.use());
}

export type Params = Record<string, string | number | undefined>;

/** Adds to a path the parameters that have a value. */
export function withParams(path: string, params: Params): string {
  const url = new URL(path, location.origin);
  for (const [name, value] of Object.entries(params)) {
    if (value === "" || value === undefined) url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  return url.pathname + url.search;
}

/** The address of a page, at the moment that is being shown unless it names its own. An empty as_of names the present. */
export function href(to: string): string {
  const own = new URL(to, location.origin).searchParams.get("as_of");
  return withParams(base + to, { as_of: own ?? asOf() });
}

function visit(url: string, replace: boolean): void {
  history[replace ? "replaceState" : "pushState"](null, "", url);
  address.set(new URL(location.href));
}

export function go(to: string): void {
  visit(href(to), false);
  scrollTo(0, 0);
}

/** Changes parameters of the present address. Unless they name a page of a list, it goes back to the first. */
export function setParams(params: Params, replace = false): void {
  visit(withParams(location.href, { page: "", ...params }), replace);
}

export function useParam(name: string): string {
  return address.use().searchParams.get(name) ?? "";
}

export function Link(props: { to: string; class?: string; current?: boolean; title?: string; children: ComponentChildren }): VNode {
  const follow = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(props.to);
  };
  return (
    <a href={href(props.to)} class={props.class} title={props.title} aria-current={props.current ? "page" : undefined} onClick={follow}>
      {props.children}
    </a>
  );
}
