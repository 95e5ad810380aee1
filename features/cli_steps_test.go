package features

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/samples/archive"
	"github.com/custody/custody/internal/testkit/documents"
	"github.com/custody/custody/internal/testkit/harness"
)

// historyPage is the most events that the server gives at once.
const historyPage = 1000

const mailWithValues = "Please check bad[.]example, which\r\nsetup.py calls at 192.0.2.7.\r\n\r\nBAD.example\r\n999.1.1.1\r\n"

type cliSteps struct {
	*world
	folder string
	files  map[string]string
	// ran is the latest command that has ended, and started one that goes on.
	ran, started *invocation
	other        *httptest.Server
	otherHeard   harness.Output
}

type invocation struct {
	*exec.Cmd
	stdout, stderr harness.Output
}

func (i *invocation) String() string {
	return fmt.Sprintf("%s: %s\n%.2000s\n%s", i.Args[1:], i.ProcessState, i.stdout.String(), i.stderr.String())
}

func (w *world) StepsCommandLine(sc scenarioContext) {
	s := &cliSteps{world: w, files: map[string]string{}}
	sc.Step(`^(?:a folder to work in, with these files|these further files):$`, s.makeFiles)
	sc.Step(`^the folder that I work in is unchanged$`, s.unchanged)
	sc.Step("^I run `(.+)`$", func(line string) {
		s.ran = s.start(line)
		if err := s.ran.Wait(); !errors.As(err, new(*exec.ExitError)) {
			w.must(err)
		}
	})
	sc.Step("^I start `(.+)`$", func(line string) { s.started = s.start(line) })
	sc.Step(`^the command exits with (\d+)(?:, printing `+quoted+`)?(?:, complaining `+quoted+`)?$`, func(status int, printing, complaining string) {
		w.require(s.ran.ProcessState.ExitCode() == status && strings.Contains(s.ran.stdout.String(), printing) &&
			strings.Contains(s.ran.stderr.String(), complaining), "%s", s.ran)
	})
	sc.Step(`^the command that I started prints `+quoted+`, and ends well when it is interrupted$`, func(text string) {
		w.eventually("the command to print "+text, func() bool { return strings.Contains(s.started.stdout.String(), text) })
		w.must(s.started.Process.Signal(os.Interrupt))
		w.require(s.started.Wait() == nil, "%s", s.started)
	})
	sc.Step(`^its JSON lines have the (\w+) `+quoted+`$`, func(field, want string) { w.expectList(field, column(s.lines(), field), split(want)) })
	sc.Step(`^it has printed (\d+) JSON lines$`, func(count int) {
		printed := len(s.lines())
		w.require(printed == count, "it printed %d", printed)
	})
	s.historySteps(sc)
	s.serverSteps(sc)
}

func (s *cliSteps) historySteps(sc scenarioContext) {
	sc.Step(`^the history is longer than a page$`, func() {
		s.call(s.as("admin"), http.MethodPost, "/ingest", indicators(historyPage), http.StatusOK)
	})
	sc.Step(`^its JSON lines are the history from its first event, without a gap$`, func() {
		events := s.lines()
		s.require(len(events) > historyPage, "there are only %d events", len(events))
		for i, event := range events {
			s.expect(event, "sequence", i+1)
		}
	})
	sc.Step(`^the command has logged out$`, func() {
		events := s.get(s.as("admin"), fmt.Sprint("/api/audit/events?after=", len(s.lines()))).at("items").list()
		s.require(slices.Contains(column(events, "type"), "auth.logout.v1"), "what followed is %s", column(events, "type"))
	})
}

func (s *cliSteps) serverSteps(sc scenarioContext) {
	sc.Step(`^the server dies, leaving its address in the data folder$`, func() {
		s.server.Kill()
		left, err := os.ReadDir(filepath.Join(s.server.Data, "servers"))
		s.require(len(left) == 1, "it left %v: %v", left, err)
	})
	sc.Step(`^another server that takes note of what it is sent$`, func() {
		s.serveOther(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(&s.otherHeard, "%q\n", fmt.Sprint(r.Header, string(body)))
			http.Error(w, `{"detail": "\u001b[2Jno\nway\u202e"}`, http.StatusConflict)
		})
	})
	sc.Step(`^the other server was sent (\d+) requests?, with no local credential$`, func(count int) {
		heard := s.otherHeard.String()
		s.require(strings.Count(heard, "\n") == count && strings.Count(heard, "[given]") == count && !strings.Contains(heard, "local"), "it was sent %s", heard)
	})
	sc.Step(`^another server whose audit pack (breaks off|stops early)$`, func(how string) {
		s.serveOther(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "PK\x03\x04", strings.Repeat("-", 1<<20))
			if how == "breaks off" {
				panic(http.ErrAbortHandler)
			}
		})
	})
}

