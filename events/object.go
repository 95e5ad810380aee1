package events

// ObjectStream holds what a team has said about one object of its workspace. The key is a hash of the tenant and the id.
func ObjectStream(key string) string { return StreamPrefix + "object-" + key }

var objectEvents = []Event{ObjectTagged{}}

// ObjectTagged replaces an object's tags, which are no part of any version of it.
type ObjectTagged struct {
	ObjectID string   `json:"object_id"`
	Tags     []string `json:"tags"`
}

// Type implements [Event].
func (ObjectTagged) Type() string { return "object.tagged.v1" }

// Subjects implements [Event].
func (e ObjectTagged) Subjects() []string { return []string{e.ObjectID} }
