package main

import (
	"os"
	"strings"
)

// trimEnvironment drops the carriage return that a file with CRLF line ends leaves on each variable.
// It stays on the name of a file or folder that really has one, so that an installation there is still found.
func trimEnvironment() error {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if name == "" || !strings.HasSuffix(value, "\r") {
			continue
		}
		if _, err := os.Lstat(value); err == nil {
			continue
		}
		if err := os.Setenv(name, strings.TrimRight(value, "\r")); err != nil {
			return err
		}
	}
	return nil
}
