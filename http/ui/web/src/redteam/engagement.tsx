import type { ComponentChildren, VNode } from "preact";
import { caller, holds, may, messageOf, useRead, write, type Actor } from "../core/api";
import { count, when, words } from "../core/format";
import { tell } from "../core/notices";
import { Link } from "../core/router";
import { Action, Ask, Field } from "../parts/forms";
import { Badge, Card, Empty, Loaded, Time } from "../parts/layout";
import { Table } from "../parts/table";
import { v1, type EngagementStatus } from "./types";

const engage = `${v1}/engage`;

/** A browser sends only Latin-1 in a header, so the key is encoded. The API's refusal names the header, which nobody at the form has seen. */
function setSwitch<T>(method: string, key = "", body?: unknown): Promise<T> {
  return write<T>(method, `${engage}/kill`, body, { "X-Kill-Key": encodeURIComponent(key) }).catch((error: unknown) => {
    throw messageOf(error).includes("X-Kill-Key") ? new Error("The kill key is wrong") : error;
  });
}

async function kill({ reason, key }: Record<string, string>): Promise<void> {
  const body = { reason, operator: caller.value?.username };
  const ended = await setSwitch<{ runs_stopped: number; tasks_purged: number; campaigns_closed: number }>("POST", key, body);
  tell(
    `Killed: ${count(ended.runs_stopped, "run")} stopped, ${ended.tasks_purged} taken from the queue, ${count(ended.campaigns_closed, "drill")} closed`,
  );
}

/** It acts on the present whatever moment the page shows, and is there even when its status cannot be read. */
export function KillSwitch(): VNode {
  const { data } = useRead<EngagementStatus>(`${engage}/status`, { present: true, again: () => 5000 });
  const controls = holds("engagement.control") && !caller.value?.read_only;
  const key = data?.kill_key_required !== false && (
    <Field name="key" label={data ? "Kill key" : "Kill key, if one is set"} type="password" required={!!data} />
  );
  if (data?.kill_switch_active) {
    return (
      <div class="row">
        <Badge of="killed" label="The kill switch is active" />
        {controls && (
          <Ask label="Lift" title="Lift the kill switch?" submit={(values) => setSwitch("DELETE", values.key)}>
            <p>New runs and tokens are allowed again. Nothing that was killed comes back.</p>
            {key}
          </Ask>
        )}
      </div>
    );
  }
  return (
    <>
      {controls && (
        <Ask class="danger" label="Kill switch" title="Stop all emulation now?" verb="Kill" danger submit={kill}>
          <p>Every run stops, the token is revoked, and drills close, on every server.</p>
          <Field name="reason" label="Reason (optional)" />
          {key}
        </Ask>
      )}
    </>
  );
}

function Gate(props: { title: string; open: boolean; actions?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <Card title={props.title} actions={<Badge of={props.open ? "gated" : "shut"} label={props.open ? "open" : "shut"} />}>
      <p class="about">{props.children}</p>
      <div class="row">{props.actions}</div>
    </Card>
  );
}

function Assumed(): VNode {
  return <strong>This is today's setting: the history has no record of it that early.</strong>;
}

function authorize({ operator, minutes }: Record<string, string>): Promise<unknown> {
  return write("POST", `${engage}/authorize`, { operator, duration_minutes: Number(minutes) });
}

interface Entry {
  time: string;
  action: string;
  actor: Actor;
  operator: string | null;
  run_id: string | null;
  technique_id: string | null;
  reason?: string;
  expires_at?: string;
}

export function Engagement(): VNode {
  const history = useRead<Entry[]>(`${engage}/history`);
  return (
    <div class="stack">
      <p class="about">A gated technique runs only while all three gates are open. They are checked before every step.</p>
      <Loaded from={useRead<EngagementStatus>(`${engage}/status`, { again: () => 5000 })}>
        {(status) => (
          <div class="columns">
            <Gate title="1. The flag" open={status.phase2_config_enabled}>
              The operator starts the server with <code>--redteam-phase2</code>. {status.gates_assumed && <Assumed />}
            </Gate>
            <Gate title="2. The variable" open={status.phase2_unlock_env_set}>
              The operator sets <code>REDTEAM_PHASE2_UNLOCK</code>. {status.gates_assumed && <Assumed />}
            </Gate>
            <Gate
              title="3. The token"
              open={status.token_active}
              actions={
                may("engagement.control") && (
                  <>
                    <Ask class="primary" label="Authorise" submit={authorize}>
                      <Field name="operator" label="Operator" value={caller.value?.username} required />
                      <Field name="minutes" label="For how many minutes" type="number" value={60} required />
                    </Ask>
                    {status.token_active && <Action run={() => write("DELETE", `${engage}/authorize`)}>Revoke</Action>}
                  </>
                )
              }
            >
              {status.token_active
                ? `It expires at ${when(status.token_expires_at)} UTC.`
                : "A senior analyst authorises an engagement for a limited time."}
            </Gate>
          </div>
        )}
      </Loaded>
      <Loaded from={history}>
        {(entries) => (
          <Table
            rows={entries.slice(-100).toReversed()}
            columns={{
              Time: (e) => <Time at={e.time} />,
              Action: (e) => <Badge of={e.action} label={words(e.action).replace("authorized", "authorised")} />,
              Who: (e) => e.actor.name + (e.operator && e.operator !== e.actor.name ? ` (operator: ${e.operator})` : ""),
              Detail: (e) =>
                e.run_id ? (
                  <Link to={`/redteam/runs/${e.run_id}`}>{e.technique_id}</Link>
                ) : e.expires_at ? (
                  `until ${when(e.expires_at)}`
                ) : (
                  e.reason
                ),
            }}
            empty={
              <Empty title="Nothing has been authorised or killed">
                The latest hundred authorisations, gated steps and kills will be listed here.
              </Empty>
            }
          />
        )}
      </Loaded>
    </div>
  );
}
