// Package yara matches files against YARA rules by running the yarac and yara programs,
// so that no rule is compiled, and no hostile file parsed, inside the server.
//
// Both are confined: bounded in time, memory and output, without a network, and able to read only the rules
// or the files that they are given. A scan that did not finish is an error, never an empty result.
// The program must call isolate.Main.
package yara

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"time"

	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/isolate"
)

var (
	// ErrMissing says that the yara and yarac programs are not on the PATH.
	ErrMissing = errors.New("the yara program is not installed")
	// ErrTimeout says that a scan was stopped at its time limit.
	ErrTimeout = isolate.ErrTime
)

const maxMessage = 1 << 10

// Engine compiles rules. It is safe for concurrent use.
type Engine struct {
	scanner, compiler string
	// moduleData are the files that the magic module reads.
	moduleData []string
	time       time.Duration
	memory     input.Size
	checks     chan struct{}
}

// NewEngine finds the programs. The limits are those of one run, which has more for large rules and files.
func NewEngine(limit time.Duration, memory input.Size) (*Engine, error) {
	scanner, errScanner := findProgram("yara")
	compiler, errCompiler := findProgram("yarac")
	if errScanner != nil || errCompiler != nil {
		return nil, ErrMissing
	}
	e := &Engine{scanner: scanner, compiler: compiler, time: limit, memory: memory, checks: newSlots()}
	for _, path := range []string{
		"/etc/magic", "/usr/share/misc/magic.mgc", "/usr/share/file/misc/magic.mgc",
		filepath.Join(scanner, "../../share/misc/magic.mgc"),
	} {
		if _, err := os.Stat(path); err == nil {
			e.moduleData = append(e.moduleData, path)
		}
	}
	return e, nil
}

func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func newSlots() chan struct{} { return make(chan struct{}, max(2, runtime.GOMAXPROCS(0))) }

// withFolder calls use with a private folder that holds the texts as the files 0, 1 and so on.
func withFolder(texts []string, use func(dir string) error) error {
	dir, err := os.MkdirTemp("", "custody-yara-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	for i, text := range texts {
		if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(i)), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return use(dir)
}

// scanError is what yara says of a rule that it could not evaluate, without the server's path.
type scanError string

func (e scanError) Error() string { return string(e) }

var ruleAtFault = regexp.MustCompile(`(?m)^error scanning .*: ((?:string "\S+" in )?rule "\w+" caused .*|stack overflow.*|error: \d+)$`)

// failure is the error of a program that ended without doing its work.
func failure(program string, result isolate.Result) error {
	if bytes.Contains(result.Stderr, []byte("not enough memory")) {
		return isolate.ErrMemory
	}
	if cause := ruleAtFault.FindSubmatch(result.Stderr); cause != nil {
		return scanError(sanitise(string(bytes.TrimSpace(cause[1])), maxMessage))
	}
	return fmt.Errorf("%s failed with status %d: %s", program, result.Status, sanitise(string(result.Stderr), maxMessage))
}

// Explain words an error for a rule's author. It reports false if the rule is not what caused it.
func (e *Engine) Explain(err error) (cause string, ofRule bool) {
	_, refused := errors.AsType[*compileError](err)
	_, failed := errors.AsType[scanError](err)
	switch {
	case refused:
		return "it does not compile: " + err.Error(), true
	case failed:
		return "yara could not evaluate it: " + err.Error(), true
	case errors.Is(err, isolate.ErrTime):
		return fmt.Sprintf("it met the time limit of %s (--rule-timeout)", e.time), true
	case errors.Is(err, isolate.ErrMemory):
		return fmt.Sprintf("it met the memory limit of %s (--rule-memory)", e.memory), true
	case errors.Is(err, isolate.ErrOutput):
		return "it reported more than can be read", true
	case errors.Is(err, isolate.ErrCrashed):
		return "it crashed its process", true
	}
	return "", false
}
