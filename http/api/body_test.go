package api_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/http/api"
)

type note struct {
	Title   string         `json:"title"`
	Count   int            `json:"count,omitzero"`
	Tags    []string       `json:"tags,omitzero"`
	Foreign jsontext.Value `json:"foreign,omitzero"`
}

type noteInput struct{ Body note }

func echo(_ *api.Call, in noteInput) (note, error) { return in.Body, nil }

// noteOf returns a body of exactly this size.
func noteOf(size int) string { return `{"title":"` + strings.Repeat("a", size-12) + `"}` }

// unsized hides a body's length, as chunked encoding does.
func unsized(body string) io.Reader { return io.MultiReader(strings.NewReader(body)) }

func TestABodyIsReadAsPeopleSendIt(t *testing.T) {
	s := newSite(t, roomy())
	api.Handle(s.API, open(http.MethodPost, "/notes"), echo)
	for body, want := range map[string]string{
		" \n":                                    `{"title":""}`,
		"\uFEFF" + `{"title":"é"}`:               `{"title":"é"}`,
		`{"title":"a","unknown":[[1]]}`:          `{"title":"a"}`,
		`{"foreign":[[["\u0000\ud800",1e999]]]}`: `"foreign":[[["\u0000\ud800",1e999]]]`,
	} {
		s.send("POST /notes", strings.NewReader(body), "Content-Type: text/plain").is(200, want)
	}
}

func TestABadBodyIsRefusedByItsPlace(t *testing.T) {
	s := newSite(t, roomy())
	api.Handle(s.API, open(http.MethodPost, "/notes"), echo)
	for body, want := range map[string]string{
		`{"title":x}`:               "the body is not valid JSON at byte 9",
		`{"title":"a","title":"b"}`: "the body repeats a key at byte 13",
		`[]`:                        "the body must be an object",
		`{"title":1}`:               "title must be a string",
		`{"count":"1"}`:             "count must be a whole number",
		`{"tags":"a"}`:              "tags must be a list",
		`{"tags":["a","\u0000"]}`:   "tags.1 must not contain a NUL",
		`{"title":"\ud800"}`:        "title is not valid UTF-8",
		`{"foreign":[[[[]]]]}`:      "nested deeper than the limit of 4 (--max-json-depth)",
	} {
		s.send("POST /notes", strings.NewReader(body)).is(422, want)
	}
	s.send("POST /notes", iotest.ErrReader(io.ErrUnexpectedEOF)).is(422, "the connection broke")
}

func TestABodyMayReachItsLimitAndNotPassIt(t *testing.T) {
	s := newSite(t, roomy())
	api.Handle(s.API, open(http.MethodPost, "/notes"), echo)
	api.Handle(s.API, api.Route{Method: http.MethodPost, Path: "/small", Open: true, BodyBytes: 100, BodySetting: "--small"}, echo)
	for _, c := range []struct {
		call, setting string
		limit         int
	}{{"POST /notes", "(--max-json-size)", 256 << 10}, {"POST /small", "(--small)", 100}} {
		fits, over := noteOf(c.limit), noteOf(c.limit+1)
		s.send(c.call, strings.NewReader(fits)).is(200, fits)
		s.send(c.call, unsized(fits)).is(200, fits)
		s.send(c.call, strings.NewReader(over)).is(413, c.setting).has("Connection", "close")
		s.send(c.call, unsized(over)).is(413, c.setting)
	}
}

func TestAStalledBodyIsCutOff(t *testing.T) {
	limits := roomy()
	limits.Stall = 300 * time.Millisecond
	s := newSite(t, limits)
	api.Handle(s.API, open(http.MethodPost, "/notes"), echo)
	server := httptest.NewServer(s.Router())
	defer server.Close()
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := io.WriteString(conn, "POST /notes HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{"); err != nil {
		t.Fatal(err)
	}
	if err := conn.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	said, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusTooManyRequests || !strings.Contains(string(said), "--stall-timeout") {
		t.Errorf("got %d %s, %v", response.StatusCode, said, err)
	}
}
