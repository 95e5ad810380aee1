package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestVariablesFromACRLFFileLoseTheirCR(t *testing.T) {
	existing := filepath.Join(t.TempDir(), "data\r")
	if err := os.Mkdir(existing, 0o700); err != nil {
		t.Fatal(err)
	}
	cases := map[string]struct{ set, want string }{
		"CUSTODY_ADMIN_PASSWORD": {" two words \r", " two words "},
		"CUSTODY_WORKERS":        {"2\r", "2"},
		"REDTEAM_PHASE2_UNLOCK":  {"\r", ""},
		"CUSTODY_DATA":           {existing, existing},
	}
	for name, c := range cases {
		t.Setenv(name, c.set)
	}
	if err := trimEnvironment(); err != nil {
		t.Fatal(err)
	}
	for name, c := range cases {
		if got := os.Getenv(name); got != c.want {
			t.Errorf("%s is %q, want %q", name, got, c.want)
		}
	}
}
