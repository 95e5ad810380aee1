package demo

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"os/exec"

	"github.com/custody/custody/internal/cli/client"
)

// script only prints. Its marker is the one that the built-in YARA rule for self-tests looks for.
const script = `#!/bin/sh
# A prop from Custody's demo. CUSTODY-SELF-TEST-HARMLESS-MARKER
echo "This stands for a script that fetches https://plugin-mirror.example/lantern-cache/helper"
echo "and reports to 203.0.113.77 from /srv/build/plugins/lantern-cache"
`

// submitSamples has the host's own programs play the implant. true and false are all but the same, as two builds of it would be.
func (s *story) submitSamples(ctx context.Context) {
	s.analyse(ctx, "ls", s.program("ls"), "")
	s.tour.sample = s.analyse(ctx, "cache-helper", s.program("true"), s.tour.investigation)
	found := &batch{at: s.exampleData.now, marking: tlpAmber}
	for _, analysis := range []string{
		s.tour.sample,
		s.analyse(ctx, "cache-helper.old", s.program("false"), s.tour.investigation),
		s.analyse(ctx, "postinstall.sh", []byte(script), s.tour.investigation),
	} {
		var results struct {
			Objects []object `json:"objects"`
		}
		s.call(ctx, s.analyst, http.MethodGet, "/analyses/"+analysis+"/bundle", nil, &results)
		for _, o := range results.Objects {
			if o.text("type") == "file" {
				found.relate(o, "related-to", s.exampleData.host)["description"] = "Found in the plug-in's folder."
			}
		}
	}
	s.ingest(ctx, s.analyst, "", found.stamped(s.tour.investigation, "platform", "confirmed"), 0)
}

func (s *story) program(name string) (content []byte) {
	path, err := exec.LookPath(name)
	if err == nil {
		content, err = os.ReadFile(path)
	}
	s.require(err == nil, "copy a harmless program: %w", err)
	return content
}

// analyse returns the id of a sample's completed analysis.
func (s *story) analyse(ctx context.Context, name string, content []byte, investigation string) string {
	if s.err != nil {
		return ""
	}
	submission, err := s.analyst.Submit(ctx, name, bytes.NewReader(content), client.SampleOptions{Investigation: investigation})
	s.require(err == nil, "submit %s: %w", name, err)
	s.require(!submission.Rejected(), "%s was rejected", name)
	if s.err != nil {
		return ""
	}
	analysis, err := s.analyst.AwaitAnalysis(ctx, submission.AnalysisID)
	s.require(err == nil, "wait for the analysis of %s: %w", name, err)
	s.require(analysis.Status == "completed", "the analysis of %s is %s", name, analysis.Status)
	return submission.AnalysisID
}
