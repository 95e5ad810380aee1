package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// event is a line of go test -json. One without a Test is about a package or its build.
type event struct{ Action, Package, Test, Output string }

// filter prints the events much as go test would have without -json, and returns an error that names each forbidden skip.
func filter(events io.Reader, out io.Writer, verbose bool) error {
	p := printer{out: out, verbose: verbose, running: map[string]map[string][]string{}}
	lines := bufio.NewReader(events)
	for {
		line, err := lines.ReadBytes('\n')
		var e event
		if json.Unmarshal(line, &e) != nil {
			e = event{Output: string(line)}
		}
		if e.Test == "" {
			p.ofPackage(e)
		} else {
			p.ofTest(e)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	if len(p.forbidden) > 0 {
		return fmt.Errorf("these tests skipped, and may not:\n%s", strings.Join(p.forbidden, "\n"))
	}
	return nil
}

type printer struct {
	out     io.Writer
	verbose bool
	// running holds what each unfinished test has said, by package and name.
	running   map[string]map[string][]string
	forbidden []string
}

func (p *printer) ofPackage(e event) {
	// A test that was running when its binary crashed or timed out has no end of its own.
	if e.Action == "fail" || strings.HasPrefix(e.Output, "FAIL") {
		for _, test := range slices.Sorted(maps.Keys(p.running[e.Package])) {
			p.show(p.running[e.Package][test])
		}
		delete(p.running, e.Package)
	}
	if p.verbose || e.Output != "PASS\n" {
		fmt.Fprint(p.out, e.Output)
	}
}

func (p *printer) ofTest(e event) {
	if p.running[e.Package] == nil {
		p.running[e.Package] = map[string][]string{}
	}
	tests := p.running[e.Package]
	said := tests[e.Test]
	switch e.Action {
	case "output":
		if p.verbose {
			fmt.Fprint(p.out, e.Output)
		}
		if strings.HasPrefix(strings.TrimSpace(e.Output), "--- FAIL") {
			tests[e.Test] = slices.Insert(said, 0, e.Output)
		} else if !strings.HasPrefix(e.Output, "=== ") && !strings.Contains(e.Output, "--- SKIP") {
			tests[e.Test] = append(said, e.Output)
		}
		return
	case "fail":
		p.show(said)
	case "skip":
		if reason := strings.TrimSpace(strings.Join(said, "")); !maySkip(e.Test, reason) {
			p.forbidden = append(p.forbidden, fmt.Sprintf("--- SKIP: %s (%s)\n    %s", e.Test, e.Package, reason))
		}
	case "pass":
	default:
		return
	}
	delete(tests, e.Test)
}

func (p *printer) show(said []string) {
	if !p.verbose {
		fmt.Fprint(p.out, strings.Join(said, ""))
	}
}
