package report

import (
	"strconv"

	"github.com/custody/custody/internal/intel/stix"
)

// leastMalwareConfidence divides the samples that an analysis judged malicious from the rest.
const leastMalwareConfidence = 50

// typeOf is what a report calls an entry. Every analysis writes its sample as malware, which a report says only of a malicious one.
func (e *entry) typeOf() string {
	if origin, _ := e.object.Origin(); origin != stix.Sandbox || !e.Derived {
		return e.Type
	}
	switch {
	case e.Type == "malware" && !isConfident(e.object):
		return "sample"
	case e.Type == "malware-analysis" && e.object.Text("result") != "malicious":
		return "sample-analysis"
	}
	return e.Type
}

func isConfident(o *stix.Object) bool {
	confidence, err := strconv.Atoi(string(o.Get("confidence").Raw()))
	return err == nil && confidence >= leastMalwareConfidence
}
