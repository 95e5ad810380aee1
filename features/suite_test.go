package features

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/storage/postgres/pgtest"
	"github.com/custody/custody/internal/testkit/harness"
)

// manyLogins lifts the login rate, since every scenario comes from one address.
const manyLogins = "CUSTODY_LOGIN_RATE=1000000"

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

func TestFeatures(t *testing.T) {
	files, err := filepath.Glob("*.feature")
	if err != nil {
		t.Fatal(err)
	}
	dependOnSources(t)
	tags := os.Getenv("CUSTODY_TAGS")
	var chosen atomic.Bool
	t.Cleanup(func() {
		if tags != "" && !chosen.Load() {
			t.Errorf("no scenario has the tags %q", tags)
		}
	})
	server, admin := startShared(t)
	sideBySide(t, longestFirst(files), func(t *testing.T, file string) {
		var report strings.Builder
		var skipped skips
		status := godog.TestSuite{
			Options: &godog.Options{
				Paths: []string{file}, Tags: tags, Strict: true, TestingT: t, Format: "progress", NoColors: true, Output: &report,
			},
			ScenarioInitializer: func(plain *godog.ScenarioContext) {
				chosen.Store(true)
				w, sc := newWorld(server, admin), scenarioContext{plain}
				skipped.watch(sc, w)
				w.join(sc)
			},
		}.Run()
		skipped.report(t)
		if status != 0 {
			t.Error(report.String())
		}
	})
}

// dependOnSources lists every folder of the module. Go drops a cached result when a file changes in a folder
// that the test has listed, and cannot otherwise know what the server was built from.
func dependOnSources(t *testing.T) {
	const root = ".."
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && (entry.Name() == "node_modules" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func startShared(t *testing.T) (*harness.Server, harness.Client) {
	binary, err := harness.Build(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	server := &harness.Server{Binary: binary, Data: t.TempDir(), PostgresURL: pgtest.URL(t), Env: []string{manyLogins}}
	if err := server.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if !server.Running() {
			t.Errorf("the shared server died:\n%s", server.Log.Tail())
		}
		if err := retire(server); err != nil {
			t.Error(err)
		}
	})
	admin, err := server.Admin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return server, admin
}

// retire stops a server, which must still be ready: it is not once an event has been parked.
func retire(server *harness.Server) error {
	if !server.Running() {
		return nil
	}
	var health object
	err := server.Client().Call(context.Background(), http.MethodGet, "/readyz", nil, http.StatusOK, &health)
	if err == nil && health["status"] != "ready" {
		err = fmt.Errorf("the server ended its life as %v", health)
	}
	return errors.Join(err, server.Stop())
}

// scenarioContext compiles each step's expression once, where godog would for every scenario.
type scenarioContext struct{ *godog.ScenarioContext }

var expressions sync.Map

func (sc scenarioContext) Step(expression string, step any) {
	compiled, ok := expressions.Load(expression)
	if !ok {
		compiled, _ = expressions.LoadOrStore(expression, regexp.MustCompile(expression))
	}
	sc.ScenarioContext.Step(compiled, step)
}

// join gives a scenario this world, and the steps of every area.
func (w *world) join(sc scenarioContext) {
	sc.Before(func(ctx context.Context, scenario *godog.Scenario) (context.Context, error) {
		w.begin(ctx)
		if hasTag(scenario, "@soak") {
			w.onlyInSoak()
		}
		w.admitToCorpus(scenario)
		return ctx, nil
	})
	sc.After(func(ctx context.Context, _ *godog.Scenario, failure error) (context.Context, error) {
		return ctx, w.end(failure != nil)
	})
	for method, steps := range reflect.ValueOf(w).Methods() {
		if strings.HasPrefix(method.Name, "Steps") {
			steps.Call([]reflect.Value{reflect.ValueOf(sc)})
		}
	}
}

func hasTag(scenario *godog.Scenario, name string) bool {
	for _, tag := range scenario.Tags {
		if tag.Name == name {
			return true
		}
	}
	return false
}
