// The one wording of errors. The server speaks to programs, of routes and fields; a screen speaks of its own labels.
import { capital } from "./format";

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(capital(message.replace(/;[^;]*\b(GET|POST|PUT|PATCH|DELETE) \/[^;]*/g, "")));
  }

  /** Whether the same request may succeed later. */
  get passing(): boolean {
    return [0, 401, 429, 502, 503, 504].includes(this.status);
  }
}

/** An error in words. A field that it begins with is called by its label, if the labels by field name have one. */
export function messageOf(error: unknown, labels: Record<string, string> = {}): string {
  if (!(error instanceof Refusal)) return error instanceof Error ? error.message : String(error);
  return error.message.replace(
    /^([A-Z][a-z_]*)(?:\.(\d+))?(?=:| (?:must|is|has|needs|cannot|may|and)\b)/,
    (_, field: string, index?: string) => {
      const label = labels[field.toLowerCase()]?.replace(/ \(.*|,.*/, "") ?? field.replace(/_id(s?)$/, "$1").replaceAll("_", " ");
      return capital(label) + (index ? ` (number ${Number(index) + 1})` : "");
    },
  );
}
