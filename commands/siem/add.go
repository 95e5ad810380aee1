package siem

import (
	"cmp"
	"context"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/outbound"
)

const (
	maxName          = 200
	maxIndex         = 1000
	defaultTimeField = "@timestamp"
)

// Settings are a SIEM as someone typed it.
type Settings struct {
	Name, URL, Index, TimeField string
	Credential                  *outbound.Credential
}

// Add returns the new SIEM's id. The cluster is not asked anything before the next sweep.
func (c *Commands) Add(ctx context.Context, by auth.Principal, s Settings) (string, error) {
	added, err := s.read()
	if err != nil {
		return "", err
	}
	if s.Credential != nil {
		secret, err := json.Marshal(s.Credential)
		if err != nil {
			return "", fault.Invalid("credential must be valid UTF-8")
		}
		if added.Credential, err = c.blobs.PutSecret(ctx, secret); err != nil {
			return "", err
		}
	}
	added.SIEMID = commands.NewID(ctx)
	_, err = c.store.Append(ctx, by, events.SIEMStream(added.SIEMID), eventlog.NoStream, added)
	return added.SIEMID, err
}

func (s Settings) read() (added events.SIEMAdded, _ error) {
	var name, url, index, timeField error
	added.Name, name = input.Required("name", s.Name, maxName)
	added.URL, url = readURL(strings.TrimSpace(s.URL))
	added.Index, index = readIndex(s.Index)
	added.TimeField, timeField = input.Bounded("time_field", cmp.Or(strings.TrimSpace(s.TimeField), defaultTimeField), maxName)
	return added, cmp.Or(name, url, index, timeField, s.Credential.Check())
}

func readURL(text string) (string, error) {
	if strings.ContainsAny(text, "?#") {
		return "", fault.Invalid("url must be the cluster's address, without a query or a fragment")
	}
	return outbound.ReadURL(text)
}

// readIndex takes names and patterns with commas between them. They become one step of a path, and must stay one.
func readIndex(text string) (string, error) {
	text, err := input.Required("index", text, maxIndex)
	if err != nil {
		return "", err
	}
	names := strings.Split(text, ",")
	for i, name := range names {
		name = strings.TrimSpace(name)
		if strings.Trim(name, ".") == "" || name[0] == '_' || strings.ContainsAny(name, "\\/?\"<>|#% \t\r\n") {
			return "", fault.Invalid("index must be names or patterns of indexes with commas between them, such as logs-*,zeek")
		}
		names[i] = name
	}
	return strings.Join(names, ","), nil
}
