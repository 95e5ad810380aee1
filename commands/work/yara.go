package work

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/samples/yara"
	"github.com/custody/custody/internal/storage/blob"
)

// One process scans this many samples or bytes, which is also the most that a hunt fetches from a bucket at once.
const (
	huntBatchFiles = 4000
	huntBatchBytes = 1 << 30
)

// SampleLibrary reads what a tenant has submitted.
type SampleLibrary interface {
	Analysis(ctx context.Context, tenant, id string) (analysis.Record, error)
	StoredSamples(ctx context.Context, tenant string, since, until time.Time) ([]analysis.Stored, error)
}

// SampleScans runs the tests and hunts of YARA rules.
type SampleScans struct {
	Library SampleLibrary
	Blobs   *blob.Store
	// Engine is nil if yara is not installed.
	Engine *yara.Engine
}

// sampleTestResult has the fields of any other test, and the matches as an upload's answer has them.
type sampleTestResult struct {
	Matched   bool           `json:"matched"`
	Details   []facts.Detail `json:"details"`
	ObjectIDs []string       `json:"object_ids"`
	Matches   []yara.Match   `json:"matches"`
}

type sampleHuntResult struct {
	Scanned  int         `json:"samples_scanned"`
	HitCount int         `json:"hit_count"`
	Hits     []sampleHit `json:"hits"`
}

type sampleHit struct {
	AnalysisID string `json:"analysis_id"`
	Rule       string `json:"rule"`
}

func (s *SampleScans) test(ctx context.Context, j *Job, r rules.Rule, analysisID string) (Done, error) {
	scanner, err := s.compile(ctx, r)
	if err != nil {
		return Done{}, err
	}
	a, err := s.Library.Analysis(ctx, j.Request.Tenant, analysisID)
	if err != nil {
		return Done{}, err
	}
	if a.ErasedAt != nil {
		return Done{}, analysis.ErrErased
	}
	var result sampleTestResult
	err = s.Blobs.WithFile(ctx, a.SHA256, func(path string) (err error) {
		result.Matches, err = scanner.Scan(ctx, path, a.Name)
		return err
	})
	for _, match := range result.Matches {
		result.Matched = true
		result.Details = append(result.Details, facts.Detail{Condition: match.Rule, Matched: true, Message: "it matches the sample"})
	}
	return Done{Result: result}, s.explain(err)
}

func (s *SampleScans) hunt(ctx context.Context, j *Job, r rules.Rule, request events.HuntRequested) (Done, error) {
	scanner, err := s.compile(ctx, r)
	if err != nil {
		return Done{}, err
	}
	samples, err := s.Library.StoredSamples(ctx, j.Request.Tenant, request.Since, j.Request.Time)
	if err != nil {
		return Done{}, err
	}
	var result sampleHuntResult
	for result.Scanned < len(samples) {
		err := j.Step(ctx, Step{
			Progress: float64(result.Scanned) / float64(len(samples)),
			Message:  fmt.Sprintf("scanned %d of %d samples; hits: %d", result.Scanned, len(samples), result.HitCount),
		})
		if err != nil {
			return Done{}, err
		}
		before := result
		if failure := s.scanBatch(ctx, scanner, firstBatch(samples[result.Scanned:]), &result); failure != nil {
			// If a sample has been erased meanwhile, the batch is scanned again without it.
			rest, err := s.stillStored(ctx, j, request.Since, samples[before.Scanned:])
			if err != nil || before.Scanned+len(rest) == len(samples) {
				return Done{}, s.explain(failure)
			}
			result, samples = before, append(samples[:before.Scanned], rest...)
		}
	}
	return Done{Result: result}, nil
}

func (s *SampleScans) stillStored(ctx context.Context, j *Job, since time.Time, samples []analysis.Stored) ([]analysis.Stored, error) {
	now, err := s.Library.StoredSamples(ctx, j.Request.Tenant, since, j.Request.Time)
	stored := map[string]bool{}
	for _, sample := range now {
		stored[sample.SHA256] = true
	}
	return slices.DeleteFunc(slices.Clone(samples), func(sample analysis.Stored) bool { return !stored[sample.SHA256] }), err
}

func firstBatch(samples []analysis.Stored) []analysis.Stored {
	var size int64
	for i, sample := range samples {
		if size += sample.Size; i == huntBatchFiles || i > 0 && size > huntBatchBytes {
			return samples[:i]
		}
	}
	return samples
}

func (s *SampleScans) scanBatch(ctx context.Context, scanner *yara.Scanner, batch []analysis.Stored, result *sampleHuntResult) error {
	hashes := make([]string, len(batch))
	for i, sample := range batch {
		hashes[i] = sample.SHA256
	}
	return s.Blobs.WithFiles(ctx, hashes, func(paths []string) error {
		files := make([]yara.File, len(batch))
		for i, sample := range batch {
			files[i] = yara.File{Path: paths[i], Name: sample.Name}
		}
		matched, err := scanner.ScanAll(ctx, files)
		for i, sample := range batch {
			for _, name := range matched[paths[i]] {
				if result.HitCount++; result.HitCount <= maxListedHits {
					result.Hits = append(result.Hits, sampleHit{sample.AnalysisID, name})
				}
			}
		}
		result.Scanned += len(batch)
		return err
	})
}

func (s *SampleScans) compile(ctx context.Context, r rules.Rule) (*yara.Scanner, error) {
	if s == nil || s.Engine == nil {
		return nil, fault.Invalid("%v", yara.ErrMissing)
	}
	scanner, err := s.Engine.Compile(ctx, r.Body)
	return scanner, s.explain(err)
}

// explain makes the rule's own failure the job's.
func (s *SampleScans) explain(err error) error {
	if cause, ofRule := s.Engine.Explain(err); ofRule {
		return fault.Invalid("the rule was stopped: %s", cause)
	}
	return err
}
