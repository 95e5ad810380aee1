import type { VNode } from "preact";
import { runsInstallation, useRead, type Reading } from "../core/api";
import { capital, number } from "../core/format";
import { Link } from "../core/router";
import { Badge, Empty, Loaded, Time } from "../parts/layout";
import { Table } from "../parts/table";

export interface Witness {
  name: string;
  size: number;
  cosigned_at: string | null;
  error: string | null;
  refused: boolean;
}

/** A hook: the witnesses. They span tenants, and a refusal is no change that the stream tells of. */
function useWitnesses(present = false): Reading<{ items: Witness[] }> {
  return useRead(runsInstallation() ? "/api/audit/witnesses" : null, { present, again: ({ items }) => items.length > 0 && 5000 });
}

/** It heads every tab of Audit, at any moment, since a refusal puts all that they show in doubt. */
export function Refusals(): VNode | null {
  const refusing = useWitnesses(true).data?.items.filter(({ refused }) => refused) ?? [];
  if (refusing.length === 0) return null;
  return (
    <div class="caution bad alarm" role="alert">
      <strong>{refusing.length === 1 ? "A witness refuses" : `${refusing.length} witnesses refuse`} to sign this history</strong>
      <ul>
        {refusing.map(({ name, error }) => (
          <li key={name}>
            {name}: {error}
          </li>
        ))}
      </ul>
      <p>
        Until the cause is known, do not rely on the history. Check a pack against a checkpoint that you kept, under{" "}
        <Link to="/audit/proof">Proof</Link>.
      </p>
    </div>
  );
}

function State({ of: { refused, error, cosigned_at } }: { of: Witness }): VNode {
  if (!error) return cosigned_at ? <Badge of="healthy" label="signing" /> : <Badge of="queued" label="not asked yet" />;
  return (
    <>
      {refused ? <Badge of="rejected" label="refuses" /> : <Badge of="error" label="no answer" />}
      <small>{capital(error)}</small>
    </>
  );
}

export function Witnesses(): VNode {
  return (
    <div class="stack">
      <p class="narrow">
        A witness is a server that somebody else runs. It signs a checkpoint only if that extends the last one it saw, so not even the holder
        of the signing key can cut or rewrite those events unnoticed. It learns a size and a hash, and vouches for no event that came later.
      </p>
      <Loaded from={useWitnesses()}>
        {({ items }) => (
          <Table
            rows={items}
            columns={{
              Witness: ({ name }) => name,
              State: (witness) => <State of={witness} />,
              "Signed up to event": ({ size, cosigned_at }) => (cosigned_at ? number(size) : "—"),
              "Last signed": ({ cosigned_at }) => <Time at={cosigned_at} />,
            }}
            empty={
              <Empty title="No witness is set">
                A rewrite shows only against a checkpoint that somebody kept. The operator adds a witness with <code>--witness URL=KEY</code>.
              </Empty>
            }
          />
        )}
      </Loaded>
    </div>
  );
}
