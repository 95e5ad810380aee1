package features

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

type readmeSteps struct {
	*world
	// shown is the output in the README, where … stands for an id or an address, and printed is the real one.
	shown, printed string
}

func (w *world) StepsReadme(sc scenarioContext) {
	s := &readmeSteps{world: w}
	sc.Step(`^the README's walk is pasted into a shell, with the token `+quoted+`$`, s.paste)
	sc.Step(`^it prints what the README shows$`, func() {
		pattern := regexp.MustCompile(`^` + strings.ReplaceAll(regexp.QuoteMeta(s.shown), "…", `\S+`) + `$`)
		w.require(pattern.MatchString(s.printed), "the README shows\n%s\nand the walk prints\n%s", s.shown, s.printed)
	})
	sc.Step(`^`+quoted+` finds `+quoted+` in the investigation that it names$`, func(by, want string) {
		_, id, _ := strings.Cut(strings.TrimSpace(s.printed), w.server.URL()+"/ui/investigations/")
		types := column(w.get(w.as(by), investigation{id: id}.path()+"/evidence").at("items").list(), "object.type")
		slices.Sort(types)
		w.expectList("the evidence", types, split(want))
	})
}

// paste runs the block of commands that is followed by one of output, in a folder that has bin/custody as a clone does.
func (s *readmeSteps) paste(token string) {
	readme, err := os.ReadFile("../README.md")
	s.must(err)
	blocks := regexp.MustCompile("```sh\n([^`]+)```\n\n```text\n([^`]+)```").FindStringSubmatch(string(readme))
	s.require(blocks != nil, "the README has no commands that are followed by their output")

	clone := s.tempDir()
	s.must(os.Mkdir(filepath.Join(clone, "bin"), 0o700))
	binary, err := filepath.Abs(s.server.Binary)
	s.must(err)
	s.must(os.Symlink(binary, filepath.Join(clone, "bin", "custody")))

	shell := exec.CommandContext(s.ctx, "sh", "-e", "-c", blocks[1])
	shell.Dir = clone
	shell.Env = []string{
		"PATH=" + os.Getenv("PATH"), "TMPDIR=" + clone, "CUSTODY_DATA=" + s.server.Data, "CUSTODY_TOKEN=" + s.as(token).secret,
	}
	printed, err := shell.CombinedOutput()
	s.require(err == nil, "the walk ended with %v:\n%s", err, printed)
	s.shown, s.printed = blocks[2], string(printed)
}