func (s *cliSteps) serveOther(handle http.HandlerFunc) {
	s.other = httptest.NewServer(handle)
	s.later(func() error { s.other.Close(); return nil })
}

func (s *cliSteps) makeFiles(table *godog.Table) {
	if s.folder == "" {
		s.folder = s.tempDir()
	}
	for _, row := range rows(table) {
		path := filepath.Join(s.folder, row["file"])
		s.must(os.MkdirAll(filepath.Dir(path), 0o700))
		if target, ok := strings.CutPrefix(row["holding"], "a link to "); ok {
			s.must(os.Symlink(filepath.Join(s.folder, target), path))
			continue
		}
		content, ok := map[string]string{
			"two indicators": string(encode(indicators(2))),
			"one bad entry":  string(encode([]object{indicator(), {"type": "indicator"}})),
			"text":           unique("harmless"),
			"nothing":        "",
			"two values":     "one.example\ntwo.example\n",
			"a table":        "domain,tags\ntable.example,phishing\n",
			"an article":     "It calls prose[.]example and 192.0.2.1.\n",

			"an indicator of bad.example": string(encode(indicator("pattern", "[domain-name:value = 'bad.example']"))),
			"a mail":                      mailWithValues,
			"a mail in UTF-16":            "\xff\xfe" + strings.Join(strings.Split(mailWithValues, ""), "\x00") + "\x00",
			"a mail with a locked zip":    s.mailWithLockedZip(),
			"25000 domains":               domainList(row["holding"]),
			"a log of Zeek":               "#separator \\x09\n#path\tdns\n#fields\tts\tquery\n1769851800\t" + unique("host") + ".test\n",
			"a log with a broken line":    `{"user":"` + unique("user") + "\"}\n{\"user\":}\n",
		}[row["holding"]]
		s.require(ok, "no file holds %q", row["holding"])
		s.must(os.WriteFile(path, []byte(content), 0o600))
		s.files[path] = content
	}
}

func (s *cliSteps) mailWithLockedZip() string {
	var locked strings.Builder
	s.must(archive.WriteProtected(&locked, "note.txt", strings.NewReader(unique("note")), "sesame"))
	return string(documents.Mail{Attachments: []documents.Attachment{{Name: "note.zip", Content: []byte(locked.String())}}}.EML())
}

// domainList has as many lines as the number with which its description starts.
func domainList(description string) string {
	var count int
	_, _ = fmt.Sscan(description, &count)
	var list strings.Builder
	for n := range count {
		fmt.Fprintf(&list, "h%d.example\n", n)
	}
	return list.String()
}

func (s *cliSteps) unchanged() {
	entries, err := os.ReadDir(s.folder)
	s.must(err)
	for _, entry := range entries {
		if path := filepath.Join(s.folder, entry.Name()); !entry.IsDir() {
			content, err := os.ReadFile(path)
			s.must(err)
			want, known := s.files[path]
			s.require(known && string(content) == want, "%s is new or has changed", entry.Name())
		}
	}
}

// start reads a line as a shell would: variables, custody, its arguments, and perhaps "< file".
// The command knows the data folder of the scenario's server, and nothing else of it.
func (s *cliSteps) start(line string) *invocation {
	line, input, _ := strings.Cut(os.Expand(line, s.variable), " < ")
	variables, args, _ := strings.Cut(line, "custody ")
	i := &invocation{Cmd: exec.CommandContext(s.ctx, s.server.Binary, strings.Fields(args)...)}
	i.Dir, i.Env = s.folder, append(strings.Fields(variables), "CUSTODY_DATA="+s.server.Data)
	i.Stdin, i.Stdout, i.Stderr = strings.NewReader(s.files[filepath.Join(s.folder, input)]), &i.stdout, &i.stderr
	s.must(i.Start())
	return i
}

func (s *cliSteps) variable(name string) string {
	switch name {
	case "URL":
		return s.server.URL()
	case "OTHER":
		return s.other.URL
	case "INVESTIGATION":
		return s.investigation.id
	}
	return s.as(name).secret
}

func (s *cliSteps) lines() (values []value) {
	for line := range strings.Lines(s.ran.stdout.String()) {
		v, err := parse([]byte(line))
		s.require(err == nil, "%q is not JSON: %s", line, s.ran)
		values = append(values, v)
	}
	return values
}
