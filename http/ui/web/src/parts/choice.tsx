import type { VNode } from "preact";
import { labelled } from "../core/format";

/** A list to choose from, where the rest of the screen depends on the choice. */
export function Choice(props: { label: string; value: string; choices: string[] | Map<string, string>; choose: (value: string) => void }): VNode {
  return (
    <label class="field">
      <span>{props.label}</span>
      <select value={props.value} onChange={(event) => props.choose(event.currentTarget.value)}>
        {labelled(props.choices).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}
