package sample

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/truncate"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/samples/detonate"
	"github.com/custody/custody/internal/samples/document"
	"github.com/custody/custody/internal/samples/static"
	"github.com/custody/custody/internal/samples/virustotal"
	"github.com/custody/custody/internal/samples/yara"
)

const (
	unknown   = "unknown"
	malicious = "malicious"
)

// Engines do the analysing. One that is nil is off, and its stage says so. Only the Opener is always needed.
type Engines struct {
	Signatures, DeepSignatures *yara.Scanner
	ActiveRules                *yara.Active
	Reputation                 *virustotal.Client
	Static                     *static.Analyser
	Opener                     *document.Opener
	Sandboxes                  []detonate.Sandbox
	Logger                     *slog.Logger
}

const staticIsOff = "STATIC_ANALYSIS_ENABLED is 0"

var stageDone = events.Stage{Status: analysis.StageDone}

func stageSkipped(reason string) events.Stage {
	return events.Stage{Status: analysis.StageSkipped, Reason: reason}
}

func stageFailed(cause error) events.Stage {
	return events.Stage{Status: analysis.StageFailed, Reason: truncate.Runes(stix.Printable(cause.Error()), 500)}
}

func (e Engines) scan(ctx context.Context, scanner *yara.Scanner, path, name string) (events.Signatures, []yara.Match) {
	if scanner == nil {
		return events.Signatures{Stage: stageSkipped("the yara program is not installed")}, nil
	}
	matches, err := scanner.Scan(ctx, path, name)
	if err != nil {
		if !errors.Is(err, yara.ErrTimeout) {
			// The program's own message names the server's paths.
			e.Logger.Warn("a YARA scan failed", "error", err)
			err = errors.New("the YARA scan failed; the server's log has the cause")
		}
		return events.Signatures{Stage: stageFailed(err)}, nil
	}
	return signaturesOf(stageDone, matches), matches
}

func (e Engines) lookUpReputation(ctx context.Context, sha256 string) events.Reputation {
	if e.Reputation == nil {
		return events.Reputation{Stage: stageSkipped("VIRUSTOTAL_API_KEY is not set"), Verdict: unknown}
	}
	v, err := e.Reputation.Lookup(ctx, sha256)
	if err != nil {
		return events.Reputation{Stage: stageFailed(err), Verdict: unknown}
	}
	return events.Reputation{
		Stage: stageDone, Verdict: v.Verdict, Detections: v.Detections, Engines: v.Engines, LastSeen: v.LastSeen,
	}
}

// Examine runs the static stage. An engine's failure is the stage's outcome; an error means that there is none yet.
func (c *Commands) Examine(ctx context.Context, a Analysis) (out events.StaticAnalysed, err error) {
	out = events.StaticAnalysed{AnalysisID: a.AnalysisID, Stage: stageSkipped(staticIsOff)}
	if c.engines.Static == nil {
		return out, nil
	}
	err = c.blobs.WithFile(ctx, a.SHA256, func(path string) error {
		report, err := c.engines.Static.Analyse(ctx, path)
		if err != nil {
			out.Stage = stageFailed(err)
			return ctx.Err()
		}
		// The same rules on the same bytes would only repeat the scan at intake.
		if out.Deep = a.Signatures; c.engines.DeepSignatures != c.engines.Signatures || out.Deep.Stage != stageDone {
			out.Deep, _ = c.engines.scan(ctx, c.engines.DeepSignatures, path, a.Name)
		}
		if out.Deep.Stage != stageDone {
			report.Warnings = append(report.Warnings, "the deep signature scan was not done: "+out.Deep.Reason)
		}
		out.Stage, out.Imphash, out.SSDeep, out.TLSH = stageDone, report.Imphash, report.SSDeep, report.TLSH
		out.ByteSketch, out.OpcodeSketch = report.Sketches.Byte, report.Sketches.Opcode
		out.Report, err = c.storeFindings(ctx, report)
		return err
	})
	return out, err
}

// ErrHeld says that a hold has stopped a stage: before a detonation began, or between two members of an archive.
var ErrHeld = errors.New("the analysis is quarantined")

// Detonate runs the sample in the first sandbox that takes it, once: the start is in the log
// before anything runs, and a later attempt that finds it there records the interruption.
func (c *Commands) Detonate(ctx context.Context, tenant string, a Analysis) (out events.Detonated, err error) {
	out.AnalysisID = a.AnalysisID
	err = c.blobs.WithFile(ctx, a.SHA256, func(path string) error {
		sample := detonate.Sample{
			Path: path, Name: a.Name, MIME: a.MIME, SHA256: a.SHA256, Priority: a.Priority, Timeout: c.limits.Detonation,
		}
		chosen := slices.IndexFunc(c.engines.Sandboxes, func(s detonate.Sandbox) bool { return s.Accepts(sample) })
		switch {
		case a.Detonated:
			out.Stage = stageFailed(errors.New("the detonation was interrupted, and is not repeated"))
			return nil
		case len(c.engines.Sandboxes) == 0:
			out.Stage = stageSkipped("no detonator is configured (--detonator), so the sample was not run")
			return nil
		case chosen < 0:
			out.Stage = stageSkipped("no configured detonator runs files of type " + a.MIME)
			return nil
		}
		sandbox := c.engines.Sandboxes[chosen]
		_, err := c.decideOnAnalysis(ctx, auth.System(tenant), Ref{a.AnalysisID, a.SHA256},
			func(a Analysis) ([]events.Event, error) { return a.StartDetonation(sandbox.Name()) })
		if err != nil {
			return err
		}
		seen, err := sandbox.Run(ctx, sample)
		if err != nil {
			out.Stage = stageFailed(err)
			return ctx.Err()
		}
		out.Stage = events.Stage{Status: analysis.StageDone, Reason: seen.Stopped}
		out.NetworkIsolation, out.EvasionObserved = seen.NetworkIsolation, seen.EvasionObserved
		out.Behaviour, err = c.storeFindings(ctx, seen)
		return err
	})
	return out, err
}

// StartDetonation is the permission to run the sample.
func (a Analysis) StartDetonation(sandbox string) ([]events.Event, error) {
	switch {
	case a.Held:
		return nil, ErrHeld
	case a.Detonated:
		return nil, errors.New("another worker has started the detonation")
	}
	return []events.Event{events.DetonationStarted{AnalysisID: a.AnalysisID, Sandbox: sandbox}}, nil
}

func (c *Commands) storeFindings(ctx context.Context, findings any) (hash string, err error) {
	data, err := json.Marshal(findings, json.Deterministic(true))
	if err != nil {
		return "", err
	}
	return c.blobs.Put(ctx, data)
}
