package webhook

import (
	"net/url"
	"slices"
	"strings"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/notice"
	"github.com/custody/custody/internal/detection/severity"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

const maxURL = 4000

// Edit holds the settings that a caller gave.
type Edit struct {
	URL                         *string
	Events                      *[]string
	Format, MinSeverity, MaxTLP *string
	Enabled                     *bool
}

// apply leaves the blob of a new URL to its caller.
func (e Edit) apply(s events.WebhookSettings) (_ events.WebhookSettings, err error) {
	if e.URL != nil {
		if s.Host, err = hostOf(e.url()); err != nil {
			return s, err
		}
	}
	if e.Events != nil {
		if s.Events, err = readEvents(*e.Events); err != nil {
			return s, err
		}
	}
	if e.Format != nil {
		if s.Format, err = input.Enum("format", *e.Format, notice.Standard, notice.Slack, notice.Teams); err != nil {
			return s, err
		}
	}
	if e.MinSeverity != nil {
		if s.MinSeverity, err = input.Enum("min_severity", *e.MinSeverity, severity.Levels()...); err != nil {
			return s, err
		}
	}
	if e.MaxTLP != nil {
		ceiling, err := stix.ParseTLP("max_tlp", *e.MaxTLP)
		if err != nil {
			return s, err
		}
		s.MaxTLP = ceiling.String()
	}
	if e.Enabled != nil {
		s.Enabled = *e.Enabled
	}
	return s, nil
}

func (e Edit) url() string { return strings.TrimSpace(*e.URL) }

// hostOf quotes no part of a URL that it refuses.
func hostOf(text string) (string, error) {
	if _, err := input.Bounded("url", text, maxURL); err != nil {
		return "", err
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" {
		return "", fault.Invalid("url must begin with http:// or https:// and name a host")
	}
	return parsed.Host, input.Text("url", parsed.Host)
}

func readEvents(typed []string) (names []string, _ error) {
	known := []string{
		notice.AlertOpened, notice.SourceFailing, notice.ReportPublished, notice.RetractionMade, notice.EngagementKilled,
	}
	if len(typed) == 0 {
		return nil, fault.Invalid("events must name at least one of %s", strings.Join(known, ", "))
	}
	for _, text := range typed {
		name, err := input.Enum("each of events", text, known...)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}
