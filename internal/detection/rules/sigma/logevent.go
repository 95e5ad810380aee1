package sigma

import (
	"strings"

	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/intel/stix"
)

// addLogEvent makes the event of an x-log-event. A Windows event has Sigma's names for its fields, besides its own.
func (e *Events) addLogEvent(id string, fields, logsource stix.Value) {
	part := func(name string) string { return fold(strings.TrimSpace(text(logsource, name))) }
	stated := logs.Source{Product: part("product"), Service: part("service"), Category: part("category")}
	event := len(e.ids)
	e.begin(id, source{kind: logEvent, stated: stated})
	e.putMembers("", fields)

	e.reader.Reset(fields.Raw(), logs.Source{})
	record := e.reader.Next()
	isWindows := record != nil && record.Source().Product == "windows"
	if isWindows {
		e.putAbsent(record.Fields())
	}
	if (isWindows || stated != logs.Source{}) && is4688(e.column(eventIDField).cellsOf(event)) {
		e.partial = append(e.partial, event)
	}
}

// putAbsent adds the fields whose names the event does not have yet.
func (e *Events) putAbsent(fields []logs.Field) {
	event := len(e.ids) - 1
	var absent []logs.Field
	for _, f := range fields {
		if c := e.columns[string(f.Name)]; c == nil || !c.endsWith(event) {
			absent = append(absent, f)
		}
	}
	for _, f := range absent {
		switch c := e.ensureColumn(string(f.Name)); f.Kind {
		case logs.Null:
			c.nulls = append(c.nulls, event)
		case logs.Object:
			c.objects = append(c.objects, event)
		case logs.Number:
			e.put(string(f.Name), decimal(string(f.Text)))
		default:
			e.put(string(f.Name), string(f.Text))
		}
	}
}
