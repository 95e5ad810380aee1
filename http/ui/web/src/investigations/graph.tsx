import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { useRead } from "../core/api";
import { count, words } from "../core/format";
import { attempt, job, tell } from "../core/notices";
import { setParams, useParam } from "../core/router";
import { Action } from "../parts/forms";
import { Badge, Empty, Loaded } from "../parts/layout";
import { Canvas, origins } from "./canvas";
import { Review } from "./evidence";
import { Import } from "./import";
import { ObjectDetail, Origin } from "./object";
import type { Case, Graph, GraphNode } from "./types";

const listed = 200;

export function GraphTab(it: Case): VNode {
  return (
    <Loaded from={useRead<Graph>(`/api/investigations/${it.record.id}/graph`)}>
      {(graph) => (
        <>
          {graph.nodes.length > 0 ? (
            <Explorer {...it} graph={graph} />
          ) : (
            <Empty title="No evidence yet">
              Import a bundle, submit a sample to this investigation, or file an object from the workspace.
            </Empty>
          )}
          {it.editable && <Import into={it.record.id} />}
        </>
      )}
    </Loaded>
  );
}

function select(node: string): void {
  setParams({ node }, true);
}

function Explorer({ graph, ...it }: Case & { graph: Graph }): VNode {
  const { record, editable } = it;
  const selected = useParam("node");
  const node = graph.nodes.find(({ id }) => id === selected);
  const contents = useParam("contents") !== "";
  // A report or a grouping refers to everything, and those edges would hide all others.
  const edges = useMemo(() => graph.edges.filter(({ relation }) => contents || relation !== "object_refs"), [graph, contents]);
  const expand = async (): Promise<void> => {
    const { added_nodes } = await job<{ added_nodes: number }>(
      "Expanding",
      `/api/investigations/${record.id}/nodes/${encodeURIComponent(selected)}/expand`,
    );
    tell(added_nodes ? `${count(added_nodes, "node")} added` : "The workspace holds no further neighbour");
  };
  const tap = (id: string): void => (id && id === selected && editable ? void attempt(expand) : select(id));
  const neighbours = graph.edges.flatMap(({ source, target }) => (source === selected ? [target] : target === selected ? [source] : []));
  return (
    <div class="explorer">
      <div class="stage">
        <Canvas nodes={graph.nodes} edges={edges} selected={selected} tap={tap} />
        <div class="legend">
          {origins.map((origin) => graph.nodes.some(({ data }) => data.platform === origin) && <Origin key={origin} of={origin} />)}
          <span>
            {count(graph.nodes.length, "node")}
            {graph.truncated && " (the first; there are more)"}. Dashed is suggested.
            {graph.nodes.some(({ data }) => data.retracted) && " Faded is retracted."}
            {editable && " Click a node again to expand it."}
          </span>
          <label>
            <input type="checkbox" checked={contents} onChange={() => setParams({ contents: contents ? "" : "1" }, true)} /> Report and
            grouping links
          </label>
        </div>
      </div>
      <section class="pane" aria-label="Details">
        {node ? (
          <>
            <button class="link" onClick={() => select("")}>
              ‹ All nodes
            </button>
            <h2>{node.data.label}</h2>
            <div class="row">
              <Badge of={words(node.type)} /> <Badge of={node.data.link_type} /> <Origin of={node.data.platform} />
            </div>
            {editable && (
              <div class="row">
                <Action class="primary" run={expand}>
                  Expand
                </Action>
                <Review key={node.id} of={it} id={node.id} linkType={node.data.link_type} />
              </div>
            )}
            <ObjectDetail id={node.id} missing="A seed: it is in this graph only, until the investigation is materialized." />
            {neighbours.length > 0 && <h3>Neighbours</h3>}
            <Nodes nodes={graph.nodes.filter(({ id }) => neighbours.includes(id))} />
          </>
        ) : (
          <Finder nodes={graph.nodes} />
        )}
      </section>
    </div>
  );
}

function Finder({ nodes }: { nodes: GraphNode[] }): VNode {
  const [text, setText] = useState("");
  return (
    <>
      <input
        type="search"
        placeholder="Find a node"
        aria-label="Find a node"
        onInput={(event) => setText(event.currentTarget.value.toLowerCase())}
      />
      <Nodes nodes={nodes.filter(({ type, data }) => `${data.label} ${words(type)}`.toLowerCase().includes(text))} />
    </>
  );
}

function Nodes({ nodes }: { nodes: GraphNode[] }): VNode {
  return (
    <ul class="nodes">
      {nodes.slice(0, listed).map(({ id, type, data }) => (
        <li key={id}>
          <button class={`origin ${data.platform}`} onClick={() => select(id)}>
            <span>{data.label}</span> <small>{words(type) + (data.retracted ? ", retracted" : "")}</small>
          </button>
        </li>
      ))}
      {nodes.length > listed && <li class="about">and {(nodes.length - listed).toLocaleString("en")} more</li>}
    </ul>
  );
}
