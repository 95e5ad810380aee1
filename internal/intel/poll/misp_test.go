package poll

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/intel/feed"
	"github.com/custody/custody/internal/testkit/corpus"
	"github.com/custody/custody/internal/testkit/feedserver"
)

type folder struct{ *poller }

func newFolder(t *testing.T) folder { return folder{newPoller(t, feed.MISP, feedserver.MISPPath)} }

func eventID(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }

func eventPath(n int) string { return feedserver.MISPPath + eventID(n) + ".json" }

func eventFile(n, timestamp int) []byte {
	return fmt.Appendf(nil, `{"Event":{"uuid":%q,"info":"%d at %d","timestamp":"%[3]d","Object":[{"Attribute":[{},{}]}]}}`, eventID(n), n, timestamp)
}

func (f folder) publish(n, timestamp int) {
	if err := f.server.SetEvent(eventFile(n, timestamp)); err != nil {
		f.Fatal(err)
	}
}

func (f folder) titlesIn(body string) (titles []string) {
	var events []struct{ Event map[string]any }
	if err := json.Unmarshal([]byte(body), &events); err != nil {
		f.Fatal(err)
	}
	for _, e := range events {
		titles = append(titles, fmt.Sprint(e.Event["info"]))
	}
	return titles
}

func (f folder) brings(want ...string) {
	f.Helper()
	got, _ := f.drain(f.titlesIn)
	f.expect(got, want)
}

func TestOnlyTheEventsWhoseTimestampGrewAreFetched(t *testing.T) {
	for _, end := range []string{"", "/", "/manifest.json"} {
		f := newFolder(t)
		f.URL = strings.TrimSuffix(f.URL, "/") + end
		f.brings()
		f.publish(1, 100)
		f.publish(2, 200)
		f.brings("1 at 100", "2 at 200")
		f.publish(1, 101)
		f.publish(3, 50)
		f.brings("1 at 101", "3 at 50")
		before := len(f.server.Requests())
		f.brings()
		if since := f.server.Requests()[before:]; len(since) != 1 || since[0].Header.Get("If-None-Match") == "" {
			t.Errorf("with nothing new, got %d requests, want one that is conditional", len(since))
		}
	}
}

func TestALargeFeedComesInSeveralPolls(t *testing.T) {
	f := newFolder(t)
	f.Limits.Objects = 16 // so a poll takes two events of four entries
	for n := range 5 {
		f.publish(n, 1)
	}
	got, polls := f.drain(f.titlesIn)
	f.expect(got, []string{"0 at 1", "1 at 1", "2 at 1", "3 at 1", "4 at 1"})
	if polls != 3 {
		t.Errorf("it took %d polls, want 3", polls)
	}
}

func TestARealFeedComesWholeInBodiesThatAnIngestTakes(t *testing.T) {
	f := newFolder(t)
	f.Limits.BodyBytes *= 16
	paths, _ := filepath.Glob(filepath.Join(corpus.Path(t, "misp", "feed"), "*.json"))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		f.server.SetFile(feedserver.MISPPath+filepath.Base(path), content)
	}
	got, _ := f.drain(func(body string) []string {
		if _, err := feed.Survey(strings.NewReader(body), feed.Options{Format: feed.MISP}, f.Limits); err != nil {
			t.Fatal(err)
		}
		return f.titlesIn(body)
	})
	if events := len(paths) - 1; events < 1 || len(got) != events {
		t.Errorf("got %q, want %d events", got, events)
	}
	f.brings()
}

func TestAMissingEventIsNamedAndHoldsUpNoOther(t *testing.T) {
	f := newFolder(t)
	f.publish(1, 100)
	f.publish(2, 200)
	f.server.SetFile(eventPath(2), nil)
	body, more := f.once()
	f.expect(f.titlesIn(body), []string{"1 at 100"})
	if !more {
		t.Error("no poll follows to name the missing event")
	}
	f.fails(eventID(2) + ".json: the server answered 404")
	f.publish(2, 200)
	f.brings("2 at 200")
}

func TestAFolderWithoutItsEventsIsSoonGivenUp(t *testing.T) {
	f := newFolder(t)
	for n := range maxMissing + 10 {
		f.publish(n, 1)
		f.server.SetFile(eventPath(n), nil)
	}
	f.fails("404")
	if n := len(f.server.Requests()); n != 1+maxMissing {
		t.Errorf("the server had %d requests", n)
	}
}

func TestAnEventThatIsOlderThanTheManifestIsAskedForAgain(t *testing.T) {
	f := newFolder(t)
	f.publish(1, 200)
	f.server.SetFile(eventPath(1), eventFile(1, 100))
	f.brings("1 at 100")
	f.server.SetFile(eventPath(1), append([]byte("\uFEFF"), eventFile(1, 200)...))
	f.brings("1 at 200")
	f.brings()
}

func TestWhatIsNoManifestOrNoEventFails(t *testing.T) {
	f := newFolder(t)
	f.publish(1, 100)
	for _, manifest := range []string{`{"message":"Forbidden"}`, `{"../other":{"timestamp":1}}`, `[1]`, string(eventFile(1, 100))} {
		f.server.Break(0, feedserver.Answering(http.StatusOK, manifest))
		f.fails("manifest.json: the answer is JSON, but not the manifest of a MISP feed")
	}
	f.server.Break(1, feedserver.Answering(http.StatusOK, `{"message":"Forbidden"}`))
	f.fails(eventID(1) + ".json: the answer is JSON, but not a MISP event")
}
