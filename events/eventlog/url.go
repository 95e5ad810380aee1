package eventlog

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
)

func parseURL(raw string) (*esdb.Configuration, error) {
	scheme, rest, _ := strings.Cut(raw, "://")
	switch scheme {
	case "unix":
		// The client's parser knows no sockets, but its dialler does.
		config, err := esdb.ParseConnectionString("esdb://socket?tls=false")
		if err != nil {
			return nil, fmt.Errorf("event store URL: %w", err)
		}
		config.Address = raw
		return config, nil
	case "esdb", "esdb+discover":
		return parseNetworkURL(scheme, rest)
	default:
		return nil, errors.New("event store URL: it must start with esdb:// or esdb+discover://")
	}
}

// parseNetworkURL keeps the credentials from the client's parser, whose errors quote their input.
func parseNetworkURL(scheme, rest string) (*esdb.Configuration, error) {
	var credentials string
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		credentials, rest = rest[:at], rest[at+1:]
	}
	user, password, _ := strings.Cut(credentials, ":")
	user, userErr := url.PathUnescape(user)
	password, passwordErr := url.PathUnescape(password)
	if userErr != nil || passwordErr != nil || strings.ContainsAny(credentials, "/?#") {
		return nil, errors.New("event store URL: percent-encode / ? # and % in the credentials, and @ after them")
	}

	config, err := esdb.ParseConnectionString(scheme + "://" + rest)
	if err != nil {
		return nil, fmt.Errorf("event store URL: %w", err)
	}
	config.Username, config.Password = user, password
	return config, nil
}
