package isolate_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

func TestACommandIsConfinedAndBounded(t *testing.T) {
	needConfined(t, "files")
	shell, err := filepath.EvalSymlinks("/bin/sh")
	if err != nil {
		t.Skip(err)
	}
	allowed, private := writeFile(t, "allowed"), writeFile(t, "private")
	run := func(script string, limit time.Duration) (isolate.Result, error) {
		return isolate.Run(t.Context(), isolate.Command{
			Program: []string{shell, "-c", "read -r word; " + script}, Readable: []string{allowed}, Input: []byte("hello\n"),
			OpensOutput: true, Limits: isolate.Limits{Time: limit, Memory: 16 << 20, Output: 100},
		})
	}
	got, err := run("echo $word; exit 3", time.Minute)
	if err != nil || got.Status != 3 || string(got.Stdout) != "hello\n" {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, script := range []string{"true < " + private, "true > " + allowed, "true > " + allowed + ".new"} {
		if got, err := run(script, time.Minute); err != nil || !strings.Contains(string(got.Stderr), "denied") {
			t.Errorf("%s: %s, %v", script, got.Stderr, err)
		}
	}
	got, err = run("while [ ${#word} -lt 50000000 ]; do word=$word$word; done", time.Minute)
	if err == nil && got.Status == 0 {
		t.Error("it outgrew its memory")
	}
	if _, err := run("while :; do echo $word; done", time.Minute); !errors.Is(err, isolate.ErrOutput) {
		t.Errorf("endless output: %v", err)
	}
	if _, err := run("while :; do :; done", 50*time.Millisecond); !errors.Is(err, isolate.ErrTime) {
		t.Errorf("an endless loop: %v", err)
	}
}
