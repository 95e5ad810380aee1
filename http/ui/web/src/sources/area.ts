import { areaOf } from "../parts/area";

export const Area = areaOf({
  Sources: ["Where intelligence comes from, how each is doing, and what it is worth."],
  Retractions: ["What was taken back, and why. Each can be undone."],
  Blocklists: ["The live values, for a firewall, a resolver or a sensor to load."],
});
