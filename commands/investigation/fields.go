package investigation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/detection/severity"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// Lengths are in characters. JSON spends at most six bytes on one, so an event
// with every field at its limit still fits an append.
const (
	maxTitle       = 500
	maxDescription = 100_000
	maxMembers     = 1000
	maxCampaigns   = 200
	maxCampaignID  = 200
	maxObjectID    = 100_000
	maxNote        = 100_000
	maxTags        = 200
	maxTag         = 200
	maxCited       = 1000
	maxTasks       = 1000
	maxSeedsInAll  = 5000
	maxReason      = 2000
)

func readTitle(text string) (string, error) { return input.Required("title", text, maxTitle) }

func readDescription(text string) (string, error) {
	return input.Bounded("description", text, maxDescription)
}

func readStatus(text string) (string, error) {
	return input.Enum("status", text, Open, InProgress, Review, Closed)
}

func readMembers(ids []string) ([]string, error) {
	return readSet("members", ids, maxMembers, input.UUID)
}

func readCampaigns(ids []string) ([]string, error) {
	return readSet("campaign_ids", ids, maxCampaigns, func(field, id string) (string, error) {
		return input.Required(field, id, maxCampaignID)
	})
}

func readOwner(id string) (string, error) { return input.UUID("owner_id", id) }

func readVisibility(text string) (string, error) {
	return input.Enum("visibility", text, visibleToMembers, visibleToTeam)
}

func readAssignee(id string) (string, error) { return input.UUID("assignee_id", id) }

func readSeverity(text string) (string, error) {
	return input.Enum("severity", text, severity.Levels()...)
}

func readResolution(text string) (string, error) {
	return input.Enum("resolution", text, "true_positive", "false_positive", "benign", Inconclusive)
}

// readDue returns one spelling for each time, no finer than the read models keep it.
func readDue(text string) (string, error) {
	due, err := input.Time("due_at", text)
	if err != nil {
		return "", err
	}
	if due.Year() < 1970 {
		return "", fault.Invalid("due_at must not be before 1970")
	}
	return due.Truncate(time.Microsecond).Format(time.RFC3339Nano), nil
}

// orNone makes a reader take an empty text, which clears its field.
func orNone(read func(string) (string, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		if strings.TrimSpace(text) == "" {
			return "", nil
		}
		return read(text)
	}
}

func readHypothesisStatus(text string) (string, error) {
	return input.Enum("status", text, Open, Supported, Refuted, Inconclusive)
}

func readReliability(text string) (string, error) {
	return input.Enum("source_reliability", text, "A", "B", "C", "D", "E", reliabilityUnknown)
}

func readCredibility(grade int) (int, error) {
	if grade < 1 || grade > credibilityUnknown {
		return 0, fault.Invalid("information_credibility must be from 1 to %d", credibilityUnknown)
	}
	return grade, nil
}

// readConfidence returns the credibility that a STIX confidence amounts to.
func readConfidence(confidence int) (int, error) {
	if confidence < 0 || confidence > 100 {
		return 0, fault.Invalid("stix_confidence must be from 0 to 100")
	}
	return max(1, 5-confidence/20), nil
}

func readTags(tags []string) ([]string, error) {
	return readSet("tags", tags, maxTags, func(field, tag string) (string, error) { return input.Required(field, tag, maxTag) })
}

// readSet reads each item of a list, and drops the repeats.
func readSet(field string, items []string, limit int, read func(field, item string) (string, error)) ([]string, error) {
	if len(items) > limit {
		return nil, fault.Invalid("%s must hold at most %d items", field, limit)
	}
	set := make([]string, 0, len(items))
	for n, item := range items {
		item, err := read(fmt.Sprintf("%s.%d", field, n), item)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set, nil
}
