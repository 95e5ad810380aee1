package analysis

// The reasons that need no more than a record's columns.
var (
	maliciousReputation  = Reason{Level: Malicious, Code: byReputation, Message: "Several engines know its hash as malicious."}
	suspiciousReputation = Reason{Level: Suspicious, Code: byReputation, Message: "An engine or two object to its hash."}
	alarmingSignature    = Reason{Level: Malicious, Code: bySignature, Message: "A signature of malware matches it."}
	neverOpened          = notOpened("It was not opened whole by the release that analysed it. Analyse it again.")
)

// Unjudged has, by name, the reasons that an analysis can be given if it ends without a recorded verdict:
// the first release made it, or its job failed.
func Unjudged() map[string]Reason {
	return map[string]Reason{
		"malicious": maliciousReputation, "alarming": alarmingSignature, "suspicious": suspiciousReputation,
		"stage": failure("A stage failed."), "job": failure("The analysis failed."), "unopened": neverOpened,
	}
}

// ProgramTypes are the media types of what the static stage reads, and the first release did too.
func ProgramTypes() []string {
	return []string{
		"application/vnd.microsoft.portable-executable", "application/x-mach-binary", "application/x-elf",
		"application/x-executable", "application/x-pie-executable", "application/x-sharedlib", "application/x-object",
	}
}
