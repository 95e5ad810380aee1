import type { VNode } from "preact";
import { Link, withParams } from "../core/router";

export interface Sign {
  id: string;
  value: string;
  relation: "exact" | "covers" | "related";
  live: boolean;
  reason: string | null;
  tlp: string | null;
  sources: string[];
  known_since: string;
}

/** What a look-up says of one input. */
export interface Finding {
  input: string;
  kind: string | null;
  value: string | null;
  live: boolean;
  allowed: boolean;
  indicators: Sign[];
  objects: number;
  last_alert_at?: string | null;
}

/** A spelling that no mail or chat program makes a link of when it is copied there. The server reads it back. */
export function defang(value: string): string {
  const [, scheme = "", host = "", rest = ""] = /^([a-z][a-z0-9+.-]*:\/\/)?([^/?]*)(.*)$/is.exec(value) ?? [];
  return scheme.replace(/^http/i, "hxxp") + host.replace(/\[([.@])\]|([.@])/g, "[$1$2]") + rest;
}

export function Defanged(props: { value: string }): VNode {
  return <code class="value">{defang(props.value)}</code>;
}

export function pageOfValue(value: string): string {
  return withParams("/values", { value });
}

export function ValueLink({ value }: { value: string }): VNode {
  return (
    <Link to={pageOfValue(value)}>
      <Defanged value={value} />
    </Link>
  );
}

export function lines(text: string | undefined): string[] {
  return (text ?? "")
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
