import type { VNode } from "preact";
import { ifMatch, may, useRead, write, type Paged, type Reading } from "../core/api";
import { when } from "../core/format";
import { tell } from "../core/notices";
import { setParams, useParam, withParams } from "../core/router";
import { Choice } from "../parts/choice";
import { Ask } from "../parts/forms";
import { Badge, Card, Loaded } from "../parts/layout";
import { Name } from "../parts/name";
import { PagedTable, usePage } from "../parts/table";
import { Code, SideBySide } from "./code";
import type { Rule } from "./list";

interface Version {
  version: number;
  body: string;
  engine?: string;
  user_id: string;
  created_at: string;
}

export function isAtWork(rule: Rule, version: number): boolean {
  return rule.status === "active" && rule.active_version === version;
}

export async function promote(rule: Rule, path: string, version: number): Promise<void> {
  await write("POST", `${path}/promote`, { version }, ifMatch(rule.etag));
  tell(`Version ${version} is at work`);
}

/** A hook: one version, as the page of that size on which it stands. */
function useVersion(rule: Rule, path: string, version: number): Reading<Version> {
  const { data, error } = useRead<Paged<Version>>(withParams(`${path}/versions`, { page: rule.version - version + 1, page_size: 1 }));
  return { data: data?.items.find((item) => item.version === version), error };
}

function Comparison({ rule, path }: { rule: Rule; path: string }): VNode {
  const numbers = Array.from({ length: rule.version }, (_, i) => String(rule.version - i));
  const page = usePage();
  const useSide = (name: string, otherwise: number): number => {
    const chosen = useParam(name);
    return numbers.includes(chosen) ? Number(chosen) : otherwise;
  };
  const earlier = rule.active_version && rule.active_version < rule.version ? rule.active_version : rule.version - 1;
  const [left, right] = [useSide("left", earlier), useSide("right", rule.version)];
  const [before, after] = [useVersion(rule, path, left), useVersion(rule, path, right)];
  const textOf = ({ version, body }: Version) => ({ label: `Version ${version}${isAtWork(rule, version) ? " (active)" : ""}`, text: body });
  return (
    <Card title="Side by side">
      <div class="halves">
        <Choice label="Left version" value={String(left)} choices={numbers} choose={(left) => setParams({ left, page }, true)} />
        <Choice label="Right version" value={String(right)} choices={numbers} choose={(right) => setParams({ right, page }, true)} />
      </div>
      <Loaded from={before}>
        {(a) => <Loaded from={after}>{(b) => <SideBySide left={textOf(a)} right={textOf(b)} language={b.engine ?? rule.engine} />}</Loaded>}
      </Loaded>
    </Card>
  );
}

export function Versions({ rule, path }: { rule: Rule; path: string }): VNode {
  return (
    <div class="stack">
      {rule.version > 1 && <Comparison rule={rule} path={path} />}
      <div>
        <PagedTable<Version>
          path={`${path}/versions`}
          columns={{
            Version: ({ version }) => `Version ${version}`,
            Saved: ({ created_at, user_id }) => (
              <>
                <Name id={user_id} />
                <small>{when(created_at)}</small>
              </>
            ),
            "": (saved) =>
              isAtWork(rule, saved.version) ? (
                <Badge of="active" />
              ) : (
                may("rule.publish") && (
                  <Ask key={saved.version} label="Promote" title={`Promote version ${saved.version}?`} submit={() => promote(rule, path, saved.version)}>
                    <Code label="Body" text={saved.body} language={saved.engine ?? rule.engine} />
                  </Ask>
                )
              ),
          }}
          empty={null}
        />
      </div>
    </div>
  );
}
