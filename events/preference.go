package events

import "github.com/go-json-experiment/json/jsontext"

// PreferenceStream holds one user's preferences, apart from the stream that a login reads.
func PreferenceStream(userID string) string { return StreamPrefix + "preference-" + userID }

var preferenceEvents = []Event{PreferenceSet{}}

// PreferenceSet replaces the value under one of a user's keys.
type PreferenceSet struct {
	UserID string         `json:"user_id"`
	Key    string         `json:"key"`
	Value  jsontext.Value `json:"value,omitzero"`
	// ValueBlob holds the value instead, when that is large or is JSON that the log refuses.
	ValueBlob string `json:"value_blob,omitempty"`
}

// Type implements [Event].
func (PreferenceSet) Type() string { return "preference.set.v1" }

// Subjects implements [Event].
func (e PreferenceSet) Subjects() []string { return []string{e.UserID} }

// Blobs implements [BlobNamer].
func (e PreferenceSet) Blobs() []Blob {
	if e.ValueBlob == "" {
		return nil
	}
	return []Blob{{Evidence, e.ValueBlob}}
}
