/** The scale of rules, alerts and investigations, the lowest first. */
export const severities = ["informational", "low", "medium", "high", "critical"];
