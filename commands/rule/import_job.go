package rule

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/truncate"
	"github.com/custody/custody/internal/samples/yara"
)

const (
	// A step saves this many files or bytes, several at once, so that the store can commit them together.
	stepFiles   = 100
	stepBytes   = 4 << 20
	savedAtOnce = 8

	maxProblems    = 1000
	maxProblemText = 400
)

// Catalogue finds the rules that were saved by hand, so that an import does not double them.
type Catalogue interface {
	// RulesBySigmaID returns the id of a tenant's oldest rule for each Sigma id, which is in lower case.
	RulesBySigmaID(ctx context.Context, tenant string) (map[string]string, error)
}

type importResult struct {
	Created   int `json:"created"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	Failed    int `json:"failed"`
	// Promoted counts those of the first three that the import put to work.
	Promoted int             `json:"promoted"`
	Problems []importProblem `json:"problems"`
}

type importProblem struct {
	Path    string `json:"path"`
	Line    int    `json:"line,omitzero"`
	Message string `json:"message"`
}

// importing is one attempt at an import.
type importing struct {
	*Commands
	job     *runner.Job
	request events.RuleImportRequested
	// byHand is the catalogue's answer, and paths has the first file that each identity was found in.
	byHand, paths map[string]string
	// files reads the whole archive, if a YARA file needs it.
	files func() (map[string][]byte, error)

	pending            []*ruleFile
	pendingBytes, read int
	result             importResult
}

// ruleFile is one file of an archive, and what became of it: a problem, or the rule as it now is.
type ruleFile struct {
	path, engine, body string
	passedOver         bool
	checked            rules.Checked
	problem            importProblem
	saved              Rule
}

// identity is what the rule is known by from one import to the next.
func (f *ruleFile) identity() string {
	if id := f.sigmaID(); id != "" {
		return "id:" + id
	}
	return "path:" + f.path
}

func (f *ruleFile) sigmaID() string { return strings.ToLower(f.checked.Header.ID) }

func (f *ruleFile) fail(line int, message string) {
	f.problem = importProblem{truncate.LastBytes(f.path, maxProblemText), line, truncate.BytesWithEllipsis(message, maxProblemText)}
}

func (f *ruleFile) failed() bool { return f.problem != importProblem{} }

// ImportJob saves the rules of an archive. After a crash it starts over: a rule that it has saved is not
// saved again, and names this import as its cause, so the result is the same.
func (c *Commands) ImportJob(catalogue Catalogue) runner.Kind {
	return runner.NewKind(events.KindRuleImport, func(
		ctx context.Context, j *runner.Job, request events.RuleImportRequested,
	) (_ runner.Done, err error) {
		i := &importing{Commands: c, job: j, request: request, paths: map[string]string{}}
		if i.byHand, err = catalogue.RulesBySigmaID(ctx, j.Request.Tenant); err != nil {
			return runner.Done{}, err
		}
		err = c.blobs.WithFile(ctx, request.Archive, func(path string) error { return i.run(ctx, path) })
		return runner.Done{Result: i.result}, err
	})
}

func (i *importing) run(ctx context.Context, archivePath string) error {
	file, err := os.Open(archivePath)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	i.files = sync.OnceValues(func() (map[string][]byte, error) { return readFiles(io.NewSectionReader(file, 0, info.Size())) })
	err = walkRules(io.NewSectionReader(file, 0, info.Size()), func(name string, content io.Reader) error {
		f, err := i.examine(ctx, name, content)
		if err != nil {
			return err
		}
		i.read++
		if !f.passedOver {
			i.pending, i.pendingBytes = append(i.pending, f), i.pendingBytes+len(f.body)
		}
		if len(i.pending) < stepFiles && i.pendingBytes < stepBytes {
			return nil
		}
		return i.step(ctx)
	})
	if err != nil {
		return err
	}
	return i.step(ctx)
}

// examine reads and compiles a file. The same rule gives the same body, whatever its encoding and line ends.
func (i *importing) examine(ctx context.Context, name string, content io.Reader) (*ruleFile, error) {
	if yara.IsRuleFile(name) {
		return i.examineYARA(ctx, name)
	}
	text, err := io.ReadAll(io.LimitReader(input.Decode(content), int64(i.bodyBytes)+1))
	if err != nil {
		return nil, err
	}
	f := &ruleFile{path: name, engine: rules.YAML, body: strings.ReplaceAll(string(text), "\r\n", "\n")}
	if err := cmp.Or(i.checkSize(string(text)), input.Text("body", f.body)); err != nil {
		f.fail(0, fault.Message(err))
		return f, nil
	}
	if f.checked, err = i.checker.Check(ctx, rules.YAML, f.body); err != nil || f.checked.NotSigma {
		f.passedOver = true
		return f, err
	}
	switch first, repeated := i.paths[f.identity()]; {
	case len(f.checked.Diagnostics) > 0:
		f.fail(f.checked.Diagnostics[0].Line, f.checked.Diagnostics[0].Message)
	case repeated:
		f.fail(0, "it has the same id as "+first)
	default:
		i.paths[f.identity()] = name
	}
	return f, nil
}

func (i *importing) step(ctx context.Context) error {
	saves, saving := errgroup.WithContext(commands.CausedBy(ctx, i.job.Request))
	saves.SetLimit(savedAtOnce)
	for _, f := range i.pending {
		if !f.failed() {
			saves.Go(func() error { return i.save(saving, f) })
		}
	}
	if err := saves.Wait(); err != nil {
		return err
	}
	for _, f := range i.pending {
		i.result.count(f, i.job.Request.ID.String())
	}
	i.pending, i.pendingBytes = nil, 0
	return i.job.Step(ctx, runner.Step{
		Progress: float64(i.read) / float64(i.request.Files), Message: fmt.Sprintf("read %d of %d files", i.read, i.request.Files),
	})
}

func (r *importResult) count(f *ruleFile, cause string) {
	switch {
	case f.failed():
		r.Failed++
		if len(r.Problems) < maxProblems {
			r.Problems = append(r.Problems, f.problem)
		}
		return
	case f.saved.savedFor != cause:
		r.Unchanged++
	case f.saved.Version == 1:
		r.Created++
	default:
		r.Updated++
	}
	if f.saved.promotedFor == cause {
		r.Promoted++
	}
}
