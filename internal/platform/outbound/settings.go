package outbound

import (
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

const (
	maxCredential = 8 << 10
	maxURL        = 2048
)

// Credential is a header with its value, or a user name with its password, or nothing. It is stored in this form.
type Credential struct {
	Header   string `json:"header,omitempty"`
	Value    string `json:"value,omitempty"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
}

// Check accepts nil, and quotes no part of the credential.
func (c *Credential) Check() error {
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

func (c Credential) addTo(request *http.Request) {
	switch {
	case c.Header != "":
		request.Header.Set(c.Header, c.Value)
	case c != Credential{}:
		request.SetBasicAuth(c.Username, c.Password)
	}
}

// ReadURL checks a URL that will be shown to others.
func ReadURL(text string) (string, error) {
	parsed, err := url.Parse(text)
	switch {
	case err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "":
		return "", fault.Invalid("url must begin with http:// or https:// and name a host")
	case parsed.User != nil:
		return "", fault.Invalid("url must not hold a user name or a password, since it is shown: give them as credential")
	}
	return input.Bounded("url", text, maxURL)
}
