package isolate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/custody/custody/internal/platform/isolate"
)

func TestAProgramIsConfined(t *testing.T) {
	needConfined(t, "files")
	needConfined(t, "other processes")
	shell, err := filepath.EvalSymlinks("/bin/sh")
	if err != nil {
		t.Skip(err)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	allowed, private := writeFile(t, "allowed"), writeFile(t, "private")
	// The shell speaks no frames, so what it managed shows in how it ends.
	for script, succeeds := range map[string]bool{
		"true":                              true,
		"true < " + private:                 false,
		"true > " + allowed:                 false,
		"(true) && true":                    false,
		"exec " + self + " -test.list=none": false,
	} {
		pool := newPool(t, isolate.Options{
			Task: "shell", Program: []string{shell, "-c", script + " && exit 42"}, Readable: []string{allowed},
		})
		_, err := do(t, pool, "")
		said := strings.ToLower(fmt.Sprint(err))
		refused := strings.Contains(said, "denied") || strings.Contains(said, "not permitted") || strings.Contains(said, "fork")
		if strings.Contains(said, "exit status 42") != succeeds || refused == succeeds {
			t.Errorf("%s: %v", script, err)
		}
	}
}
