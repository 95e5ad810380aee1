// How a file or a pasted text is read, until its sender says otherwise.

/** JSON has no name here: the server tells STIX from MISP by itself. */
export const formats = new Map([
  ["text", "Prose or HTML"],
  ["list", "List of values"],
  ["csv", "CSV table"],
  ["", "STIX or MISP"],
  ["misp", "MISP events"],
]);

/** As the command line chooses, in feed.FormatOfFile, whose test holds this table to its own. */
const extensions = { csv: /\.(csv|tsv)$/, list: /\.(txt|list|lst|hosts|ipset|netset)$/, text: /\.(html|htm|md|text)$/ };

export const jsonStart = /^\s*(\{\s*["}]|\[\s*[{"\]])/;
const mispStart = /^[\s[]*\{\s*"(Event|response)"/;

/** The format to preview a file in. STIX needs no reading to be what it says, so it has none, and no preview. */
export async function formatOf(file: File): Promise<string | undefined> {
  const name = file.name.toLowerCase().replace(/\.gz$/, "");
  const head = await file.slice(0, 1024).text();
  if (mispStart.test(head)) return "misp";
  if (jsonStart.test(head) || name.endsWith(".json")) return undefined;
  return Object.entries(extensions).find(([, pattern]) => pattern.test(name))?.[0] ?? "";
}
