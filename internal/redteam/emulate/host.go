package emulate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/redteam/exercise"
)

const (
	stepLimit  = 10 * time.Second
	systemPath = "/usr/bin:/bin:/usr/sbin:/sbin"
)

// Host runs steps on this machine. Goroutines may share it.
type Host struct {
	scratch string
	// systemPath is searched for programs after the server's PATH.
	systemPath string
	limit      time.Duration
}

// NewHost returns a host whose steps work under scratch. The folder is made on demand, and processes may share it.
func NewHost(scratch string) *Host {
	return &Host{scratch: scratch, systemPath: systemPath, limit: stepLimit}
}

// Step is one technique of a run.
type Step struct {
	// ID is the result's UUID.
	ID, TechniqueID string
	// Settings that are absent take their defaults.
	Settings map[string]int
	// DrillPath is the link that the server has opened. Only Drill has one.
	DrillPath string
}

// Outcome is what came of a step, before any rule has judged it.
type Outcome struct {
	// Status is exercise.Success, Partial, Blocked or Errored.
	Status   string
	Findings []map[string]any
	// Evidence is what the step did, as STIX observables.
	Evidence []author.Object
	Error    string
}

// stepRun is a step in progress.
type stepRun struct {
	Step
	host     *Host
	commands []command
	folder   string

	// finding is the step's one finding. It is empty until something has happened.
	finding  map[string]any
	evidence []author.Object
	// output is the start of what the command printed.
	output []byte
	// partial is set while some of the step has been done, but not all.
	partial bool
}

// Run performs a step, and leaves no process, file or listener behind. It does not check the gates: the caller has.
func (h *Host) Run(ctx context.Context, step Step) Outcome {
	ctx, cancel := context.WithTimeoutCause(ctx, h.limit, fmt.Errorf("it took more than %s", h.limit))
	defer cancel()
	t := &stepRun{Step: step, host: h, finding: map[string]any{}}
	err := t.perform(ctx)

	outcome := Outcome{Status: exercise.Errored, Evidence: t.evidence}
	switch {
	case err != nil && ctx.Err() != nil:
		err = fmt.Errorf("the step was stopped: %w", context.Cause(ctx))
	case t.partial:
		outcome.Status = exercise.Partial
	case err == nil:
		outcome.Status = exercise.Success
	case errors.Is(err, fs.ErrPermission):
		outcome.Status = exercise.Blocked
	}
	if err != nil {
		outcome.Error = err.Error()
	}
	if len(t.finding) > 0 {
		outcome.Findings = []map[string]any{t.finding}
	}
	return outcome
}

func (t *stepRun) perform(ctx context.Context) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	technique, ok := Find(t.TechniqueID)
	if !ok {
		return fmt.Errorf("%s is not in the catalogue", t.TechniqueID)
	}
	if t.Settings, err = technique.withDefaults(t.Settings); err != nil {
		return err
	}
	folder, err := t.host.makeFolder()
	if err != nil {
		return setupError(err)
	}
	defer folder.remove()
	t.folder, t.commands = folder.Name(), technique.commands
	return technique.act(t, ctx)
}

// setupError drops err's chain: a data directory that Custody may not write is no defence, and must not count as blocked.
func setupError(err error) error {
	return errors.New("the step could not be prepared: " + err.Error())
}

// drill records the link. The step is partial until someone visits it.
func (t *stepRun) drill(context.Context) error {
	if t.DrillPath == "" {
		return errors.New("no drill was opened")
	}
	t.finding["link"], t.finding["open_hours"] = t.DrillPath, t.Settings[paramOpenHours]
	t.recordLink(t.DrillPath)
	t.partial = true
	return nil
}
