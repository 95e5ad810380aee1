import type { VNode } from "preact";

const outlines = {
  custody: "M10 2l7 2.5v5c0 4-3 7-7 8.5-4-1.5-7-4.5-7-8.5v-5zM7 10l2.2 2.2L13.2 8",
  overview: "M3 3h6v8H3zM12 3h5v4h-5zM12 10h5v7h-5zM3 14h6v3H3z",
  alerts: "M3.5 14.5c1.5-1.5 1.5-3.5 1.5-6a5 5 0 0110 0c0 2.5 0 4.5 1.5 6zM8.3 17a2 2 0 003.4 0",
  investigations:
    "M3 5a2 2 0 104 0 2 2 0 10-4 0M13 7a2 2 0 104 0 2 2 0 10-4 0M7 15a2 2 0 104 0 2 2 0 10-4 0M7 5.4l6 1.2M5.7 7l2.5 6M13.8 8.7l-3.6 4.7",
  workspace: "M10 3l8 4-8 4-8-4zM2 10.5l8 4 8-4M2 14l8 4 8-4",
  lookup: "M3 8.5a5.5 5.5 0 1011 0 5.5 5.5 0 10-11 0M12.5 12.5l5 5",
  sources: "M3.5 3.5a13 13 0 0113 13M3.5 9a7.5 7.5 0 017.5 7.5M3.5 15.2a1.3 1.3 0 102.6 0 1.3 1.3 0 10-2.6 0",
  samples: "M5 2h7l4 4v12H5zM12 2v4h4M8 11h5M8 14h5",
  rules: "M3 4h14l-5.5 6.5V17l-3-1.5v-5z",
  redteam: "M4 10a6 6 0 1012 0 6 6 0 10-12 0M10 1.5V7M10 13v5.5M1.5 10H7M13 10h5.5",
  audit: "M3 10a7 7 0 1014 0 7 7 0 10-14 0M10 6v4l3 2",
  admin: "M7 6a3 3 0 106 0 3 3 0 10-6 0M3.5 17.5c0-7 13-7 13 0",
};

export type IconName = keyof typeof outlines;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={outlines[name]} />
    </svg>
  );
}
