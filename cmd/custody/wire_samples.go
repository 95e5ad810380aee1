package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/commands/sample"
	"github.com/custody/custody/commands/work"
	"github.com/custody/custody/http/samples"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/samples/detonate"
	"github.com/custody/custody/internal/samples/document"
	"github.com/custody/custody/internal/samples/static"
	"github.com/custody/custody/internal/samples/virustotal"
	"github.com/custody/custody/internal/samples/yara"
)

type sampleFlags struct {
	YaraRules     string `placeholder:"DIR" help:"YARA rules to scan with at intake, besides the built-in ones."`
	YaraDeepRules string `placeholder:"DIR" help:"YARA rules to scan with in the static stage, besides the built-in ones."`
	CapaRules     string `placeholder:"DIR" help:"Capability rules in capa's format, besides the built-in ones."`

	VirustotalURL       string `default:"https://www.virustotal.com" help:"Where to look hashes up, if VIRUSTOTAL_API_KEY is set."`
	VirustotalPerMinute int    `default:"4" help:"The key's quota of look-ups a minute."`
	VirustotalPerDay    int    `default:"500" help:"The key's quota of look-ups a day."`

	Detonator         []string      `default:"none" help:"Where samples may run: none, cape, gvisor or cape,gvisor."`
	CapeURL           string        `placeholder:"URL" help:"The CAPEv2 server. Its token is CAPE_API_TOKEN."`
	DetonationTimeout time.Duration `default:"60s" help:"How long a sample may run."`
	DetonationMemory  input.Size    `default:"512MiB" help:"How much memory a sample may use under gVisor."`

	MaxSampleSize     input.Size `default:"128MiB" help:"Largest sample."`
	MaxArchiveMembers int        `default:"1000" help:"Most members to unpack from an upload."`
	MaxArchiveSize    input.Size `default:"512MiB" help:"Most bytes to unpack from an upload."`
	MaxArchiveDepth   int        `default:"3" help:"Most archives, mails and documents, one inside another, to unpack."`

	SampleRetention retention `default:"0" placeholder:"90d" help:"How long samples and their findings are kept, such as 90d or 12h. 0, the default, keeps them for ever, unlike --log-retention 0."`
}

func (app *application) wireSamples(ctx context.Context, f sampleFlags, workers int) error {
	if f.MaxSampleSize < 1 || f.DetonationTimeout < time.Second || min(f.MaxArchiveMembers, f.MaxArchiveDepth) < 0 {
		return errors.New("--max-sample-size must be 1 or more, --detonation-timeout 1s or more, and the limits on archives 0 or more")
	}
	engines, err := app.engines(ctx, f, workers)
	if err != nil {
		return err
	}
	commands := sample.New(app.store, app.blobs, engines, sample.Limits{
		SampleBytes: f.MaxSampleSize, Detonation: f.DetonationTimeout,
		ArchiveMembers: f.MaxArchiveMembers, ArchiveBytes: f.MaxArchiveSize, ArchiveDepth: f.MaxArchiveDepth,
	})
	commands.Erasures = app.queries
	app.apis.Root = append(app.apis.Root, &samples.Samples{Queries: app.queries, Samples: commands, SampleBytes: f.MaxSampleSize})
	app.jobs = append(app.jobs, work.JudgedAnalysis(commands, app.queries, app.ingests, app.wireVerdicts(commands)),
		work.TreeFiling(commands, app.queries, app.ingests))
	return nil
}

// engines starts what is switched on, and logs which those are.
func (app *application) engines(ctx context.Context, f sampleFlags, workers int) (e sample.Engines, err error) {
	e.Logger = app.logger
	if e.Signatures, err = app.scanner(ctx, f.YaraRules); err != nil {
		return e, fmt.Errorf("--yara-rules: %w", err)
	}
	e.DeepSignatures = e.Signatures
	if f.YaraDeepRules != f.YaraRules {
		if e.DeepSignatures, err = app.scanner(ctx, f.YaraDeepRules); err != nil {
			return e, fmt.Errorf("--yara-deep-rules: %w", err)
		}
	}
	if app.yara != nil {
		if e.ActiveRules, err = yara.NewActive(app.yara, app.queries); err != nil {
			return e, err
		}
	}
	if key := strings.TrimSpace(os.Getenv("VIRUSTOTAL_API_KEY")); key != "" {
		e.Reputation = virustotal.New(f.VirustotalURL, key, virustotal.WithQuota(f.VirustotalPerMinute, f.VirustotalPerDay))
	}
	if e.Opener, err = document.NewOpener(document.Options{Slots: workers, FileBytes: f.MaxSampleSize, Logger: app.logger}); err != nil {
		return e, fmt.Errorf("start the readers of documents: %w", err)
	}
	app.closers = append(app.closers, func() error { e.Opener.Close(); return nil })
	enabled := true
	if setting := os.Getenv("STATIC_ANALYSIS_ENABLED"); setting != "" {
		if enabled, err = input.Bool("STATIC_ANALYSIS_ENABLED", setting); err != nil {
			return e, err
		}
	}
	if enabled {
		if e.Static, err = static.NewAnalyser(static.Options{CapaRules: f.CapaRules, Slots: max(workers, 1), Logger: app.logger}); err != nil {
			return e, fmt.Errorf("start static analysis: %w", err)
		}
		app.closers = append(app.closers, func() error { e.Static.Close(); return nil })
	}
	if e.Sandboxes, err = app.sandboxes(ctx, f); err != nil {
		return e, err
	}
	detonators := []string{}
	for _, sandbox := range e.Sandboxes {
		detonators = append(detonators, sandbox.Name())
	}
	app.logger.Info(
		"sample engines", "signatures", e.Signatures != nil, "reputation", e.Reputation != nil,
		"static", e.Static != nil, "detonators", detonators,
	)
	return e, nil
}

// scanner is nil without the yara program, unless the operator has named rules for it.
func (app *application) scanner(ctx context.Context, dir string) (*yara.Scanner, error) {
	var dirs []string
	if dir != "" {
		dirs = append(dirs, dir)
	}
	scanner, err := yara.Compile(ctx, dirs, app.logger)
	if errors.Is(err, yara.ErrMissing) && dir == "" {
		return nil, nil
	}
	return scanner, err
}

func (app *application) sandboxes(ctx context.Context, f sampleFlags) (all []detonate.Sandbox, err error) {
	for _, typed := range slices.Compact(f.Detonator) {
		name, err := input.Enum("--detonator", typed, "none", "cape", "gvisor")
		var sandbox detonate.Sandbox
		switch {
		case err != nil:
			return nil, err
		case name == "none":
			continue
		case name == "cape" && f.CapeURL == "":
			return nil, errors.New("--detonator cape needs --cape-url")
		case name == "cape":
			sandbox, err = detonate.NewCAPE(f.CapeURL, strings.TrimSpace(os.Getenv("CAPE_API_TOKEN")))
		default:
			sandbox, err = detonate.NewGVisor(
				ctx,
				detonate.GVisorOptions{Memory: int64(f.DetonationMemory), Hidden: []string{app.dir.Path(), app.blobs.Folder()}},
			)
		}
		if err != nil {
			return nil, fmt.Errorf("--detonator %s: %w", name, err)
		}
		all = append(all, sandbox)
	}
	return all, nil
}
