package features

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"time"
)

const mebibyte = 1 << 20

type limitSteps struct {
	*world
	peak int64
	took time.Duration
}

func (w *world) StepsLimits(sc scenarioContext) {
	s := &limitSteps{world: w}
	sc.Step(`^an indicator nested (\d+) deep$`, func(depth int) {
		text := `{"type":"indicator","id":"indicator--deep","x_deep":` + nested(depth-1) + `}`
		w.parcel = parcel{body: []byte(text)}
	})
	sc.Step(`^an object of (\d+) (KiB|MiB) between two indicators$`, func(size int, unit string) {
		good := indicators(2)
		w.parcel = parcel{bundleOf(good[0], indicator("description", filler(size, unit)), good[1]).body, good}
	})
	sc.Step(`^an array of (\d+) empty entries$`, func(count int) { w.parcel = parcel{body: []byte("[" + strings.Repeat("{},", count-1) + "{}]")} })
	sc.Step(`^a gzip bomb of (\d+) MiB of (spaces|one string)$`, s.bomb)
	sc.Step(`^`+quoted+` opens an investigation with a description of (\d+) (KiB|MiB)$`, func(by string, size int, unit string) {
		w.act(w.as(by), http.MethodPost, investigations, object{"title": "Long", "description": filler(size, unit)})
	})
	sc.Step(`^`+quoted+` opens an investigation with a request nested (\d+) deep$`, func(by string, depth int) {
		w.act(w.as(by), http.MethodPost, investigations, []byte(`{"title":"Deep","x_deep":`+nested(depth-1)+`}`))
	})
	sc.Step(`^`+quoted+` sends it, while the server is watched$`, func(by string) { s.watch(w.as(by), bytes.NewReader(w.parcel.body)) })
	sc.Step(`^`+quoted+` streams (\d+) MiB, while the server is watched$`, func(by string, size int) {
		block, parts := filler(1, "MiB"), []io.Reader{strings.NewReader(`["`)}
		for range size {
			parts = append(parts, strings.NewReader(block))
		}
		s.watch(w.as(by), io.MultiReader(parts...))
	})
	sc.Step(`^that took under (\d+) seconds and under (\d+) MiB$`, s.wasCheap)
	sc.Step(`^nothing is stored but (\d+) refusals?$`, func(count int) {
		refusals := w.events(w.as("admin"), "type", "ingest.refused.v1")
		w.require(len(refusals) == count, "the refusals are %s", refusals)
		w.expectList("ingests", column(w.events(w.as("admin"), "type", "ingest.requested.v1"), "id"), nil)
		w.require(s.storedBytes() < 4<<10, "the data folder holds %d bytes", s.storedBytes())
	})
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func filler(size int, unit string) string {
	return strings.Repeat("a", size*map[string]int{"KiB": 1 << 10, "MiB": mebibyte}[unit])
}

// bomb repeats one compressed mebibyte, since gzip members may follow each other.
func (s *limitSteps) bomb(size int, of string) {
	opening, block := `[`, strings.Repeat(" ", mebibyte)
	if of == "one string" {
		opening, block = `[{"type":"note","id":"note--1","content":"`, filler(1, "MiB")
	}
	s.parcel = parcel{body: append(s.saved([]byte(opening), "compressed"), bytes.Repeat(s.saved([]byte(block), "compressed"), size)...)}
}

func (s *limitSteps) watch(by *caller, body io.Reader) {
	s.peak = s.peakMemory()
	start := time.Now()
	s.act(by, http.MethodPost, "/ingest", body)
	s.took = time.Since(start)
}

func (s *limitSteps) peakMemory() int64 {
	peak, err := s.server.PeakRSS()
	if errors.Is(err, errors.ErrUnsupported) {
		s.t.Skip(err)
	}
	s.must(err)
	return peak
}

func (s *limitSteps) wasCheap(seconds, mebibytes int) {
	grown := s.peakMemory() - s.peak
	s.t.Logf("refused in %s; peak memory grew by %d MiB", s.took, grown/mebibyte)
	s.require(s.took < time.Duration(seconds)*time.Second, "the refusal took %s", s.took)
	s.require(grown < int64(mebibytes)*mebibyte, "peak memory grew by %d MiB", grown/mebibyte)
}

// storedBytes is the size of the data folder, which holds no Postgres on a server of a scenario's own.
func (s *limitSteps) storedBytes() (total int64) {
	s.must(filepath.Walk(s.server.Data, func(_ string, file fs.FileInfo, err error) error {
		if err == nil && file.Mode().IsRegular() {
			total += file.Size()
		}
		return err
	}))
	return total
}
