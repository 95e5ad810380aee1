import type { VNode } from "preact";
import { count, size, words } from "../core/format";
import { defang } from "../intel/value";
import { Badge, Card, Facts, Tags, Time } from "../parts/layout";
import { Table } from "../parts/table";
import type { Content } from "./types";

interface Section {
  name: string;
  vsize: number;
  rsize: number;
  entropy: number;
  flags: string[];
}

export interface Findings {
  file_format: string;
  architecture: string;
  entry_point: number;
  compile_time?: string;
  subsystem?: string;
  exports: string[];
  overall_entropy: number;
  is_packed_heuristic: boolean;
  sections: Section[];
  imports: Record<string, string[]>;
  /** Those of the imports that are loaded at their first call. */
  delay_imports?: Record<string, string[]>;
  capa_capabilities: { rule: string; namespace: string; attack: string[]; approximate: boolean }[];
  deep_yara_matches: string[];
  strings_summary: { urls: string[]; ips: string[]; registry_keys: string[] };
  warnings: string[];
  content: Content | null;
}

/** Above this many bits a byte, data is most likely compressed or encrypted. */
const dense = 7.2;

/** The sections that are worth a bar, in the file's order. A few bytes say nothing by their entropy. */
function largest(sections: Section[]): Section[] {
  const kept = sections.toSorted((a, b) => b.rsize - a.rsize).slice(0, 12);
  return sections.filter((section) => section.rsize > 0 && kept.includes(section));
}

function Entropy({ rows }: { rows: Section[] }): VNode {
  return (
    <div class="entropy">
      {rows.map(({ name, rsize, entropy, flags }, i) => (
        <div key={i}>
          <code>{name || "(no name)"}</code>
          <span class="track" role="img" aria-label={`${entropy.toFixed(2)} of 8 bits a byte`}>
            <span class={entropy > dense ? "dense" : ""} style={{ width: `${(entropy / 8) * 100}%` }} />
          </span>
          <span>{entropy.toFixed(2)}</span>
          <small>{rsize > 0 && size(rsize)}</small>
          <code>{flags.map((flag) => (flag === "execute" ? "x" : flag[0])).join("")}</code>
        </div>
      ))}
    </div>
  );
}

/** What only a program has is left out for any other file. */
export function StaticFindings({ found }: { found: Findings }): VNode {
  const isProgram = found.file_format !== "unknown";
  return (
    <>
      {isProgram && <Headers found={found} />}
      {!found.content && <Density found={found} />}
      {(isProgram || found.capa_capabilities.length > 0) && <Capabilities found={found} />}
      {isProgram && <Imports found={found} />}
      {isProgram && <Exports names={found.exports} />}
      <Mentions found={found} />
    </>
  );
}

function Density({ found }: { found: Findings }): VNode {
  const whole = { name: "whole file", vsize: 0, rsize: 0, entropy: found.overall_entropy, flags: [] };
  return (
    <Card title="Section entropy" actions={found.is_packed_heuristic && <Badge of="suspicious" label="looks packed" />}>
      <p class="about">
        {found.sections.length > 12 && `The 12 largest of ${found.sections.length} sections. `}
        In bits a byte; above {dense} suggests compression or encryption.
      </p>
      <Entropy rows={found.sections.length > 0 ? largest(found.sections) : [whole]} />
    </Card>
  );
}

function Capabilities({ found }: { found: Findings }): VNode {
  return (
    <Card title="Capabilities">
      <Table
        rows={found.capa_capabilities}
        columns={{
          "It can": (c) => (
            <>
              {c.rule} {c.approximate && <Badge of="approximate" />}
              <small>{c.namespace}</small>
            </>
          ),
          "ATT&CK": (c) => <Tags of={c.attack} />,
        }}
        empty={<p class="about">No capability rule matched.</p>}
      />
    </Card>
  );
}

function Imports({ found }: { found: Findings }): VNode {
  const libraries = Object.entries(found.imports).map(([library, names]) => ({ library, names, delayed: found.delay_imports?.[library] }));
  return (
    <Card title="Imports">
      {libraries.length === 0 && <p class="about">It imports nothing.</p>}
      {libraries.map(({ library, names, delayed }) => (
        <details key={library}>
          <summary>
            {library === "*" ? "From any library" : library} <span class="about">{count(names.length, "function")}</span>{" "}
            {delayed && <Badge of={`${delayed.length} delay-loaded`} />}
          </summary>
          <Tags of={names} />
        </details>
      ))}
    </Card>
  );
}

const formats: Record<string, string> = {
  pe32: "Windows program (PE), 32-bit",
  pe64: "Windows program (PE), 64-bit",
  elf32: "ELF, 32-bit",
  elf64: "ELF, 64-bit",
  macho: "Mach-O",
};

function Headers({ found }: { found: Findings }): VNode {
  return (
    <Card title="Headers">
      <Facts
        of={{
          format: formats[found.file_format] ?? found.file_format,
          architecture: found.architecture,
          entry_point: <code>0x{found.entry_point.toString(16)}</code>,
          subsystem: found.subsystem && words(found.subsystem),
          compile_time: found.compile_time && (
            <>
              <Time at={found.compile_time} /> <small>as the file claims</small>
            </>
          ),
        }}
      />
      {found.sections.length > 0 && (
        <details>
          <summary>{count(found.sections.length, "section")}</summary>
          <Table
            rows={found.sections}
            columns={{
              Section: (s) => <code>{s.name || "(no name)"}</code>,
              "In the file": (s) => size(s.rsize),
              "In memory": (s) => size(s.vsize),
              Access: (s) => s.flags.join(", "),
            }}
          />
        </details>
      )}
    </Card>
  );
}

function Exports({ names }: { names: string[] }): VNode {
  return (
    <Card title="Exports">
      {names.length === 0 ? (
        <p class="about">It exports nothing.</p>
      ) : (
        <details>
          <summary>{count(names.length, "exported name")}</summary>
          <Tags of={names} />
        </details>
      )}
    </Card>
  );
}

/** What a sample mentions is text, never a link. */
function Mentions({ found }: { found: Findings }): VNode {
  const { urls, ips, registry_keys } = found.strings_summary;
  const lists = Object.entries({
    URLs: urls.map(defang),
    addresses: ips.map(defang),
    registry_keys,
    deep_signatures: found.deep_yara_matches,
    warnings: found.warnings,
  });
  const filled = lists.filter(([, items]) => items.length > 0);
  return (
    <Card title="Strings">
      {filled.length === 0 && <p class="about">It mentions no URL, address or registry key.</p>}
      <Facts of={Object.fromEntries(filled.map(([name, items]) => [name, <Tags of={items} />]))} />
    </Card>
  );
}
