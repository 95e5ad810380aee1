package features

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
)

// hook is a webhook, and the receiver that it calls.
type hook struct {
	*httptest.Server
	owner           *caller
	id, url, secret string
	// read counts the calls that a step has looked at.
	read int

	mu sync.Mutex
	// answers are statuses, or "never". The last one stays.
	answers []string
	calls   []hookCall
}

type hookCall struct {
	header http.Header
	body   []byte
}

func (w *world) newHook(owner *caller) *hook {
	h := &hook{owner: owner, answers: []string{"200"}}
	h.Server = httptest.NewServer(h)
	h.url = h.URL + "/" + unique("hidden")
	w.later(func() error {
		h.CloseClientConnections()
		h.Close()
		return nil
	})
	return h
}

func (h *hook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a body that is cut short fails its signature
	h.mu.Lock()
	h.calls = append(h.calls, hookCall{r.Header, body})
	answer := h.answers[0]
	if len(h.answers) > 1 {
		h.answers = h.answers[1:]
	}
	h.mu.Unlock()

	status, err := strconv.Atoi(answer)
	if err != nil {
		<-r.Context().Done()
		return
	}
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(status)
}

func (h *hook) answerWith(answers []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answers = answers
}

func (h *hook) heard() []hookCall {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.calls)
}

func (h *hook) path() string { return webhooksPath + "/" + h.id }
