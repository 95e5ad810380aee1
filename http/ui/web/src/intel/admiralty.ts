// The two Admiralty scales, of a source and of what it says.

function scale(grades: string, meanings: string[]): Map<string, string> {
  return new Map([...grades].map((grade, i) => [grade, `${grade}: ${meanings[i] ?? "Cannot be judged"}`]));
}

export const reliabilities = scale("ABCDEF", ["Reliable", "Usually reliable", "Fairly reliable", "Not usually reliable", "Unreliable"]);
export const credibilities = scale("123456", ["Confirmed", "Probably true", "Possibly true", "Doubtful", "Improbable"]);
