package features

import (
	"archive/zip"
	"bytes"
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cucumber/godog"
)

func (s *sampleSteps) analysisSteps(sc scenarioContext) {
	sc.Step(`^the analysis of `+quoted+` (?:is|becomes) (queued|running|completed|failed|quarantined)$`, func(name, status string) { s.await(name, status) })
	sc.Step(`^the analysis of `+quoted+` reads:$`, func(name string, table *godog.Table) { s.reads(s.record(name), table) })
	sc.Step(`^the analysis of `+quoted+` has (\S+) `+quoted+`$`, func(name, path, want string) {
		record := s.record(name)
		s.require(s.fits(record.at(path), want), "%s is %s, want %s, in %s", path, record.at(path), want, record)
	})
	sc.Step(`^the analysis of `+quoted+` is the same under its legacy name, in capitals and in the list$`, func(name string) {
		a, record := s.analysis(name), s.record(name).String()
		s.expectList("the record", []string{
			s.get(a.by, "/jobs/"+a.id).String(), s.get(a.by, "/analyses/"+strings.ToUpper(a.id)).String(), s.get(a.by, "/analyses").text("items.0"),
		}, []string{record, record, record})
	})
	sc.Step(`^the analysis of `+quoted+` has the history `+quoted+`$`, func(name, types string) {
		s.expectList("history", slices.DeleteFunc(column(s.events(s.as("admin"), "subject", s.analysis(name).id), "type"), func(kind string) bool {
			return !strings.HasPrefix(kind, "sample.") && kind != "analysis.completed.v1"
		}), split(types))
	})
	sc.Step(`^the analyses complete, having started in the order `+quoted+`$`, func(names string) {
		var records []value
		for _, name := range split(names) {
			records = append(records, s.await(name, "completed"))
		}
		slices.SortFunc(records, func(a, b value) int { return cmp.Compare(a.text("started_at"), b.text("started_at")) })
		s.expectList("order", column(records, "sample_name"), split(names))
	})
	sc.Step(`^`+quoted+` lists these analyses:$`, s.lists)
	sc.Step(`^the members of `+quoted+` are `+quoted+`$`, s.members)
	sc.Step(`^`+quoted+` tags `+quoted+` with `+quoted+`$`, func(by, name, fields string) {
		s.act(s.as(by), http.MethodPost, s.analysis(name).path()+"/investigation", s.fields(fields))
	})
	sc.Step(`^the analysis of `+quoted+` has (\d+) tags?$`, func(name string, count int) {
		tags := s.record(name).at("investigations")
		s.require(tags.raw != nil && len(tags.list()) == count, "the tags are %s", tags)
	})
	sc.Step(`^`+quoted+` quarantines `+quoted+`$`, func(by, name string) {
		s.act(s.as(by), http.MethodPost, s.analysis(name).path()+"/quarantine", object{"reason": "Awaiting legal advice"})
	})
	sc.Step(`^`+quoted+` releases the sample `+quoted+`$`, func(by, name string) {
		s.act(s.as(by), http.MethodDelete, s.analysis(name).path()+"/quarantine", nil)
	})
	sc.Step(`^`+quoted+` downloads `+quoted+` whole, in a zip with the password "infected"$`, s.downloads)
	sc.Step(`^the quarantine path of `+quoted+` is its key in `+quoted+`$`, func(name, folder string) {
		stored, err := os.ReadFile(filepath.Join(s.fill(folder), s.record(name).text("quarantine_path")))
		s.must(err)
		s.require(bytes.Equal(stored, s.file(name)), "the blob is not the sample")
	})
	sc.Step(`^the bytes of `+quoted+` are lost from `+quoted+`$`, func(name, folder string) {
		s.must(os.Remove(filepath.Join(s.fill(folder), s.record(name).text("quarantine_path"))))
	})

	noted := map[string]string{}
	sc.Step(`^`+quoted+` notes every answer about the samples$`, func(by string) { noted = s.everyAnswer(s.as(by)) })
	sc.Step(`^`+quoted+` gets the same answers about the samples$`, func(by string) {
		now := s.everyAnswer(s.as(by))
		for path, before := range noted {
			s.require(now[path] == before, "%s answered\n%s\nand now answers\n%s", path, before, now[path])
		}
	})
}

func (s *sampleSteps) analysis(name string) sampleAnalysis {
	s.require(s.analyses[name].id != "", "%q has no analysis; the last answer: %s", name, s.last)
	return s.analyses[name]
}

func (s *sampleSteps) record(name string) value {
	a := s.analysis(name)
	return s.get(a.by, a.path())
}

// await gives up at once on an analysis that has ended otherwise.
func (s *sampleSteps) await(name, status string) (record value) {
	s.eventually(name+" to be "+status, func() bool {
		record = s.record(name)
		return slices.Contains([]string{status, "completed", "failed"}, record.text("status"))
	})
	s.expect(record, "status", status)
	return record
}

func (s *sampleSteps) lists(by string, table *godog.Table) {
	for _, row := range rows(table) {
		page, asked := s.get(s.as(by), "/analyses?"+s.fill(row["query"])), s.fields(row["query"])
		s.require(page.at("items").raw != nil, "the list is %s", page)
		s.expectList(row["query"], column(page.at("items").list(), "sample_name"), split(row["names"]))
		s.expect(page, "count", len(split(row["names"])), "limit", cmp.Or(asked["limit"], "50"), "offset", cmp.Or(asked["offset"], "0"))
	}
}

// members also lets later steps speak of each member's analysis.
func (s *sampleSteps) members(archive, names string) {
	parent := s.analysis(archive)
	s.await(archive, "completed")
	members := s.get(parent.by, "/analyses?parent_id="+parent.id).at("items").list()
	s.expectSet("members", column(members, "sample_name"), split(names))
	for _, member := range members {
		name := member.text("sample_name")
		s.expect(member, "parent_id", parent.id, "sample_hash_sha256", sampleHashes(s.file(name))["sha256"])
		s.analyses[name] = sampleAnalysis{member.text("id"), parent.by}
	}
}

func (s *sampleSteps) downloads(by, name string) {
	s.act(s.as(by), http.MethodGet, s.analysis(name).path()+"/sample", nil)
	s.succeeds()
	archive, err := zip.NewReader(bytes.NewReader(s.last.Body), int64(len(s.last.Body)))
	s.must(err)
	s.require(len(archive.File) == 1 && archive.File[0].Flags&1 == 1, "want one encrypted member, but there are %v", archive.File)
	dir := s.tempDir()
	s.must(os.WriteFile(filepath.Join(dir, "download.zip"), s.last.Body, 0o600))
	s.require(bytes.Equal(s.tool(dir, "7zz", "x", "-so", "-pinfected", "download.zip"), s.file(name)), "the zip does not hold the sample")
}

func (s *sampleSteps) everyAnswer(by *caller) map[string]string {
	paths := []string{"/analyses", "/analyses?has_investigation=true", "/analyses?status=quarantined", s.investigation.graph()}
	for _, id := range column(s.get(by, "/analyses").at("items").list(), "id") {
		for _, part := range []string{"", "/static", "/similar?threshold=0.1", "/bundle", "/bundle?strict=true"} {
			paths = append(paths, "/analyses/"+id+part)
		}
	}
	answers := map[string]string{}
	for _, path := range paths {
		answer := s.request(by, "GET "+path)
		s.require(answer.Status == http.StatusOK || answer.Status == http.StatusConflict, "%s", answer)
		answers[path] = string(answer.Body)
	}
	return answers
}
