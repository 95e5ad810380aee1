package eventlog

import (
	"strings"
	"testing"
)

func TestURLCarriesCredentials(t *testing.T) {
	config, err := parseURL("esdb+discover://admin:p%2Fss@word@one.invalid:2113,two.invalid:2113?tls=true")
	if err != nil {
		t.Fatal(err)
	}
	if config.Username != "admin" || config.Password != "p/ss@word" || len(config.GossipSeeds) != 2 {
		t.Errorf("got %q, %q and %d seeds", config.Username, config.Password, len(config.GossipSeeds))
	}
}

func TestURLErrorsHideThePassword(t *testing.T) {
	for _, url := range []string{
		"http://admin:hunter2@store.invalid",
		"admin:hunter2@store.invalid",
		"esdb://admin:hunter2@store.invalid:port",
		"esdb://admin:hunter2@store.invalid?tls=perhaps",
		"esdb://admin:hunter2%zz@store.invalid",
		"esdb://admin:1/hunter2@store.invalid",
		"esdb://admin:1?hunter2@store.invalid",
		"esdb://admin:hunter2@",
	} {
		if _, err := parseURL(url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want an error without the password", url, err)
		}
	}
}
