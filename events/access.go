package events

import "reflect"

// accessChange is an event that changes who a credential stands for, or what they may do.
// Readers keep what they know of a caller only until the next one, so every such event must declare itself.
type accessChange interface{ changesAccess() }

// ChangesAccess reports whether events of a stored type change anyone's access.
// It goes by the name, so it also answers for an event that cannot be decoded. An unknown type might.
func ChangesAccess(eventType string) bool {
	t, known := registry[eventType]
	return !known || t.Implements(reflect.TypeFor[accessChange]())
}
