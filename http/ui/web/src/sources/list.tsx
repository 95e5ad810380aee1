import type { VNode } from "preact";
import { may } from "../core/api";
import { number } from "../core/format";
import { Action } from "../parts/forms";
import { Empty, Time } from "../parts/layout";
import { PagedTable } from "../parts/table";
import { AddSource } from "./add";
import { Area } from "./area";
import { Health, mayPoll, poll, SourceLink } from "./health";
import { kinds, sources, type Source } from "./types";

export function Sources(): VNode {
  return (
    <Area section="Sources" actions={may("intel.manage") && <AddSource />}>
      <PagedTable<Source>
        path={sources}
        columns={{
          Source: ({ id, name, kind }) => (
            <>
              <SourceLink id={id} name={name} />
              <small>{kinds.get(kind)}</small>
            </>
          ),
          Health: (source) => (
            <>
              <Health of={source} />
              {source.last_error && <small class="cause">{source.last_error}</small>}
            </>
          ),
          "Last success": (source) => <Time at={source.last_success_at} />,
          "Next poll": (source) => <Time at={source.next_poll_at} />,
          "Live values": (source) => number(source.live_values),
          "Only here": (source) => number(source.only_here),
          Alerts: (source) => number(source.alerts),
          "": (source) => mayPoll(source) && <Action run={() => poll(source)}>Poll now</Action>,
        }}
        empty={
          <Empty title="No sources yet">
            A source is a feed that Custody polls: a list, a CSV table, a STIX file, a MISP feed or a TAXII collection. Nothing is fetched
            until one is added.
          </Empty>
        }
      />
    </Area>
  );
}
