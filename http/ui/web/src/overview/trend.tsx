import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { theme } from "../theme";

const height = 110;
const day = 86_400;
const compact = new Intl.NumberFormat("en", { notation: "compact" });
const wholeSteps = [0, 1, 2, 3, 4, 5, 6, 7, 8].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power));

function dayOf(seconds: number): string {
  return new Date(seconds * 1000).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
}

/** A bar for each day. The colour is the name of a variable of the theme. */
export function Trend(props: { label: string; colour: string; days: [date: string, n: number][] }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const times = props.days.map(([date]) => Date.parse(date) / 1000);
  const counts = props.days.map(([, n]) => n);
  const told = times.map((time, i) => `${dayOf(time)}: ${counts[i]!.toLocaleString("en")}`);
  useEffect(() => {
    const element = box.current!;
    const style = getComputedStyle(element);
    const colour = (name: string): string => style.getPropertyValue(`--${name}`);
    const axis = { stroke: colour("muted"), font: `11px ${style.fontFamily}`, ticks: { show: false } };
    const options: uPlot.Options = {
      width: element.clientWidth,
      height,
      padding: [8, 12, 0, 0],
      legend: { show: false },
      cursor: { x: false, y: false, points: { show: false }, drag: { x: false } },
      hooks: { setCursor: [({ cursor }) => void (element.title = told[cursor.idx ?? -1] ?? "")] },
      scales: {
        x: { time: false, range: (_, first, last) => [first - day / 2, last + day / 2] },
        y: { range: (_, __, most) => [0, Math.max(most, 1)] },
      },
      axes: [
        {
          ...axis,
          size: 24,
          grid: { show: false },
          splits: () => times.filter((_, i) => (times.length - 1 - i) % 4 === 0),
          values: (_, splits) => splits.map(dayOf),
        },
        {
          ...axis,
          size: 36,
          space: 24,
          incrs: wholeSteps,
          grid: { stroke: colour("line"), width: 1 },
          values: (_, splits) => splits.map((n) => compact.format(n)),
        },
      ],
      series: [{}, { fill: colour(props.colour), width: 0, points: { show: false }, paths: uPlot.paths.bars!({ size: [0.7] }) }],
    };
    const plot = new uPlot(options, [times, counts], element);
    const sizes = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height }));
    sizes.observe(element);
    return () => {
      sizes.disconnect();
      plot.destroy();
    };
  }, [told.join(), theme.use()]);
  return <div ref={box} class="trend" role="img" aria-label={`${props.label} a day. ${told.join(", ")}`} />;
}
