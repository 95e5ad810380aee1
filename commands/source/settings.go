package source

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/outbound"
)

const (
	maxName         = 200
	defaultInterval = 60
	maxInterval     = 366 * 24 * 60
	maxExpiry       = 3650
)

// Field is a setting in an [Edit]. Unless it is Set it stays as it is. A nil Value puts it back to its default.
type Field[T any] struct {
	Set   bool
	Value *T
}

// Edit is the settings that a person gave.
type Edit struct {
	Name, URL, TLP, Reliability, Column Field[string]
	IntervalMinutes, ExpireAfterDays    Field[int]
	Credential                          Field[Credential]
	Enabled                             Field[bool]
}

// apply returns the settings after the edit. Secret is the blob of the edit's credential, if it has one.
func (e Edit) apply(kind string, was events.SourceSettings, secret string) (events.SourceSettings, error) {
	s := was
	err := cmp.Or(
		set(&s.Name, e.Name, "", func(name string) (string, error) { return input.Required("name", name, maxName) }),
		set(&s.URL, e.URL, "", unlessBlank(outbound.ReadURL)),
		set(&s.TLP, e.TLP, "", unlessBlank(readTLP)),
		set(&s.Reliability, e.Reliability, "", unlessBlank(readReliability)),
		set(&s.Column, e.Column, "", unlessBlank(func(name string) (string, error) { return input.Required("column", name, maxName) })),
		set(&s.IntervalMinutes, e.IntervalMinutes, defaultInterval, upTo("interval_minutes", maxInterval)),
		set(&s.ExpireAfterDays, e.ExpireAfterDays, 0, upTo("expire_after_days", maxExpiry)),
		set(&s.Enabled, e.Enabled, was.Enabled, func(on bool) (bool, error) { return on, nil }),
		(*outbound.Credential)(e.Credential.Value).Check(),
	)
	// Whoever may edit a source must not be able to have its credential sent to a server of their own.
	if e.Credential.Set || origin(s.URL) != origin(was.URL) {
		s.Credential = secret
	}
	if kind == events.SourcePush {
		s.IntervalMinutes = 0
	}
	switch {
	case err != nil:
	case s.Name == "":
		err = fault.Invalid("name must not be empty")
	case kind == events.SourcePush && (s.URL != "" || e.Credential.Value != nil):
		err = fault.Invalid("a source of the kind push is never fetched, so it takes no url or credential")
	case kind != events.SourcePush && s.URL == "":
		err = fault.Invalid("url is required for a source of the kind %s", kind)
	case s.Column != "" && kind != events.SourceCSV && kind != events.SourcePush:
		err = fault.Invalid("column is for tables, which a source of the kind %s does not read", kind)
	}
	return s, err
}

func set[T any](setting *T, f Field[T], byDefault T, read func(T) (T, error)) (err error) {
	switch {
	case f.Value != nil:
		*setting, err = read(*f.Value)
	case f.Set:
		*setting = byDefault
	}
	return err
}

func unlessBlank(read func(string) (string, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		if text = strings.TrimSpace(text); text == "" {
			return "", nil
		}
		return read(text)
	}
}

func upTo(field string, most int) func(int) (int, error) {
	return func(n int) (int, error) {
		if n < 1 || n > most {
			return 0, fault.Invalid("%s must be from 1 to %d", field, most)
		}
		return n, nil
	}
}

func readKind(text string) (string, error) {
	return input.Enum("kind", text,
		events.SourceTAXII, events.SourceMISP, events.SourceSTIX, events.SourceCSV, events.SourceList, events.SourcePush)
}

func readTLP(text string) (string, error) {
	level, err := stix.ParseTLP("tlp", text)
	return level.String(), err
}

func readReliability(text string) (string, error) {
	return input.Enum("reliability", text, "A", "B", "C", "D", "E", "F")
}

func origin(text string) string {
	parsed, err := url.Parse(text)
	if err != nil {
		return ""
	}
	return outbound.Origin(parsed)
}
