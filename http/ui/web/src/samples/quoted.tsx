// A sample's own words, which its author chose to mislead.
import type { VNode } from "preact";
import { Link } from "../core/router";
import { defang } from "../intel/value";
import { useName } from "../parts/name";
import type { Analysis } from "./types";

/** These turn the text after them around, so that a name that ends in "fdp.exe" reads "exe.pdf". */
const reordering = /[\u202a-\u202e\u2066-\u2069]/g;

/** Text in the order in which it is stored. */
export function inOrder(text: string): string {
  return text.replace(reordering, (mark) => `[U+${mark.charCodeAt(0).toString(16).toUpperCase()}]`);
}

/** What a mail or chat program would make a link of. The look-behind keeps a long word from being tried at every letter. */
const linkable = /(?<![\w.+-])(?:[a-z][a-z0-9+.-]*:\/\/|www\.|[\w.+-]+@(?=[\w-]+\.\w))[^\s<>"']*[^\s<>"'.,;:!?)]/gi;

/** Text in order, with its URLs and mail addresses defanged. */
export function quoted(text: string): string {
  return inOrder(text).replace(linkable, defang);
}

export function nameOf({ sample_name }: Analysis): string {
  return inOrder(sample_name) || "(no name)";
}

export function SampleLink({ id }: { id: string }): VNode {
  const name = useName(id);
  return <Link to={`/samples/${id}`}>{name === undefined ? "…" : inOrder(name) || "(no name)"}</Link>;
}
