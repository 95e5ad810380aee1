// Package features says what Custody does, in Gherkin, and holds the real binary to it.
//
//	go test ./features                                   # everything
//	go test ./features -run 'TestFeatures/ingest_rules'  # one feature
//	make scenarios TAGS=@auditor                         # those with a tag; ARGS=-v names each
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
// CUSTODY_BINARY names a binary to use instead of building one. CUSTODY_TAGS, which make sets from
// TAGS, chooses scenarios: "@a,@b" is either, "@a && ~@b" is one without the other. There are two tags:
//
//   - @auditor marks what an auditor can read: history, proof, access, the filing rules, the
//     engagement gates and markings, in the user's language, with no routes and no JSON.
//   - @corpus marks what reads public data. It skips before its first step unless CUSTODY_CORPUS
//     names the folder. A scenario that reads the corpus without the tag fails.
//
// A scenario that skips is reported as a skipped subtest, "<name> (skipped)", with the reason.
// Under CI=true that fails make test, unless cmd/skipcheck lists the reason.
package features
