package features

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/cucumber/godog"
	"golang.org/x/sync/errgroup"

	"github.com/custody/custody/internal/testkit/corpus"
	"github.com/custody/custody/internal/testkit/schematest"
)

type corpusSteps struct {
	*world
	files []string
}

func (w *world) StepsCorpus(sc scenarioContext) {
	s := &corpusSteps{world: w}
	sc.Step(`^the public bundle `+quoted+`$`, func(name string) { w.parcel = w.readParcel(w.inCorpus("stix", name)) })
	sc.Step(`^every public bundle$`, s.findAll)
	sc.Step(`^`+quoted+` sends each (as it is|shuffled|with other spacing), and nothing is rejected$`, s.sendEach)
	sc.Step(`^`+quoted+` finds each distinct object among its versions, and no other version$`, s.readBack)
}

// admitToCorpus skips a scenario that is tagged @corpus, before its first step, if no corpus was named.
func (w *world) admitToCorpus(scenario *godog.Scenario) {
	w.hasCorpus = hasTag(scenario, "@corpus")
	if _, err := corpus.Find(); w.hasCorpus && errors.Is(err, corpus.ErrUnset) {
		w.t.Skip(err)
	}
}

func (w *world) needCorpus() {
	w.require(w.hasCorpus, "this scenario reads the corpus, so it needs the tag @corpus")
}

// inCorpus fails the scenario if the file is missing.
func (w *world) inCorpus(elem ...string) string {
	w.needCorpus()
	path, err := corpus.Find(elem...)
	w.must(err)
	return path
}

// expectStandard checks STIX against the OASIS schemas, which are in the corpus.
func (w *world) expectStandard(document []byte) {
	w.needCorpus()
	w.must(schematest.Check(document))
}

func (w *world) readParcel(path string) parcel {
	body, err := os.ReadFile(path)
	w.must(err)
	content := w.parse(body)
	if !content.has("objects") {
		return parcel{body, []object{content.fields()}}
	}
	p := parcel{body: body}
	for _, entry := range content.at("objects").list() {
		p.objects = append(p.objects, entry.fields())
	}
	return p
}

func (s *corpusSteps) findAll() {
	s.must(filepath.WalkDir(s.inCorpus("stix"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "schemas" {
			return filepath.SkipDir
		}
		if slices.Contains([]string{".json", ".stix2"}, filepath.Ext(path)) {
			s.files = append(s.files, path)
		}
		return err
	}))
	s.require(len(s.files) > 0, "the corpus holds no bundle")
}

func (s *corpusSteps) sendEach(by, how string) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, file := range s.files {
		s.parcel = s.readParcel(file)
		objects := s.parcel.objects
		if how == "shuffled" {
			random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
			s.parcel = bundleOf(objects...)
		} else {
			s.parcel.body = s.saved(s.parcel.body, how)
		}
		s.send(s.as(by), "")
		s.require(s.receipt.text("rejected") == "0", "%s: %s", file, s.last)
		s.expect(s.receipt, "status", "completed", "repeat", false, "received", len(objects))
	}
}

func (s *corpusSteps) readBack(by string) {
	contents := map[string][]string{}
	for _, file := range s.files {
		for _, o := range s.readParcel(file).objects {
			if content := (value{o}).String(); !slices.Contains(contents[idOf(o)], content) {
				contents[idOf(o)] = append(contents[idOf(o)], content)
			}
		}
	}
	s.expect(s.get(s.as(by), "/api/objects"), "total", len(contents))
	reader := s.as(by)
	reads, ctx := errgroup.WithContext(s.ctx)
	reads.SetLimit(8)
	for id, want := range contents {
		reads.Go(func() error {
			var page value
			if err := reader.Call(ctx, http.MethodGet, objectPath(id)+"/versions?page_size=200", nil, http.StatusOK, &page.raw); err != nil {
				return err
			}
			got := column(page.at("items").list(), "object")
			slices.Sort(got)
			slices.Sort(want)
			if !slices.Equal(got, want) {
				return fmt.Errorf("the versions of %s are %s, want %s", id, got, want)
			}
			return nil
		})
	}
	s.must(reads.Wait())
}
