package features

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cucumber/godog"
)

const ruleImportPath = rulesPath + "/import"

type ruleSetSteps struct {
	*world
	files map[string]string
	// folder, if it is set, is synced in place of the files.
	folder string
	synced *invocation
}

func sigmaFile(id, title, level string) string {
	text := fmt.Sprintf("title: %[1]s\ndescription: Finds %[1]s\nlogsource:\n  product: linux\n  category: process_creation\n"+
		"detection:\n  selection:\n    Image|endswith: /%[1]s\n  condition: selection\n", title)
	if id != "" {
		text += "id: " + id + "\n"
	}
	if level != "" {
		text += "level: " + level + "\n"
	}
	return text
}

func sigmaFiles(count int) map[string]string {
	files := map[string]string{}
	for i := range count {
		files[fmt.Sprintf("%d.yml", i)] = sigmaFile("", fmt.Sprint("tool", i), "low")
	}
	return files
}

func (w *world) zipOf(files map[string]string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, err := archive.Create(name)
		w.must(err)
		_, err = member.Write([]byte(files[name]))
		w.must(err)
	}
	w.must(archive.Close())
	return packed.Bytes()
}

// tarGzOf names the files as `tar -czf rules.tar.gz .` does.
func (w *world) tarGzOf(files map[string]string) []byte {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressed)
	w.must(archive.WriteHeader(&tar.Header{Name: "./", Typeflag: tar.TypeDir}))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w.must(archive.WriteHeader(&tar.Header{Name: "./" + name, Size: int64(len(files[name]))}))
		_, err := archive.Write([]byte(files[name]))
		w.must(err)
	}
	w.must(errors.Join(archive.Close(), compressed.Close()))
	return packed.Bytes()
}

func (w *world) StepsRuleSets(sc scenarioContext) {
	s := &ruleSetSteps{world: w}
	s.preparing(sc)
	s.importing(sc)
	sc.Step(`^`+quoted+` syncs the rule set(?: with `+quoted+`)?$`, s.sync)
	sc.Step(`^the sync prints `+quoted+`$`, func(line string) { s.require(s.synced.stdout.String() == line+"\n", "%s", s.synced) })
	sc.Step(`^the sync ends with (\d+), complaining:$`, func(status int, table *godog.Table) {
		for _, row := range table.Rows {
			s.require(s.synced.ProcessState.ExitCode() == status && strings.Contains(s.synced.stderr.String(), row.Cells[0].Value),
				"%s", s.synced)
		}
	})
	sc.Step(`^`+quoted+` asks of the rule `+quoted+`: (\w+)(?: (/\w+))?(?: '(.*)')?$`, func(by, name, method, verb, body string) {
		s.act(s.as(by), method, rulePath(where(s.all(s.as(by), rulesPath), "name", name)[0])+verb, []byte(body))
	})
	sc.Step(`^`+quoted+` logs a Linux process `+quoted+`$`, func(by, image string) {
		s.act(s.as(by), http.MethodPost, "/logs?product=linux&category=process_creation", object{"Image": image})
	})
	sc.Step(`^`+quoted+` has these rules:$`, func(by string, table *godog.Table) {
		all, want := s.all(s.as(by), rulesPath), rows(table)
		s.require(len(all) == len(want), "the rules are %q", column(all, "name"))
		for _, row := range want {
			named := where(all, "name", row["name"])
			s.require(len(named) == 1, "the rules are %q", column(all, "name"))
			for field, text := range row {
				s.expect(named[0], field, text)
			}
		}
	})
}

func (s *ruleSetSteps) preparing(sc scenarioContext) {
	sc.Step(`^a rule set with:$`, func(table *godog.Table) {
		s.files = map[string]string{}
		for _, row := range rows(table) {
			s.files[row["file"]] = sigmaFile(row["id"], row["title"], row["level"])
		}
	})
	sc.Step(`^a rule set of the files:$`, func(table *godog.Table) {
		s.files = map[string]string{}
		for _, row := range table.Rows {
			s.files[row.Cells[0].Value] = row.Cells[1].Value + "\n"
		}
	})
	sc.Step(`^a rule set of (\d+) rules$`, func(count int) { s.files = sigmaFiles(count) })
	sc.Step(`^the published Sigma rules for Linux as a rule set$`, func() { s.folder = s.inCorpus("sigma-linux") })
	sc.Step(`^the rule set also holds a README, a workflow and a file of settings$`, func() {
		maps.Copy(s.files, map[string]string{
			"README.md": "# Rules\n", ".github/check.yml": sigmaFile("", "Hidden", ""), "settings.yml": "backend: none\n",
		})
	})
	sc.Step(`^the rule set also holds a rule without a condition, a copy of a rule and a rule of 600 KiB$`, func() {
		maps.Copy(s.files, map[string]string{
			"broken.yml": "title: Broken\ndetection:\n  selection:\n    Image: /bin/true\n",
			"second.yml": s.files["linux/curl.yml"],
			"huge.yml":   sigmaFile("", "Huge", "") + strings.Repeat("#", 600<<10),
		})
	})
	sc.Step(`^`+quoted+` saves `+quoted+` by hand, as `+quoted+`$`, func(by, file, name string) {
		s.act(s.as(by), http.MethodPost, rulesPath, object{"name": name, "engine": "yaml", "body": s.files[file]})
	})
}

