/** A time in UTC, which is what every log that an analyst compares it with has. */
export function when(time: string | null): string {
  return time ? new Date(time).toISOString().slice(0, 19).replace("T", " ") : "—";
}

export function words(name: string): string {
  return name.replace(/[_-]/g, " ");
}

/** Choices with their labels. A bare value is its own label. */
export function labelled(choices: string[] | Map<string, string>): [value: string, label: string][] {
  return Array.isArray(choices) ? choices.map((choice) => [choice, words(choice)]) : [...choices];
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function number(n: number): string {
  return n.toLocaleString("en");
}

export function count(n: number, noun: string): string {
  return `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 3);
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${" KMG"[power]}iB`;
}

/** A length of time, in whole units of the largest kind of which it holds two. */
export function duration(milliseconds: number): string {
  const units = Object.entries({ day: 86_400_000, hour: 3_600_000, minute: 60_000 });
  const [unit, length] = units.find(([, each]) => milliseconds >= 2 * each) ?? ["second", 1000];
  return milliseconds < 1000 ? "less than a second" : count(Math.floor(milliseconds / length), unit);
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function list(text: string | undefined): string[] {
  return (text ?? "")
    .split(/[,\n]/)
    .map((item) => item.trim())
    .filter(Boolean);
}
