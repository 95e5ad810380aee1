// All that needs CodeMirror. It is a bundle of its own, which is fetched when a page first shows code.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yamlLanguage } from "@codemirror/lang-yaml";
import { bracketMatching, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { MergeView } from "@codemirror/merge";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { StyleModule } from "style-mod";

// CodeMirror gives a document a style element, which the policy refuses, and any root without a head a constructed sheet.
const headless = {
  ownerDocument: document,
  get adoptedStyleSheets(): CSSStyleSheet[] {
    return document.adoptedStyleSheets;
  },
  set adoptedStyleSheets(sheets: CSSStyleSheet[]) {
    document.adoptedStyleSheets = sheets;
  },
};
const mount = StyleModule.mount;
StyleModule.mount = (_, modules) => mount(headless as unknown as ShadowRoot, modules);

/** A language whose tokens each fit in a line. The first pattern that matches names the token. */
function tokens(patterns: [token: string | null, pattern: RegExp][]): Extension {
  return StreamLanguage.define({
    token(stream) {
      const found = patterns.find(([, pattern]) => stream.match(pattern));
      if (!found) stream.next();
      return found?.[0] ?? null;
    },
  });
}

const quoted = /^"(?:[^"\\]|\\.)*"?/;
const number = /^-?\d+(\.\d+)?/;

const languages: Record<string, Extension> = {
  yaml: yamlLanguage,
  hy: tokens([
    ["comment", /^;.*/],
    ["string", quoted],
    ["number", number],
    ["keyword", /^(defn|fn|setv|let|if|when|cond|do|for|[lsdg]for|and|or|not|in|return|True|False|None)(?![^\s()[\]{}])/],
    ["propertyName", /^:[\w-]+/],
    [null, /^[^\s()[\]{}";]+/],
  ]),
  prolog: tokens([
    ["comment", /^(%.*|\/\*.*?\*\/)/],
    ["string", quoted],
    ["string", /^'(?:[^'\\]|\\.)*'?/],
    ["number", number],
    ["keyword", /^(:-|->|\\\+|!)/],
    ["propertyName", /^[a-z]\w*(?=\()/],
    ["typeName", /^[A-Z_]\w*/],
    [null, /^\w+/],
  ]),
  yara: tokens([
    ["comment", /^(\/\/.*|\/\*.*?\*\/)/],
    ["string", quoted],
    ["string", /^\/(?:[^/\\]|\\.)+\/[is]*/],
    ["number", /^(0x[\da-f]+|\d+(\.\d+)?([KM]B)?)\b/i],
    ["keyword", /^(rule|private|global|import|include|meta|strings|condition|filesize|entrypoint|true|false)\b/],
    ["keyword", /^(and|or|not|all|any|none|of|them|for|in|at|i?contains|matches|defined|ascii|wide|nocase|fullword|xor|base64(wide)?)\b/],
    ["propertyName", /^[$#@!]\w+\*?/],
    [null, /^\w+/],
  ]),
  json: tokens([
    ["propertyName", /^"(?:[^"\\]|\\.)*"(?=\s*:)/],
    ["string", quoted],
    ["number", number],
    ["keyword", /^(true|false|null)/],
  ]),
};

export interface Problem {
  line: number;
  message: string;
}

export interface Text {
  label: string;
  text: string;
}

function basics(label: string): Extension {
  return [
    lineNumbers(),
    syntaxHighlighting(classHighlighter),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  ];
}

// A browser that types over highlighted text copies its style into an attribute, which the policy refuses.
const typeOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || !data || view.state.readOnly || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

export interface Editor {
  show(text: string): void;
  speak(language: string): void;
  mark(problems: Problem[]): void;
  goTo(line: number): void;
  destroy(): void;
}

/** Without typed, the text can only be read. Tab is left to the browser, so that the keyboard can leave. */
export function edit(parent: HTMLElement, { label, text }: Text, typed?: (text: string) => void): Editor {
  const language = new Compartment();
  let showing = false;
  const view = new EditorView({
    parent,
    doc: text,
    extensions: [
      basics(label),
      language.of([]),
      history(),
      bracketMatching(),
      lintGutter(),
      typeOver,
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorState.readOnly.of(!typed),
      EditorView.updateListener.of((update) => update.docChanged && !showing && typed?.(update.state.doc.toString())),
    ],
  });
  const lineAt = (line: number) => view.state.doc.line(Math.min(Math.max(line, 1), view.state.doc.lines));
  return {
    show(text) {
      if (view.state.toText(text).eq(view.state.doc)) return;
      showing = true;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
      showing = false;
    },
    speak: (name) => view.dispatch({ effects: language.reconfigure(languages[name] ?? []) }),
    mark(problems) {
      const marks = problems.map(({ line, message }) => {
        const { from, to } = lineAt(line);
        return { from, to, message, severity: "error" as const };
      });
      view.dispatch(setDiagnostics(view.state, marks));
    },
    goTo(line) {
      view.dispatch({ selection: { anchor: lineAt(line).from }, scrollIntoView: true });
      view.focus();
    },
    destroy: () => view.destroy(),
  };
}

export function compare(parent: HTMLElement, left: Text, right: Text, language: string): { destroy(): void } {
  const side = ({ label, text }: Text) => ({
    doc: text,
    extensions: [basics(label), languages[language] ?? [], EditorState.readOnly.of(true)],
  });
  return new MergeView({ parent, a: side(left), b: side(right), collapseUnchanged: { margin: 6, minSize: 20 } });
}