func (s *ruleSetSteps) importing(sc scenarioContext) {
	start := func(by, query string, body []byte) {
		s.job = s.call(s.as(by), http.MethodPost, ruleImportPath+query, body, http.StatusAccepted).text("job_id")
	}
	sc.Step(`^an import by `+quoted+` as a (zip|zip from Windows|tar\.gz) gives '(.*)'$`, func(by, packing, result string) {
		start(by, "", s.packed(packing))
		s.endsWith(by, result)
	})
	sc.Step(`^an import by `+quoted+` is part done$`, func(by string) {
		start(by, "?promote=true", s.zipOf(s.files))
		s.eventually("a step of the import", func() bool { return s.get(s.as(by), s.jobPath()).number("progress") > 0 })
	})
	sc.Step(`^the import by `+quoted+` ends with '(.*)'$`, s.endsWith)
	sc.Step(`^these imports by `+quoted+` are refused:$`, func(by string, table *godog.Table) {
		for _, row := range rows(table) {
			s.act(s.as(by), http.MethodPost, ruleImportPath, s.packed(row["body"]))
			status, err := strconv.Atoi(row["status"])
			s.must(err)
			s.refused(status, row["naming"])
		}
		s.expect(s.get(s.as(by), "/api/jobs"), "total", 0)
	})
	s.deeds["import the rule set"] = func(by *caller) { s.act(by, http.MethodPost, ruleImportPath, s.zipOf(s.files)) }
	s.deeds["import and promote the rule set"] = func(by *caller) {
		s.act(by, http.MethodPost, ruleImportPath+"?promote=true", s.zipOf(s.files))
	}
}

func (s *ruleSetSteps) packed(how string) []byte {
	half := func(whole []byte) []byte { return whole[:len(whole)/2] }
	switch how {
	case "zip":
		return s.zipOf(s.files)
	case "tar.gz":
		return s.tarGzOf(s.files)
	case "zip from Windows":
		files := map[string]string{}
		for name, text := range s.files {
			wide := strings.Join(strings.Split(strings.ReplaceAll(text, "\n", "\r\n"), ""), "\x00") + "\x00"
			files[strings.ReplaceAll(name, "/", `\`)] = "\xff\xfe" + wide
		}
		return s.zipOf(files)
	case "a tar.gz that is cut short":
		return half(s.tarGzOf(sigmaFiles(50)))
	case "a zip that is cut short":
		return half(s.zipOf(s.files))
	case "a zip without rules":
		return s.zipOf(map[string]string{"README.md": "# Rules\n"})
	case "65 MiB of zeros in a zip":
		return s.zipOf(map[string]string{"zeros.yml": string(make([]byte, 65<<20))})
	case "20,001 rules in a tar.gz":
		return s.tarGzOf(sigmaFiles(20_001))
	}
	s.require(how == "a rule that is not packed", "no archive is %q", how)
	return []byte(s.files["no-id.yml"])
}

func (s *ruleSetSteps) endsWith(by, result string) {
	var job value
	s.eventually("the import's end", func() bool {
		job = s.get(s.as(by), s.jobPath())
		return job.text("status") != "pending" && job.text("status") != "running"
	})
	want, err := parse([]byte(result))
	s.must(err)
	for field, count := range want.fields() {
		s.expect(job, "result."+field, count)
	}
}

func (s *ruleSetSteps) sync(by, flags string) {
	folder := s.folder
	if folder == "" {
		folder = s.tempDir()
		for name, text := range s.files {
			s.must(os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
			s.must(os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
		}
	}
	token := s.call(s.as(by), http.MethodPost, tokens, object{"name": unique("sync")}, http.StatusCreated).text("token")
	args := append([]string{"rules", "sync", folder}, strings.Fields(flags)...)
	i := &invocation{Cmd: exec.CommandContext(s.ctx, s.server.Binary, args...)}
	i.Env = []string{"CUSTODY_DATA=" + s.server.Data, "CUSTODY_TOKEN=" + token}
	i.Stdout, i.Stderr = &i.stdout, &i.stderr
	if err := i.Run(); !errors.As(err, new(*exec.ExitError)) {
		s.must(err)
	}
	s.synced = i
}

func (r *replayWorker) importRules() {
	files := map[string]string{"a.yml": sigmaFile("a", r.word(), "high"), "b.yml": sigmaFile("", "Steady", "")}
	r.finished(r.post(ruleImportPath+"?promote=true", r.zipOf(files)))
}
