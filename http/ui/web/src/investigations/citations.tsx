import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useRead, type Paged } from "../core/api";
import { words } from "../core/format";
import { withParams } from "../core/router";
import { useSettled } from "../intel/search";
import { Mark } from "../intel/standing";
import { members, setOf } from "../parts/drafts";
import { useField } from "../parts/forms";
import { Loaded } from "../parts/layout";
import { Name } from "../parts/name";
import { Label } from "./object";
import type { Filed, Hypothesis } from "./types";

const offered = 8;

function Cited(props: { label: string; ids: string[]; remove: (id: string) => void }): VNode {
  return (
    <fieldset class="checks">
      <legend>{props.label}</legend>
      {props.ids.length === 0 && <span class="about">Nothing yet</span>}
      {props.ids.map((id) => (
        <div key={id} class="choice">
          <span>
            <Name id={id} />
          </span>
          <button type="button" class="link" onClick={() => props.remove(id)}>
            Remove
          </button>
        </div>
      ))}
    </fieldset>
  );
}

/** The fields for what speaks for and against a hypothesis. Citing an object on one side takes it off the other. */
export function CitationFields({ of, path }: { of?: Hypothesis; path: string }): VNode {
  const [pro, setPro, proField] = useField("supporting_evidence", "Supported by", setOf(of?.supporting_evidence ?? []), true);
  const [con, setCon, conField] = useField("refuting_evidence", "Refuted by", setOf(of?.refuting_evidence ?? []), true);
  const [text, setText] = useState("");
  const found = useRead<Paged<Filed>>(withParams(`${path}/evidence`, { q: useSettled(text.trim()), page_size: offered }));
  const cite = (id: string, side?: "For" | "Against"): void => {
    const placed = (set: string, here: boolean): string => setOf([...members(set).filter((other) => other !== id), ...(here ? [id] : [])]);
    setPro(placed(pro, side === "For"));
    setCon(placed(con, side === "Against"));
  };
  const offer = ({ object, label, retracted }: Filed): VNode => (
    <div key={object.id} class="choice">
      <span>
        {object.type === "relationship" ? <Label of={object} /> : label} <small>{words(object.type)}</small> <Mark of={{ retracted }} />
      </span>
      {(["For", "Against"] as const).map((side) => (
        <button
          key={side}
          type="button"
          aria-label={`${side}: ${label} (${words(object.type)})`}
          aria-pressed={members(side === "For" ? pro : con).includes(object.id)}
          onClick={() => cite(object.id, side)}
        >
          {side}
        </button>
      ))}
    </div>
  );
  return (
    <>
      {proField}
      {conField}
      <div class="columns">
        <Cited label="Supported by" ids={members(pro)} remove={cite} />
        <Cited label="Refuted by" ids={members(con)} remove={cite} />
      </div>
      <input
        type="search"
        placeholder="Find evidence to cite"
        aria-label="Find evidence to cite"
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
      <div class="choices">
        <Loaded from={found}>
          {({ items, total }) => (
            <>
              {items.map(offer)}
              {total === 0 && <div class="about">No evidence matches.</div>}
              {total > offered && <div class="about">and {(total - offered).toLocaleString("en")} more; type to narrow them down</div>}
            </>
          )}
        </Loaded>
      </div>
    </>
  );
}
