package projections

import (
	"strings"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

func (b *batch) tag(e event) {
	d, ok := e.Event.(events.ObjectTagged)
	if !ok {
		return
	}
	folded := make([]string, len(d.Tags))
	for i, tag := range d.Tags {
		folded[i] = stix.FoldName(tag)
	}
	b.exec(`INSERT INTO tagged VALUES ($1, coalesce($2::text[], '{}'), $3, $4)
		ON CONFLICT (key) DO UPDATE SET tags = excluded.tags, folded = excluded.folded, words = excluded.words`,
		rowkey.Of(e.Tenant, d.ObjectID), d.Tags, folded, stix.WordsOf(strings.Join(d.Tags, "\n")))
}
