package main

import (
	"github.com/custody/custody/internal/cli/client"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
)

func printPreview(b *batch, path string, preview client.Decisions) error {
	b.rejected = b.rejected || preview.Rejected > 0
	if b.json {
		return printJSON(struct {
			File   string `json:"file"`
			Status string `json:"status"`
			client.Decisions
		}{path, "preview", preview})
	}
	if err := printCounts(path, preview, "a preview: nothing is stored"); err != nil {
		return err
	}
	for _, entry := range preview.Objects {
		// A rejected entry has no object.
		if object, err := stix.Parse(entry.Object); err == nil {
			if err := printLine("  %s %s", object.Type(), value.Defang(object.Label())); err != nil {
				return err
			}
		}
		printWarnings(entry)
	}
	return nil
}
