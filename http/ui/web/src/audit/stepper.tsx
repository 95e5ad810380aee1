import type { VNode } from "preact";
import { useAnswer } from "../core/api";
import { attempt } from "../core/notices";
import { address } from "../core/router";
import { useKeys } from "../parts/keys";
import { byWhom, happening, type Direction, type HistoryEvent } from "./history";

const keys: Record<string, Direction> = { p: "previous", n: "next" };

/** Steps wait for each other, so that three quick presses go three steps. */
let stepping = Promise.resolve();

interface StepperProps {
  /** Finds a neighbour of what the address names when it is called. */
  find: (direction: Direction) => Promise<HistoryEvent | undefined>;
  /** Prepares the way to an event, and gives what goes there. */
  approach: (event: HistoryEvent) => Promise<() => void>;
}

export function Stepper({ find, approach }: StepperProps): VNode {
  const { data } = useAnswer(address.use().href, async () => {
    const [previous, next] = await Promise.all([find("previous"), find("next")]);
    return { previous, next };
  });
  const step = (direction: Direction): void => {
    const take = async (): Promise<void> => {
      const from = address.value;
      const event = await find(direction);
      const arrive = event && (await approach(event));
      if (address.value === from) arrive?.();
    };
    stepping = stepping.then(() => attempt(take));
  };
  const press = (event: KeyboardEvent): void => void (!event.repeat && step(keys[event.key]!));
  useKeys({ p: press, n: press });
  return (
    <div class="row stepper">
      {Object.entries(keys).map(([key, direction]) => {
        const event = data?.[direction];
        // A button that is really disabled would drop the focus at the end of the history.
        return (
          <button
            key={key}
            aria-keyshortcuts={key}
            aria-disabled={data && !event}
            title={event ? `${happening(event)} ${byWhom(event)}` : data && `There is no ${direction} event`}
            onClick={() => step(direction)}
          >
            {direction === "previous" ? "Previous event" : "Next event"} <kbd aria-hidden="true">{key}</kbd>
          </button>
        );
      })}
    </div>
  );
}
