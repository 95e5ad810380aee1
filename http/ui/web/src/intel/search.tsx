import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useRead, type Reading } from "../core/api";
import { address, go, href, withParams } from "../core/router";
import { Badge, Loaded } from "../parts/layout";
import { openLookUp } from "./lookup";
import { defang, lines, pageOfValue } from "./value";

interface Hit {
  kind: "list" | "value" | "object" | "investigation" | "sample" | "rule" | "alert";
  id: string;
  title: string;
  snippet: string;
}

function placeOf({ kind, id }: Hit): string {
  if (kind === "list") return withParams("/lookup", { value: id });
  if (kind === "value") return pageOfValue(id);
  return `/${kind}s/${encodeURIComponent(id)}`;
}

/** How many of its words look like values. Only the server can tell whether they are. */
function valuesIn(text: string): number {
  return text.split(/[\s,;]+/).filter((word) => /[\w\])}][.:@]+[\w/]|\[[.:@]\]|^[0-9a-f]{32,}$/i.test(word)).length;
}

/** A hook: the text, once it has not changed for a moment. */
export function useSettled(text: string, milliseconds = 200): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), milliseconds);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

/** Searches everything that the caller may read. Ctrl+K goes to it, the arrows choose, and Enter opens. */
export function SearchBox(): VNode {
  const field = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [focused, setFocused] = useState(false);
  const [chosen, setChosen] = useState(0);
  const [entered, setEntered] = useState(false);
  const typed = text.trim();
  const q = useSettled(typed);
  const answer = useRead<{ items: Hit[] }>(q && focused && valuesIn(q) < 2 ? withParams("/api/search", { q }) : null);
  const asList: Hit = { kind: "list", id: typed, title: "Look up each of these values", snippet: "" };
  const reading: Reading<{ items: Hit[] }> = valuesIn(typed) > 1 ? { data: { items: [asList] } } : q === typed ? answer : {};
  const unheard: Hit = { kind: "value", id: typed, title: typed, snippet: "Nothing matches. See what is known of it as a value." };
  const isUnheard = reading.data?.items.length === 0 && valuesIn(typed) === 1 && !/\s/.test(typed);
  const hits = isUnheard ? [unheard] : (reading.data?.items ?? []);
  const open = focused && typed !== "";

  const visit = (hit: Hit): void => {
    if (hit.kind === "list") openLookUp(hit.id);
    else go(placeOf(hit));
    document.getElementById("content")?.focus({ preventScroll: true });
  };
  // The field would join the lines of a list.
  const paste = (event: ClipboardEvent): void => {
    const pasted = event.clipboardData?.getData("text/plain") ?? "";
    if (lines(pasted).length < 2) return;
    event.preventDefault();
    visit({ ...asList, id: pasted });
  };
  const type = (next: string): void => {
    setText(next);
    setChosen(0);
    setEntered(false);
  };
  const press = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: hits.length - 1 }[event.key];
    if (event.key === "Enter") setEntered(true);
    if (event.key === "Escape") type("");
    if (step === undefined || hits.length === 0) return;
    event.preventDefault();
    setChosen((chosen + step) % hits.length);
  };
  // Enter may come before the answer does.
  useEffect(() => void (entered && hits[chosen] && visit(hits[chosen])), [entered, hits[chosen]?.id]);
  useEffect(() => type(""), [address.use()]);
  useEffect(() => void document.getElementById(`hit-${chosen}`)?.scrollIntoView({ block: "nearest" }), [chosen]);
  useEffect(() => {
    const summon = (event: KeyboardEvent): void => {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      field.current?.focus();
    };
    addEventListener("keydown", summon);
    return () => removeEventListener("keydown", summon);
  }, []);

  const follow = (event: MouseEvent, hit: Hit): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(hit);
  };
  return (
    <div class="finder" role="search">
      <input
        ref={field}
        type="search"
        role="combobox"
        list={undefined}
        placeholder="Search or paste values (Ctrl+K)"
        aria-label="Search everything"
        aria-expanded={open}
        aria-controls="hits"
        aria-activedescendant={open && hits[chosen] ? `hit-${chosen}` : undefined}
        autocomplete="off"
        value={text}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={press}
        onPaste={paste}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
      />
      {open && (
        // A press on a result must not take the focus, which would close the list before the click.
        <div class="hits" id="hits" role="listbox" aria-label="Results" tabIndex={-1} onMouseDown={(event) => event.preventDefault()}>
          <Loaded from={reading}>
            {() =>
              hits.length === 0 ? (
                <p role="status">Nothing that you may read matches.</p>
              ) : (
                hits.map((hit, i) => (
                  <a
                    key={hit.kind + hit.id}
                    id={`hit-${i}`}
                    role="option"
                    aria-selected={i === chosen}
                    tabIndex={-1}
                    href={href(placeOf(hit))}
                    onClick={(event) => follow(event, hit)}
                  >
                    <span class="clamp">{hit.kind === "value" ? defang(hit.title) : hit.title}</span>
                    <Badge of={hit.kind} />
                    <small class="clamp">{hit.snippet}</small>
                  </a>
                ))
              )
            }
          </Loaded>
        </div>
      )}
    </div>
  );
}
