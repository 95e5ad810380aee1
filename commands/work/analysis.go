package work

import (
	"context"
	"errors"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/commands/sample"
	"github.com/custody/custody/commands/verdict"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/samples/similarity"
)

// nearDuplicatesAtOnce bounds the neighbours that one analysis is compared with.
const nearDuplicatesAtOnce = 100

// Analyses reads what the jobs of an analysis have recorded so far.
type Analyses interface {
	Analysis(ctx context.Context, tenant, id string) (analysis.Record, error)
	Findings(ctx context.Context, r analysis.Record) (analysis.Findings, error)
	Similar(ctx context.Context, tenant, id string, threshold float64, flavour string, limit int) ([]similarity.Neighbour, error)
	HasIngest(ctx context.Context, tenant, id string) (bool, error)
	AwaitIngest(ctx context.Context, tenant, id string) (completed bool, err error)
}

// Analysis takes a sample through its stages. Each is skipped if the record has its outcome, whichever job
// recorded that, and a hold or an erasure ends the job before the next. The results are filed before the analysis completes.
func Analysis(samples *sample.Commands, records Analyses, ingests *ingest.Commands) Kind {
	return JudgedAnalysis(samples, records, ingests, nil)
}

// JudgedAnalysis is [Analysis], and records the verdict on the file before its results are filed.
func JudgedAnalysis(samples *sample.Commands, records Analyses, ingests *ingest.Commands, verdicts *verdict.Commands) Kind {
	return runner.NewKind(events.KindAnalysis, func(ctx context.Context, j *Job, request events.AnalysisRequested) (Done, error) {
		run := analysisJob{
			analysisFiler: analysisFiler{j, records, ingests}, samples: samples, verdicts: verdicts,
			ref: sample.Ref{ID: request.AnalysisID, SHA256: request.SHA256},
		}
		stages := []func(context.Context, sample.Analysis, analysis.Record) error{
			run.start, run.unpack, run.examine, run.compare, run.detonate, run.judge, run.file,
		}
		for len(stages) > 0 {
			if may, err := samples.MayGoOn(ctx, j.Request.Tenant, run.ref, j.ID); !may {
				return Done{}, err
			}
			if err := run.stage(ctx, stages[0]); err == nil {
				stages = stages[1:]
			} else if !errors.Is(err, sample.ErrHeld) {
				return Done{}, err
			}
		}
		// A tag that came during the last stage is left to a filing.
		return Done{Output: []events.Event{
			events.AnalysisCompleted{AnalysisID: request.AnalysisID},
			events.FilingRequested{AnalysisID: request.AnalysisID, JobID: commands.DerivedID(j.ID, "filing")},
		}}, nil
	})
}

type analysisJob struct {
	analysisFiler
	samples  *sample.Commands
	verdicts *verdict.Commands
	ref      sample.Ref
}

func (run analysisJob) stage(ctx context.Context, stage func(context.Context, sample.Analysis, analysis.Record) error) error {
	decided, err := run.samples.Load(ctx, run.Request.Tenant, run.ref)
	if err != nil {
		return err
	}
	record, err := run.records.Analysis(ctx, run.Request.Tenant, run.ref.ID)
	if err != nil {
		return err
	}
	if record.ErasedAt != nil {
		return analysis.ErrErased
	}
	return stage(ctx, decided, record)
}

// output records a stage's outcome, unless an error says that it has none.
func (run analysisJob) output(ctx context.Context, progress float64, outcome events.Event, err error) error {
	if err != nil {
		return err
	}
	return run.Step(ctx, Step{Progress: progress, Message: outcome.Type(), Output: []events.Event{outcome}})
}

func (run analysisJob) start(ctx context.Context, _ sample.Analysis, r analysis.Record) error {
	if r.Status == analysis.Running {
		return nil
	}
	return run.output(ctx, 0.1, events.AnalysisStarted{AnalysisID: r.ID}, nil)
}

// unpack is for an upload only: the files inside it share its limits, so it reads them too.
func (run analysisJob) unpack(ctx context.Context, a sample.Analysis, r analysis.Record) error {
	if r.Unpacked || a.ParentID != "" {
		return nil
	}
	notes, isArchive, err := run.samples.Unpack(ctx, run.Requester(), a)
	if !isArchive || err != nil {
		return err
	}
	return run.output(ctx, 0.3, events.ArchiveUnpacked{AnalysisID: r.ID, Notes: notes}, nil)
}

func (run analysisJob) examine(ctx context.Context, a sample.Analysis, r analysis.Record) error {
	if _, ended := r.Stages[analysis.StaticStage]; ended {
		return nil
	}
	outcome, err := run.samples.Examine(ctx, a)
	return run.output(ctx, 0.5, outcome, err)
}

// compare also answers for later submissions, which may have overtaken this one and so not seen it.
func (run analysisJob) compare(ctx context.Context, _ sample.Analysis, r analysis.Record) error {
	if r.StaticBlob == "" || r.EndedAt != nil {
		return nil
	}
	neighbours, err := run.records.Similar(
		ctx, run.Request.Tenant, r.ID, similarity.NearDuplicate, similarity.Either, nearDuplicatesAtOnce,
	)
	if err != nil || len(neighbours) == 0 {
		return err
	}
	step, haveEarlier := Step{Progress: 0.6, Message: "found near duplicates"}, false
	for _, n := range neighbours {
		if !n.Earlier {
			step.Output = append(step.Output, events.NearDuplicateFound{AnalysisID: n.AnalysisID, Of: r.ID, Score: n.Score})
		} else if !haveEarlier {
			haveEarlier = true
			step.Output = append(
				step.Output, events.NearDuplicateFound{AnalysisID: r.ID, Of: n.AnalysisID, Score: n.Score},
			)
		}
	}
	return run.Step(ctx, step)
}

func (run analysisJob) detonate(ctx context.Context, a sample.Analysis, r analysis.Record) error {
	if r.EndedAt != nil {
		return nil
	}
	outcome, err := run.samples.Detonate(ctx, run.Request.Tenant, a)
	return run.output(ctx, 0.9, outcome, err)
}

func (run analysisJob) judge(ctx context.Context, _ sample.Analysis, r analysis.Record) error {
	if run.verdicts == nil {
		return nil
	}
	return run.verdicts.Judge(ctx, run.Requester(), r.ID)
}

func (run analysisJob) file(ctx context.Context, _ sample.Analysis, r analysis.Record) error {
	if err := run.fileResults(ctx, r); err != nil {
		return err
	}
	return run.fileHolders(ctx, r)
}
