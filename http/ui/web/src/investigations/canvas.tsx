// Draws a graph. Nodes keep their places when others come and go.
import cytoscape from "cytoscape";
import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY, type SimulationNodeDatum } from "d3-force";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { words } from "../core/format";
import { theme } from "../theme";
import type { GraphEdge, GraphNode } from "./types";

export const origins = ["external", "platform", "sandbox", "sensor", "redteam"];

const shapes: Record<string, string[]> = {
  diamond: ["threat-actor", "intrusion-set", "campaign", "identity"],
  hexagon: ["malware", "tool", "infrastructure", "vulnerability"],
  "round-rectangle": ["attack-pattern", "course-of-action", "report", "grouping", "note"],
  "round-triangle": ["indicator", "sighting"],
};

function styleOf(container: HTMLElement): cytoscape.StylesheetJson {
  const colour = (name: string): string => getComputedStyle(container).getPropertyValue(`--${name}`).trim();
  const label = {
    color: colour("text"),
    "font-family": getComputedStyle(container).fontFamily,
    "text-outline-color": colour("surface"),
    "text-outline-width": 2,
  };
  return [
    {
      selector: "node",
      style: {
        ...label,
        width: "data(size)",
        height: "data(size)",
        label: "data(label)",
        "font-size": 14,
        "text-wrap": "wrap",
        "text-max-width": "105px",
        "min-zoomed-font-size": 8,
        "text-valign": "bottom",
        "text-margin-y": 4,
      },
    },
    ...origins.map((origin) => ({
      selector: `node[origin = "${origin}"]`,
      style: { "background-color": colour(origin), "border-color": colour(origin) },
    })),
    ...Object.entries(shapes).map(([shape, types]) => ({
      selector: types.map((type) => `node[type = "${type}"]`).join(","),
      style: { shape: shape as cytoscape.Css.NodeShape },
    })),
    { selector: 'node[link = "suggested"]', style: { "background-opacity": 0.2, "border-width": 2, "border-style": "dashed" } },
    {
      selector: "edge",
      style: {
        width: 1.2,
        "line-color": colour("edge"),
        "target-arrow-color": colour("edge"),
        "target-arrow-shape": "triangle",
        "arrow-scale": 0.8,
        "curve-style": "straight",
      },
    },
    { selector: 'edge[link = "suggested"]', style: { "line-style": "dashed" } },
    { selector: "[?retracted]", style: { opacity: 0.4 } },
    { selector: ".far", style: { opacity: 0.25 } },
    {
      selector: "edge.near",
      style: {
        ...label,
        label: "data(label)",
        "font-size": 12,
        "min-zoomed-font-size": 8,
        "text-rotation": "autorotate",
        "line-color": colour("accent"),
        "target-arrow-color": colour("accent"),
      },
    },
    {
      selector: "node.chosen",
      style: {
        "outline-width": 3,
        "outline-offset": 2,
        "outline-color": colour("accent"),
        "font-weight": "bold",
        "min-zoomed-font-size": 0,
        "z-index": 1,
      },
    },
  ];
}

/** Places the fresh nodes around those that have a place. Cytoscape's own force layout takes minutes for 2,000 nodes. */
function arrange(graph: cytoscape.Core, fresh: cytoscape.NodeCollection): void {
  const placed = graph.nodes().difference(fresh);
  const bodies = graph.nodes().map((node, i): SimulationNodeDatum & { id: string; size: number } => {
    const body = { id: node.id(), size: node.data("size") as number };
    if (placed.has(node)) return { ...body, fx: node.position("x"), fy: node.position("y") };
    const anchor = node.neighborhood().intersection(placed).nodes()[0];
    return anchor ? { ...body, x: anchor.position("x") + 40 * Math.cos(i), y: anchor.position("y") + 40 * Math.sin(i) } : body;
  });
  const links = graph.edges().map((edge) => ({ source: edge.source().id(), target: edge.target().id() }));
  const large = bodies.length > 400;
  const ticks = large ? 110 : 300;
  forceSimulation(bodies)
    .stop()
    .alphaDecay(1 - 0.001 ** (1 / ticks))
    .force(
      "link",
      forceLink<(typeof bodies)[number], (typeof links)[number]>(links)
        .id(({ id }) => id)
        .distance(large ? 45 : 80),
    )
    .force(
      "charge",
      forceManyBody()
        .strength(large ? -110 : -210)
        .theta(large ? 1.2 : 0.9),
    )
    .force("collide", large ? null : forceCollide(54))
    .force("x", forceX().strength(large ? 0.07 : 0.05))
    .force("y", forceY().strength(large ? 0.115 : 0.115))
    .tick(ticks);
  const places = new Map(bodies.map(({ id, x = 0, y = 0 }) => [id, { x, y }]));
  fresh.positions((node) => places.get(node.id()) ?? { x: 0, y: 0 });
}

