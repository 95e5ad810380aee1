package events

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
)

var registry = index(
	logEvents, witnessEvents, tenantEvents, userEvents, tokenEvents, keyEvents, loginEvents,
	jobEvents, ingestEvents, investigationEvents, evidenceEvents,
	hypothesisEvents, noteEvents, taskEvents, preferenceEvents, graphEvents, gapEvents, reportEvents,
	sampleEvents, analysisEvents, ruleEvents,
	allowlistEvents, objectEvents,
	sourceEvents,
	sweepEvents,
	retractionEvents,
	webhookEvents,
	siemEvents,
	alertEvents, verdictEvents,
	logBatchEvents, erasureEvents,
	scenarioEvents, engagementEvents, runEvents, drillEvents,
)

func index(nouns ...[]Event) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, event := range slices.Concat(nouns...) {
		if _, taken := types[event.Type()]; taken {
			panic("events: two types are named " + event.Type())
		}
		types[event.Type()] = reflect.TypeOf(event)
	}
	return types
}

// Types lists the stored name of every event that this release can read.
func Types() []string { return slices.Sorted(maps.Keys(registry)) }

// UnknownTypeError is an event of ours that this release cannot read. Carrying on
// without it could show what it withdrew, so whoever meets one stops.
type UnknownTypeError struct{ Type string }

func (e *UnknownTypeError) Error() string {
	return fmt.Sprintf("the log holds an event of type %s, which a newer release of Custody wrote: upgrade this binary", e.Type)
}

func decodeData(name string, data []byte) (Event, error) {
	t, ok := registry[name]
	if !ok {
		return nil, &UnknownTypeError{Type: name}
	}
	value := reflect.New(t)
	if err := json.Unmarshal(data, value.Interface()); err != nil {
		return nil, fmt.Errorf("decode %s: %w", name, err)
	}
	event := value.Elem().Interface().(Event)
	for {
		old, ok := event.(Upcaster)
		if !ok {
			return event, nil
		}
		event = old.Upcast()
	}
}
