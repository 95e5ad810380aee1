package source

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/net/http/httpguts"

	"github.com/custody/custody/internal/platform/fault"
)

const maxCredential = 8 << 10

// Credential is a header with its value, or else a user name with its password. This is the form of its secret blob.
type Credential struct {
	Header   string `json:"header,omitempty"`
	Value    string `json:"value,omitempty"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
}

// check quotes no part of the credential.
func (c *Credential) check() error {
	if c == nil {
		return nil
	}
	asHeader, asUser := c.Header+c.Value != "", c.Username+c.Password != ""
	switch {
	case asHeader == asUser:
		return fault.Invalid("credential must be either {header, value} or {username, password}")
	case len(c.Header+c.Value+c.Username+c.Password) > maxCredential:
		return fault.Invalid("credential must be at most %d bytes long", maxCredential)
	case asHeader && !httpguts.ValidHeaderFieldName(c.Header):
		return fault.Invalid("credential.header must be the name of an HTTP header, such as Authorization")
	case asHeader && (c.Value == "" || !httpguts.ValidHeaderFieldValue(c.Value)):
		return fault.Invalid("credential.value must be one line of text")
	case strings.Contains(c.Username, ":"):
		return fault.Invalid("credential.username must not contain a colon")
	}
	return nil
}

// keep stores a credential, and returns its blob. Without one it returns none.
func (c *Commands) keep(ctx context.Context, credential *Credential) (string, error) {
	if credential == nil {
		return "", nil
	}
	secret, err := json.Marshal(credential)
	if err != nil {
		return "", fault.Invalid("credential must be valid UTF-8")
	}
	return c.blobs.PutSecret(ctx, secret)
}

// Credential returns what a source's server is to be sent, which may be nothing.
func (c *Commands) Credential(ctx context.Context, s Source) (credential Credential, _ error) {
	if s.Credential == "" {
		return credential, nil
	}
	secret, err := c.blobs.GetSecret(ctx, s.Credential)
	if err != nil {
		return credential, fmt.Errorf("read the credential of source %s: %w", s.ID, err)
	}
	return credential, json.Unmarshal(secret, &credential)
}
