package pack

import (
	"testing"

	"github.com/custody/custody/events"
)

func TestAnErasureExcusesOnlyWhatCanBeErased(t *testing.T) {
	const hash = "ab"
	erasure := events.ErasureMade{Hashes: []string{hash}, NamedBy: []int64{1}}
	for name, c := range map[string]struct {
		history []events.Event
		owed    bool
	}{
		"a sample":         {[]events.Event{events.SampleAccepted{File: events.File{SHA256: hash}}, erasure}, false},
		"its password":     {[]events.Event{events.SampleAccepted{Password: hash}, erasure}, false},
		"its content":      {[]events.Event{events.SampleOpened{Content: hash}, erasure}, false},
		"static findings":  {[]events.Event{events.StaticAnalysed{Report: hash}, erasure}, false},
		"its behaviour":    {[]events.Event{events.Detonated{Behaviour: hash}, erasure}, false},
		"an ingest's body": {[]events.Event{events.IngestRequested{Body: hash}, erasure}, true},
		"a job's result":   {[]events.Event{events.JobEnded{ResultBlob: hash}, erasure}, true},
		"findings that another analysis shares": {
			[]events.Event{events.StaticAnalysed{Report: hash}, events.StaticAnalysed{Report: hash}, erasure}, true,
		},
		"findings that came again": {
			[]events.Event{events.StaticAnalysed{Report: hash}, erasure, events.StaticAnalysed{Report: hash}}, true,
		},
	} {
		stored, err := events.Encode(events.Envelope{}, c.history)
		if err != nil {
			t.Fatal(err)
		}
		named := namedBlobs{}
		for i, e := range stored {
			if named.note(int64(i+1), e); i == 0 && len(named) != 1 {
				t.Fatalf("%s: the first event names %v", name, named)
			}
		}
		if _, owed := named[hash]; owed != c.owed {
			t.Errorf("%s: the pack owes the blob: %t, want %t", name, owed, c.owed)
		}
	}
}
