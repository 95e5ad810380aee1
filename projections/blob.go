package projections

import "github.com/custody/custody/events"

func (b *batch) namedBlobs(e event) {
	for _, named := range e.Blobs {
		var batchID, analysisID *string
		if named.Class == events.Log {
			batchID = &e.Event.Subjects()[0]
		} else if events.Erasable(e.Event.Type(), named.Class) {
			analysisID = &e.Event.Subjects()[0]
		}
		b.exec(`INSERT INTO named_blob (hash, sequence, batch, analysis) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			named.Hash, e.Sequence, batchID, analysisID)
	}
	if d, ok := e.Event.(events.ErasureMade); ok {
		b.exec(`DELETE FROM named_blob WHERE hash = ANY ($1) AND sequence = ANY ($2) AND coalesce(batch, analysis) IS NOT NULL`, d.Hashes, d.NamedBy)
	}
}
