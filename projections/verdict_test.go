package projections

import (
	"fmt"
	"strings"
	"testing"
)

// verdictHistory writes the events of analyses that are named by a digit.
type verdictHistory struct{ strings.Builder }

func numberedID(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }

func (h *verdictHistory) add(kind string, n int, fields string) {
	fmt.Fprintf(h, "custody.sample-%d\n  %s.v1 {\"analysis_id\":%q%s}\n", n, kind, numberedID(n), fields)
}

func (h *verdictHistory) accept(n int, fields string) {
	h.add("sample.accepted", n, fields)
	h.add("analysis.requested", n, fmt.Sprintf(`,"job_id":%q`, numberedID(100+n)))
}

func heldBy(n int) string { return fmt.Sprintf(`,"parent_id":%q`, numberedID(n)) }

// verdicts gives each analysis's level and the codes of its reasons, or a dash while it has no verdict.
func (h *verdictHistory) verdicts(t *testing.T) string {
	m := newFixtureModels(t, parts...)
	m.apply(historyOf(h.String())...)
	return strings.Join(m.column(`SELECT CASE WHEN settled THEN concat_ws(' ', level,
		(SELECT string_agg(r ->> 'code', ' ') FROM jsonb_array_elements(reasons) r), CASE WHEN level_at IS NOT NULL THEN '(dated)' END)
		ELSE '-' END FROM verdict ORDER BY analysis`), "; ")
}

func TestTheFirstReleasesAnalysesHaveVerdictsAndKeepTheirDates(t *testing.T) {
	var h verdictHistory
	const program = `,"mime_type":"application/x-executable"`
	h.accept(1, `,"mime_type":"message/rfc822"`)
	h.accept(2, `,"mime_type":"application/zip"`)
	h.accept(3, program+heldBy(2))
	h.add("analysis.unpacked", 2, `,"notes":"Members unpacked: 1."`)
	h.accept(4, `,"mime_type":"application/zip"`)
	h.add("analysis.unpacked", 4, `,"notes":"Members unpacked: 0. a.exe: encrypted, not analysed."`)
	h.accept(5, program+`,"signatures":{"status":"done","alarming":true},"reputation":{"status":"failed","verdict":"unknown"}`)
	for n := 1; n <= 5; n++ {
		h.add("analysis.static_done", n, `,"status":"done","report":"report"`)
		h.add("analysis.completed", n, "")
	}
	const want = "incomplete not_opened; nothing_found; nothing_found; incomplete not_opened; malicious signature stage_failed"
	if got := h.verdicts(t); got != want {
		t.Errorf("the verdicts are %q, want %q", got, want)
	}
}

func TestAVerdictWaitsForItsWholeTreeEvenIfAJobFails(t *testing.T) {
	var h verdictHistory
	h.accept(1, "")
	// A file can be accepted, and even end, before the one that holds it.
	h.accept(3, heldBy(2))
	h.add("analysis.judged", 3, `,"level":"suspicious","reasons":[{"level":"suspicious","code":"macros"}]`)
	h.add("analysis.completed", 3, "")
	h.accept(2, heldBy(1))
	h.accept(4, heldBy(1))
	for _, n := range []int{1, 2} {
		h.add("analysis.judged", n, `,"level":"nothing_found"`)
		h.add("analysis.completed", n, "")
	}
	if got, want := h.verdicts(t), "-; suspicious macros (dated); suspicious macros (dated); -"; got != want {
		t.Errorf("the verdicts are %q, want %q", got, want)
	}
	fmt.Fprintf(&h, "custody.job-4\n  job.ended.v1 {\"job_id\":%q,\"status\":\"failed\"}\n", numberedID(104))
	const want = "suspicious macros stage_failed (dated); suspicious macros (dated); suspicious macros (dated); incomplete stage_failed"
	if got := h.verdicts(t); got != want {
		t.Errorf("the verdicts are %q, want %q", got, want)
	}
}

func TestAFailedDeepScanLeavesAVerdictIncomplete(t *testing.T) {
	var h verdictHistory
	h.accept(1, `,"mime_type":"application/x-executable"`)
	h.add("analysis.static_done", 1, `,"status":"done","report":"report","deep_signatures":{"status":"failed","reason":"timeout"}`)
	h.add("analysis.completed", 1, "")
	if got, want := h.verdicts(t), "incomplete stage_failed"; got != want {
		t.Errorf("the verdict is %q, want %q", got, want)
	}
}
