// Code on a page: one text to read or edit, or two side by side.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Editor, Problem, Text } from "./codemirror";

type Library = typeof import("./codemirror");

/** A hook: CodeMirror once it has arrived, or null if it will not. */
function useLibrary(): Library | null | undefined {
  const [library, setLibrary] = useState<Library | null>();
  useEffect(() => void import("./codemirror").then(setLibrary, () => setLibrary(null)), []);
  return library;
}

interface CodeProps extends Text {
  language: string;
  problems?: Problem[];
  /** Without it, the text can only be read. */
  typed?: (text: string) => void;
}

export function Code(props: CodeProps): VNode {
  const { label, text, language, problems = [] } = props;
  const library = useLibrary();
  const box = useRef<HTMLDivElement>(null);
  const latest = useRef(props);
  const [editor, setEditor] = useState<Editor>();
  latest.current = props;
  useEffect(() => {
    const made = library?.edit(box.current!, props, props.typed && ((typed) => latest.current.typed?.(typed)));
    setEditor(made);
    return () => made?.destroy();
  }, [library, label, !props.typed]);
  useEffect(() => editor?.show(latest.current.text), [editor, text]);
  useEffect(() => editor?.speak(language), [editor, language]);
  useEffect(() => editor?.mark(problems.filter(({ line }) => line > 0)), [editor, JSON.stringify(problems)]);
  return (
    <div class="field">
      {library === undefined && <p class="loading">Loading…</p>}
      {library === null && (
        <textarea
          class="code"
          rows={14}
          aria-label={label}
          value={text}
          readOnly={!props.typed}
          onInput={(event) => props.typed?.(event.currentTarget.value)}
        />
      )}
      <div ref={box} class="source single" hidden={!library} />
      <div class="field" role="status">
        {problems.map(({ line, message }, i) => (
          <p key={i} class="problem">
            {line > 0 && !props.typed && `Line ${line}:`}
            {line > 0 && props.typed && (
              <button type="button" class="link" onClick={() => editor?.goTo(line)}>
                Line {line}:
              </button>
            )}{" "}
            {message}
          </p>
        ))}
      </div>
    </div>
  );
}

/** Two texts, with what differs marked. */
export function SideBySide({ left, right, language }: { left: Text; right: Text; language: string }): VNode {
  const library = useLibrary();
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const view = library?.compare(box.current!, left, right, language);
    return () => view?.destroy();
  }, [library, left.label, left.text, right.label, right.text, language]);
  return (
    <div class="field">
      <div class="halves">
        {[left, right].map(({ label, text }, i) => (
          <div key={i}>
            <strong>{label}</strong>
            {library === null && <pre tabIndex={0}>{text}</pre>}
          </div>
        ))}
      </div>
      {library === undefined && <p class="loading">Loading…</p>}
      <div ref={box} class="source" hidden={!library} />
      {left.text === right.text && <small>The two texts are the same.</small>}
    </div>
  );
}
