package analysis

import (
	"strings"
	"testing"

	"github.com/custody/custody/internal/intel/value"
)

func summary(reasons []Reason) string {
	words := []string{LevelOf(reasons)}
	for _, reason := range reasons {
		words = append(words, reason.Code)
	}
	return strings.Join(words, " ")
}

var knownLink = Known{Seen: value.Parse("https://pay.evil.example/a"), Indicated: value.Parse("evil.example"), IndicatorID: "indicator--1"}

func TestJudgeGivesTheGravestReasonFirst(t *testing.T) {
	stage := func(name, status string) map[string]Stage { return map[string]Stage{name: {Status: status}} }
	for want, c := range map[string]Case{
		"nothing_found":           {Record: Record{Opened: true, FindingCodes: []string{"qr_link"}, Stages: stage(ReputationStage, StageSkipped)}},
		"incomplete not_opened":   {Record: Record{Opened: true, Stages: stage(StaticStage, StageSkipped)}},
		"incomplete stage_failed": {Record: Record{Opened: true, Stages: stage(SignatureStage, StageFailed)}},
		"suspicious reputation":   {Record: Record{Opened: true, Verdict: Suspicious}},
		"suspicious auto_exec not_opened": {Record: Record{
			Opened: true, FindingCodes: []string{"not_opened", "auto_exec"}, NotOpened: []string{"damaged"},
		}},
		"malicious signature reputation": {Record: Record{Opened: true, Verdict: Suspicious, Alarming: true}},
		"malicious known_indicator dde":  {Record: Record{Opened: true, FindingCodes: []string{"dde"}}, Known: []Known{knownLink}},
	} {
		if got := summary(c.Judge(false)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReviewChangesOnlyWhatIndicatorsSay(t *testing.T) {
	c := Case{Record: Record{Opened: true, FindingCodes: []string{"dde"}}, Known: []Known{knownLink}}
	c.Judging.Own = c.Judge(true)
	if reasons, changed := c.Review(true); changed {
		t.Errorf("with the same indicators it became %q", summary(reasons))
	}
	c.Known, c.FindingCodes = nil, nil
	if reasons, changed := c.Review(false); !changed || summary(reasons) != "malicious sandbox dde" {
		t.Errorf("without the indicator it is %q, changed: %t", summary(reasons), changed)
	}
}
