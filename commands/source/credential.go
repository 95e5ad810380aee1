package source

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/outbound"
)

// Credential is a header with its value, or else a user name with its password. This is the form of its secret blob.
type Credential outbound.Credential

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
