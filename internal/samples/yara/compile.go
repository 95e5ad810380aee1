package yara

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/internal/platform/isolate"
)

const (
	// Each source has a namespace of its own, so that two may use one rule name.
	namespacePrefix = "custody"
	maxCompiled     = 1 << 30

	// Compiling has the engine's limits, and this much more for each byte of source.
	timePerSourceByte   = 20 * time.Microsecond
	memoryPerSourceByte = 256
)

// Diagnostic is why a text does not compile.
type Diagnostic struct {
	Line    int
	Message string
}

func (d Diagnostic) Error() string { return fmt.Sprintf("line %d: %s", d.Line, d.Message) }

// compileError is the refusal of one source. It has at least one diagnostic.
type compileError struct {
	source      int
	diagnostics []Diagnostic
}

func (e *compileError) Error() string { return e.diagnostics[0].Error() }

// Check returns what keeps a text from serving as a rule.
func (e *Engine) Check(ctx context.Context, text string) ([]Diagnostic, error) {
	select {
	case e.checks <- struct{}{}:
		defer func() { <-e.checks }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	_, err := e.Compile(ctx, text)
	if refusal, refused := errors.AsType[*compileError](err); refused {
		return refusal.diagnostics, nil
	}
	if cause, ofRule := e.Explain(err); ofRule {
		return []Diagnostic{{1, "the rule could not be compiled: " + cause}}, nil
	}
	if err == nil && !outlineOf(strings.TrimPrefix(text, "\uFEFF")).hasRule {
		return []Diagnostic{{1, "it holds no rule, such as: rule Name { condition: … }"}}, nil
	}
	return nil, err
}

// Compile builds one scanner from texts that include no file. See [Expand].
func (e *Engine) Compile(ctx context.Context, texts ...string) (*Scanner, error) {
	args := []string{e.compiler, "-w"}
	for _, variable := range []string{"filename", "filepath", "extension", "filetype", "owner"} {
		args = append(args, "-d", variable+"=")
	}
	// The empty input comes first, so that no rule is read before the limits hold.
	args = append(args, "/dev/stdin")
	scanner, size := &Scanner{engine: *e, files: len(texts), slots: newSlots()}, 0
	texts = slices.Clone(texts)
	for i := range texts {
		texts[i] = strings.TrimPrefix(texts[i], "\uFEFF")
		found := outlineOf(texts[i])
		if len(found.includes) > 0 {
			line := lineAt(texts[i], found.includes[0].start)
			return nil, &compileError{i, []Diagnostic{{line, "an include reaches only the files of the same import"}}}
		}
		scanner.readsNames = scanner.readsNames || found.readsNames
		args, size = append(args, fmt.Sprintf("%s%d:%d", namespacePrefix, i, i)), size+len(texts[i])
	}
	var result isolate.Result
	err := withFolder(texts, func(dir string) (err error) {
		result, err = isolate.Run(ctx, isolate.Command{
			Program: append(args, "/dev/stdout"), Dir: dir, Readable: []string{dir}, OpensOutput: true,
			Limits: isolate.Limits{
				Time:   e.time + time.Duration(size)*timePerSourceByte,
				Memory: int64(e.memory) + int64(size)*memoryPerSourceByte,
				Output: maxCompiled,
			},
		})
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case result.Status != 0:
		return nil, cmp.Or(refusalOf(string(result.Stderr), texts), failure("yarac", result))
	}
	scanner.rules.Store(&result.Stdout)
	return scanner, nil
}

// By its version and the place, yarac writes `error: rule "a" in 0(2): …`, `error: 0(2): …` or `0(2): error: …`.
var compilerMessage = regexp.MustCompile(`(?m)^(?:error: )?(?:(rule "\w+") in )?(\d+)\((\d+)\): (?:error: )?(.*)$`)

// refusalOf reads yarac's messages, and is nil if they blame no source.
func refusalOf(messages string, texts []string) error {
	var refusal compileError
	for _, m := range compilerMessage.FindAllStringSubmatch(messages, -1) {
		source, _ := strconv.Atoi(m[2])
		if source >= len(texts) {
			continue
		}
		line, _ := strconv.Atoi(m[3])
		message := sanitise(m[4], maxMessage)
		if line == 0 {
			text := strings.TrimRight(texts[source], " \t\r\n")
			line, message = lineAt(text, len(text)), message+" at the end of the text"
		}
		if message == "non-ascii character" {
			message += ", such as a curly quote or a no-break space from a web page"
		}
		if m[1] != "" {
			message = m[1] + ": " + message
		}
		refusal.source, refusal.diagnostics = source, append(refusal.diagnostics, Diagnostic{line, message})
	}
	if len(refusal.diagnostics) == 0 {
		return nil
	}
	return &refusal
}
