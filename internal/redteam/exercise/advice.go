package exercise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/attack"
)

// remark is a finding about some techniques, and the action that it calls for, if any. Each has a %s for their names.
type remark struct {
	ids             []string
	finding, action string
}

// advice accounts for every step of the run, the worst first.
func (r Run) advice() (findings, actions []string) {
	findings, actions = []string{r.headline()}, []string{}
	for _, remark := range slices.Concat(r.outcomeRemarks(), r.omissionRemarks()) {
		if len(remark.ids) == 0 {
			continue
		}
		names := titles(remark.ids)
		findings = append(findings, fmt.Sprintf(remark.finding, names))
		if remark.action != "" {
			actions = append(actions, fmt.Sprintf(remark.action, names))
		}
	}
	if len(actions) == 0 && r.Ended() {
		actions = append(actions, "Run the scenario again after a change to rules, sensors or hosts, to catch a regression.")
	}
	return findings, actions
}

func (r Run) headline() string {
	ran := len(r.where(Result.ran))
	if ran == 0 {
		return "No step ran, so this run says nothing about detection."
	}
	return fmt.Sprintf("%d of %s ran: %d detected, %d blocked, %d undetected and %d partial.", ran,
		pluralise(r.stepCount(), "step"),
		len(r.withStatus(Detected)), len(r.withStatus(Blocked)), len(r.withStatus(Success)), len(r.withStatus(Partial)))
}

// outcomeRemarks are about the steps that ran.
func (r Run) outcomeRemarks() []remark {
	ids := func(status string, keep func(Result) bool) []string {
		return techniqueIDs(r.where(func(result Result) bool { return result.Status == status && keep(result) }))
	}
	return []remark{
		{
			ids(Success, Result.critical), "Undetected, in a tactic that gives an attacker access: %s.",
			"First write or promote a detection rule for %s, then probe again.",
		},
		{
			ids(Success, func(result Result) bool { return !result.critical() }), "Undetected: %s.",
			"Write or promote a detection rule for %s, then probe again. Each step's evidence shows what a rule can match.",
		},
		{
			ids(Detected, func(result Result) bool { return !result.alerted() }),
			"Matched by a rule, with no alert reported, which proves the rule but not the pipeline: %s.",
			"Check that your monitoring raised an alert for %s, and report it to this run.",
		},
		{ids(Detected, Result.alerted), "Confirmed by a reported alert, which proves the pipeline: %s.", ""},
		{techniqueIDs(r.withStatus(Blocked)), "Blocked by the host: %s.", ""},
		{
			techniqueIDs(r.withStatus(Partial)), "Ran only in part, and not detected so far: %s.",
			"Complete or repeat %s before drawing a conclusion.",
		},
	}
}

// omissionRemarks are about the steps that proved nothing.
func (r Run) omissionRemarks() []remark {
	skipped := remark{
		techniqueIDs(r.withStatus(DryRun)), "Not run, for want of authorisation: %s.", "Authorise an engagement to test %s.",
	}
	if r.DryRun {
		skipped.finding, skipped.action = "Not run, as this was a dry run: %s.", "Run the scenario without dry_run to test %s."
	}
	unreached := remark{ids: r.TechniqueIDs[min(len(r.Results), len(r.TechniqueIDs)):], finding: "No result yet: %s."}
	if r.Ended() {
		unreached.finding, unreached.action = "Never reached, as the run ended with the status "+r.Status+": %s.", "Run the scenario again to test %s."
	}
	return []remark{
		{
			techniqueIDs(r.withStatus(Errored)), "Ended in an error, and not counted: %s.",
			"Read the error recorded for %s: detection is untested there.",
		},
		skipped, unreached,
	}
}

func (r Run) stepCount() int { return max(len(r.TechniqueIDs), len(r.Results)) }

// title is a technique's id, with its name if ATT&CK has it.
func title(id string) string {
	if t, known := attack.Find(id); known {
		return id + " (" + t.Name + ")"
	}
	return id
}

func titles(ids []string) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = title(id)
	}
	return strings.Join(names, ", ")
}

func pluralise(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// describeStatus says in a sentence or two what a status means, and who detected the step.
func describeStatus(status string, detections []Detection) string {
	switch status {
	case Success:
		return "It ran, and nothing detected it."
	case Partial:
		return "It ran only in part."
	case Blocked:
		return "The host blocked it."
	case Errored:
		return "It ended in an error, and proves nothing."
	case DryRun:
		return "It did not run: nothing was seen."
	}
	alerts := "No alert was reported."
	if sources := detectors(detections, ByAlert); len(sources) > 0 {
		alerts = "An alert was reported by " + strings.Join(sources, ", ") + "."
	}
	if rules := detectors(detections, ByRule); len(rules) > 0 {
		return "A rule matched it: " + strings.Join(rules, ", ") + ". " + alerts
	}
	return alerts
}
