package gap

import (
	"slices"
	"time"

	"github.com/custody/custody/internal/casework/correlate"
	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/intel/stix"
)

func evidenceRules() []rule {
	return []rule{
		{"retracted-evidence", Corroboration, High, retractedEvidence},
		{"unreviewed-links", Corroboration, Low, unreviewedLinks},
		{"revoked-indicators", Temporal, Medium, revokedIndicators},
		{"expired-indicators", Temporal, Low, expiredIndicators},
		{"undetected-techniques", Coverage, High, undetectedTechniques},
		{"techniques-without-rule", Coverage, Medium, techniquesWithoutRule},
		{"unanalysed-hashes", Coverage, Low, unanalysedHashes},
		{"isolated-nodes", Coverage, Low, isolatedNodes},
	}
}

func retractedEvidence(r *review) []Gap {
	var found nodes
	for _, item := range r.Items {
		if item.Retracted {
			found = append(found, r.byID[item.ID].node())
		}
	}
	return found.gap("filed object has been retracted", "filed objects have been retracted",
		"Check what was concluded from retracted evidence, then unfile it or find it in another source.")
}

func unreviewedLinks(r *review) []Gap {
	// The description names the first few, and a relationship's label is only a verb.
	var found, relationships nodes
	for _, item := range r.Items {
		node := r.byID[item.ID].node()
		if item.LinkType == stix.Suggested && item.Type == "relationship" {
			relationships = append(relationships, node)
		} else if item.LinkType == stix.Suggested {
			found = append(found, node)
		}
	}
	found = append(found, relationships...)
	return found.gap("suggested link has not been reviewed", "suggested links have not been reviewed",
		"Confirm the objects that belong in this investigation, and unfile the others.")
}

func unanalysedHashes(r *review) []Gap {
	return r.where(func(e *parsedItem) bool {
		hashes := e.object.FileHashes()
		return len(hashes) > 0 && !slices.ContainsFunc(hashes, func(hash string) bool { return r.Analysed[hash] })
	}).gap("file is known only by its hash, and was never analysed", "files are known only by their hashes, and were never analysed",
		"Obtain the files and submit them for analysis.")
}

// techniquesWithoutRule takes a rule that names a technique to cover its sub-techniques too.
func techniquesWithoutRule(r *review) []Gap {
	return r.where(func(e *parsedItem) bool {
		id := e.object.Technique()
		return id != "" && !slices.ContainsFunc(r.Watched, func(named string) bool { return attack.Covers(named, id) })
	}).gap("technique is named by no active detection rule", "techniques are named by no active detection rule",
		"Write or promote a detection rule for each, tagged with its ATT&CK id.")
}

// undetectedTechniques lets a parent and its sub-technique stand in for each other, as emulation does.
func undetectedTechniques(r *review) []Gap {
	return r.where(func(e *parsedItem) bool {
		id := e.object.Technique()
		return id != "" && slices.ContainsFunc(r.Undetected, func(emulated string) bool {
			return attack.Covers(emulated, id) || attack.Covers(id, emulated)
		})
	}).gap("technique went undetected when it was emulated", "techniques went undetected when they were emulated",
		"Do not take the lack of an alert as a lack of activity. Write or fix a detection rule for each, then probe it again.")
}

func isRevoked(e *parsedItem) bool {
	return e.Type == "indicator" && (e.Revoked || e.object.Get("revoked").Bool())
}

func revokedIndicators(r *review) []Gap {
	return r.where(isRevoked).gap("indicator has been revoked by its author", "indicators have been revoked by their authors",
		"Check that no conclusion or block list rests on a revoked indicator, then unfile or replace it.")
}

func expiredIndicators(r *review) []Gap {
	return r.where(func(e *parsedItem) bool {
		if e.Type != "indicator" || isRevoked(e) {
			return false
		}
		// STIX has an indicator valid up to, and not at, this time.
		until, err := time.Parse(time.RFC3339, e.object.Text("valid_until"))
		return (err == nil && !until.After(r.now)) || (e.Expires != nil && !e.Expires.After(r.now))
	}).gap("indicator has expired", "indicators have expired",
		"Check that the activity fell within the time of validity, and look for current indicators before blocking.")
}

// isolatedNodes follows the graph: a relationship between two nodes is an edge, and so are a reference and a match.
func isolatedNodes(r *review) []Gap {
	linked, seeded := map[string]bool{}, map[string]bool{}
	for _, seed := range r.Seeds {
		seeded[seed.ID] = true
	}
	for _, match := range r.Matches {
		linked[match.Source], linked[match.Target] = true, true
	}
	for _, e := range r.items {
		if e.Type == "grouping" && e.ID == correlate.GroupingID(r.ID) {
			linked[e.ID] = true
			continue // materializing groups the seeds, which teaches nothing about them
		}
		for _, ref := range e.object.Refs() {
			if target := stix.Printable(ref.Target); target != e.ID && (r.byID[target] != nil || seeded[target]) {
				linked[e.ID], linked[target] = true, true
			}
		}
	}
	var found nodes
	for _, seed := range r.Seeds {
		if !linked[seed.ID] {
			found = append(found, node{seed.ID, seed.Value})
		}
	}
	found = append(found, r.where(func(e *parsedItem) bool { return !linked[e.ID] && e.Type != "marking-definition" })...)
	return found.gap("node is connected to nothing else", "nodes are connected to nothing else",
		"Expand each to find its neighbours, collect evidence that ties it in, or unfile it.")
}