/** Keeps the labels of the largest nodes readable when the whole of a large graph is in view. */
function labelHubs(graph: cytoscape.Core): void {
  const size = graph.zoom() < 0.55 ? 11 / graph.zoom() : 14;
  const hubs = graph
    .nodes()
    .sort((a, b) => b.data("size") - a.data("size"))
    .slice(0, 16);
  hubs.style({ "font-size": size, "text-max-width": `${size * 7.5}px`, "text-outline-width": size / 7, "z-index": 1 });
}

function fit(graph: cytoscape.Core): void {
  graph.fit(undefined, 28);
  if (graph.zoom() > 1.3) graph.zoom(1.3).center();
}

function update(graph: cytoscape.Core, nodes: GraphNode[], edges: GraphEdge[]): void {
  const degree = new Map<string, number>();
  for (const end of edges.flatMap(({ source, target }) => [source, target])) degree.set(end, (degree.get(end) ?? 0) + 1);
  const wanted = [
    ...nodes.map(({ id, type, data }) => {
      const size = Math.min(16 + 5 * Math.sqrt(degree.get(id) ?? 0), 110);
      // An id, or the product behind an analysis, says less at a glance than the type does.
      const name = data.label === id || type === "malware-analysis" ? words(type) : data.label;
      const label = (name.length > 28 ? `${name.slice(0, 27)}…` : name).replace(/\.(?=[a-z]{3})/g, "\u200b."); // a long name may wrap at a dot
      return { id, type, size, label, origin: data.platform, link: data.link_type, retracted: !!data.retracted };
    }),
    ...edges.map(({ id, source, target, relation, link_type, retracted }) => ({
      id: `edge ${id}`,
      source,
      target,
      label: relation,
      link: link_type,
      retracted: !!retracted,
    })),
  ];
  const ids = new Set(wanted.map(({ id }) => id));
  graph.remove(graph.elements().filter((element) => !ids.has(element.id())));
  const missing = wanted.filter((data) => graph.getElementById(data.id).data(data).empty());
  const fresh = graph.add(missing.map((data) => ({ data }))).nodes();
  if (fresh.empty()) return;
  arrange(graph, fresh);
  fit(graph);
}

function highlight(graph: cytoscape.Core, id: string): void {
  graph.elements().removeClass("far near chosen");
  const node = graph.getElementById(id);
  if (node.empty()) return;
  graph.elements().difference(node.addClass("chosen").closedNeighborhood().addClass("near")).addClass("far");
  const { x, y } = node.renderedPosition();
  if (graph.zoom() < 0.5 || x < 0 || y < 0 || x > graph.width() || y > graph.height()) graph.zoom(Math.max(graph.zoom(), 0.9)).center(node);
}

export function Canvas(props: { nodes: GraphNode[]; edges: GraphEdge[]; selected: string; tap: (id: string) => void }): VNode {
  const container = useRef<HTMLDivElement>(null);
  const graph = useRef<cytoscape.Core | null>(null);
  const tap = useRef(props.tap);
  tap.current = props.tap;
  useEffect(() => {
    const made = cytoscape({
      container: container.current,
      autounselectify: true,
      minZoom: 0.02,
      maxZoom: 3,
      textureOnViewport: props.nodes.length > 400,
    });
    made.on("tap", ({ target }) => tap.current(target !== made && target.isNode() ? target.id() : ""));
    let settling: number | undefined;
    made.on("zoom", () => {
      clearTimeout(settling);
      settling = setTimeout(() => labelHubs(made), 150);
    });
    graph.current = made;
    return () => {
      clearTimeout(settling);
      made.destroy();
    };
  }, []);
  useEffect(() => void graph.current?.style(styleOf(container.current!)), [theme.use()]);
  useEffect(() => update(graph.current!, props.nodes, props.edges), [props.nodes, props.edges]);
  useEffect(() => highlight(graph.current!, props.selected), [props.nodes, props.edges, props.selected]);
  return (
    <>
      <div class="canvas" ref={container} role="img" aria-label="The evidence graph. The list beside it has every node." />
      <button class="fit" onClick={() => fit(graph.current!)}>
        Fit
      </button>
    </>
  );
}
