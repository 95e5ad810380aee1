package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/truncate"
	"github.com/custody/custody/internal/samples/document"
)

// The levels of a verdict. There is none that says "clean".
const (
	Malicious    = "malicious"
	Suspicious   = "suspicious"
	Incomplete   = "incomplete"
	NothingFound = "nothing_found"
)

// The codes of the reasons that are not a reader's findings.
const (
	KnownIndicator = "known_indicator"
	byReputation   = "reputation"
	bySignature    = "signature"
	bySandbox      = "sandbox"
	byFailure      = "stage_failed"
)

const (
	// maxKnown is how many of one file's covered values its verdict names.
	maxKnown = 20
	// maxQuotedBytes cuts what a message quotes, and maxValueBytes the value beside it.
	maxQuotedBytes = 300
	maxValueBytes  = 4 << 10
)

// Verdict is the worst of what was found in a file and in all that it holds.
type Verdict struct {
	Level string `json:"level"`
	// Reasons are the gravest first.
	Reasons []Reason `json:"reasons"`
}

// Reason is one ground of a verdict. It quotes nothing of the file but a link or a sender.
type Reason struct {
	Level   string `json:"level"`
	Code    string `json:"code"`
	Message string `json:"message"`
	// AnalysisID is the file that it was found in.
	AnalysisID string `json:"analysis_id"`
	// Value is the hash, link or sender that an indicator covers. The rest is of that indicator.
	Value       string    `json:"value,omitzero"`
	IndicatorID string    `json:"indicator_id,omitzero"`
	KnownSince  time.Time `json:"known_since,omitzero"`
	TLP         string    `json:"tlp,omitzero"`
}

// Judging is how far the verdict on an analysis has come.
type Judging struct {
	// Own are the reasons that are in the file itself, and Revision is that of the event which recorded them, or -1.
	Own      []Reason `json:"own"`
	Revision int64    `json:"revision"`
	// Level is the worst so far in the file and all that it holds, and has been since LevelAt.
	// That is nil while nothing is found, and for the verdicts that the first release's analyses are given.
	Level   string     `json:"level"`
	LevelAt *time.Time `json:"level_at"`
}

// Known says that an indicator covers a hash, a link or the sender of a file.
type Known struct {
	Seen, Indicated value.Value
	IndicatorID     string
	Since           time.Time
	TLP             stix.TLP
}

// Case is an analysis with what the workspace knows of its values.
type Case struct {
	Record
	Known []Known
}

// Judge returns the reasons that are in a file itself, the gravest first, once its last stage has ended.
// Capabilities say what a program can do, not why, so they are never one.
func (c Case) Judge(sandboxed bool) []Reason {
	var reasons []Reason
	switch c.Verdict {
	case Malicious:
		reasons = append(reasons, maliciousReputation)
	case Suspicious:
		reasons = append(reasons, suspiciousReputation)
	}
	if c.Alarming {
		reasons = append(reasons, alarmingSignature)
	}
	for _, text := range c.FindingCodes {
		if code := document.Code(text); code.Suspicious() {
			reasons = append(reasons, Reason{Level: Suspicious, Code: text, Message: code.Sentence()})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Stages)) {
		if stage := c.Stages[name]; stage.Status == StageFailed {
			reasons = append(reasons, failure(fmt.Sprintf("The %s stage failed: %s.", name, stage.Reason)))
		}
	}
	return c.conclude(append(reasons, c.unopened()...), sandboxed)
}

// Review returns the reasons with the indicators as they now stand, and whether they differ from those on record.
// What the engines found is not weighed again.
func (c Case) Review(sandboxed bool) (reasons []Reason, changed bool) {
	kept := slices.DeleteFunc(slices.Clone(c.Judging.Own), func(r Reason) bool { return r.Code == KnownIndicator })
	reasons = c.conclude(kept, sandboxed)
	return reasons, !slices.EqualFunc(reasons, c.Judging.Own, func(a, b Reason) bool {
		return a.Code == b.Code && a.Value == b.Value && a.IndicatorID == b.IndicatorID
	})
}

func (c Case) conclude(found []Reason, sandboxed bool) []Reason {
	var reasons []Reason
	for _, known := range c.Known[:min(len(c.Known), maxKnown)] {
		reasons = append(reasons, known.reason())
	}
	reasons = append(reasons, found...)
	if sandboxed && !slices.ContainsFunc(found, func(r Reason) bool { return r.Code == bySandbox }) {
		reasons = append(reasons, Reason{Level: Malicious, Code: bySandbox, Message: "The sandbox scored its behaviour as malicious."})
	}
	for i := range reasons {
		reasons[i].AnalysisID = c.ID
	}
	worstFirst := []string{Malicious, Suspicious, Incomplete}
	slices.SortStableFunc(reasons, func(a, b Reason) int {
		return cmp.Compare(slices.Index(worstFirst, a.Level), slices.Index(worstFirst, b.Level))
	})
	return reasons
}

// LevelOf returns the level of reasons that are the gravest first.
func LevelOf(reasons []Reason) string {
	if len(reasons) == 0 {
		return NothingFound
	}
	return reasons[0].Level
}

func (r Record) unopened() (reasons []Reason) {
	for _, cause := range r.NotOpened {
		reasons = append(reasons, notOpened("Some of its content was not opened: "+cause+"."))
	}
	switch static := r.Stages[StaticStage]; {
	case reasons != nil, r.Format == document.FormatArchive:
	case static.Status == StageSkipped:
		reasons = append(reasons, notOpened("It was not examined: "+static.Reason+"."))
	case !r.Opened && !slices.Contains(ProgramTypes(), r.MIME):
		reasons = append(reasons, neverOpened)
	}
	return reasons
}

func (k Known) reason() Reason {
	part := "link"
	switch k.Seen.Kind {
	case value.Hash:
		part = "hash"
	case value.Email:
		part = "sender"
	default:
	}
	quoted := func(v value.Value) string { return truncate.BytesWithEllipsis(v.Text, maxQuotedBytes) }
	message := strings.Join([]string{"Its", part, quoted(k.Seen), "is a known indicator."}, " ")
	if k.Seen.Text != k.Indicated.Text {
		message = fmt.Sprintf("Its %s %s is covered by the known indicator %s.", part, quoted(k.Seen), quoted(k.Indicated))
	}
	return Reason{
		Level: Malicious, Code: KnownIndicator, Message: message, Value: truncate.Bytes(k.Seen.Text, maxValueBytes),
		IndicatorID: k.IndicatorID, KnownSince: k.Since, TLP: k.TLP.String(),
	}
}

func failure(message string) Reason {
	return Reason{Level: Incomplete, Code: byFailure, Message: message}
}

func notOpened(message string) Reason {
	return Reason{Level: Incomplete, Code: string(document.NotOpened), Message: message}
}
