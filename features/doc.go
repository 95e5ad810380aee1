// Package features says what Custody does, in Gherkin, and holds the real binary to it.
//
//	go test ./features                                   # everything
//	go test ./features -run 'TestFeatures/ingest_rules'  # one feature
//
// An area is one <area>.feature and one <area>_steps_test.go. The suite finds the file by its
// ending and the steps by the name of their method, (*world).Steps<Area>, so a new area edits no
// existing file. What only one area needs lives in a struct of its own, which embeds the world.
//
// Scenarios share one server, each in a new tenant. One that changes a setting, restarts, or
// needs tenant "default" to itself begins with "Given a server of its own".
//
// A step that acts does not judge the answer, but a refusal which the next steps ignore fails
// the scenario. So the same step serves as a Given and as a When.
//
// CUSTODY_BINARY names a binary to use instead of building one. Scenarios that read public
// data skip, and say so, unless CUSTODY_CORPUS names its folder.
package features
