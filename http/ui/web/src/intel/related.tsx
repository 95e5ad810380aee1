// What stands around an object in the workspace.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { LastAlert } from "../alerts/related";
import { dated, download, useRead, type Paged } from "../core/api";
import { count, words } from "../core/format";
import { Link, withParams } from "../core/router";
import { Label, ObjectLink, objectPath } from "../investigations/object";
import type { StixObject } from "../investigations/types";
import { Action } from "../parts/forms";
import { Badge, Card, Loaded, Marking, Time } from "../parts/layout";
import { Table } from "../parts/table";
import { Sliced, Turner } from "./paging";

const size = 10;
export const usesTechniques = /^(threat-actor|intrusion-set|campaign|malware|tool)--/;

interface Neighbour {
  object: StixObject;
  tlp: string | null;
  relation: string;
  direction: "out" | "in";
}

interface Technique {
  technique_id: string;
  name: string;
  active_rules: { id: string; name: string }[];
  last_alert_at: string | null;
  last_emulation: { run_id: string; status: string; executed_at: string | null } | null;
}

export function Neighbours({ id }: { id: string }): VNode {
  const path = `${objectPath(id)}/neighbours`;
  const [page, turn] = useState(1);
  return (
    <Card title="Neighbours">
      <Loaded from={useRead<Paged<Neighbour>>(withParams(path, { page, page_size: size }))}>
        {({ items, total }) => (
          <div>
            <Table
              rows={items}
              columns={{
                Link: ({ relation, direction }) => {
                  const said = words(relation.replace(/_refs?$/, ""));
                  return direction === "out" ? `${said} →` : `← ${said}`;
                },
                Object: ({ object, tlp }) => (
                  <>
                    <ObjectLink id={object.id} label={<Label of={object} />} /> <Marking tlp={tlp} />
                    <small>{words(object.type)}</small>
                  </>
                ),
              }}
              empty={<p class="about">Nothing in the workspace is linked to it.</p>}
            />
            <Turner page={page} size={size} total={total} turn={turn} />
          </div>
        )}
      </Loaded>
    </Card>
  );
}

export function Coverage({ id }: { id: string }): VNode {
  const path = `${objectPath(id)}/coverage`;
  const reading = useRead<{ items: Technique[] }>(path);
  const save = !!reading.data?.items.length && (
    <Action run={() => download(dated(`${path}?format=navigator`), `layer-${id}.json`)}>ATT&CK Navigator layer</Action>
  );
  return (
    <Card title="Coverage" actions={save}>
      <Loaded from={reading}>
        {({ items }) =>
          items.length === 0 ? (
            <p class="about">The workspace knows of no technique that it uses.</p>
          ) : (
            <>
              <p>
                Active rules cover {items.filter(({ active_rules }) => active_rules.length > 0).length} of {count(items.length, "technique")}.
              </p>
              <Sliced rows={items} size={size}>
                {(rows) => <Techniques rows={rows} />}
              </Sliced>
            </>
          )
        }
      </Loaded>
    </Card>
  );
}

function Techniques({ rows }: { rows: Technique[] }): VNode {
  return (
    <Table
      rows={rows}
      columns={{
        Technique: ({ technique_id, name }) => (
          <>
            {technique_id}
            <small>{name}</small>
          </>
        ),
        "Rules and emulation": ({ active_rules, last_alert_at, last_emulation: run }) => (
          <>
            {active_rules.length === 0 && <Badge of="undetected" label="no rule" />}
            {active_rules.map(({ id, name }) => (
              <div key={id}>
                <Link to={`/rules/${id}`}>{name}</Link>
              </div>
            ))}
            <LastAlert at={last_alert_at} />
            {run && (
              <small>
                <Link to={`/redteam/runs/${run.run_id}`}>emulation {words(run.status)}</Link> <Time at={run.executed_at} />
              </small>
            )}
          </>
        ),
      }}
    />
  );
}
