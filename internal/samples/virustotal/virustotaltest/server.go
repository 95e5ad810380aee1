// Package virustotaltest plays VirusTotal's file report on the loopback
// interface, as its API v3 is documented, errors and quota included.
package virustotaltest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/custody/custody/internal/platform/sleep"
)

// Report is the last analysis of a file: how many engines gave each answer, and when.
type Report struct {
	Malicious, Suspicious, Undetected, Harmless int
	Analysed                                    time.Time
}

// Server knows the files that it was told of. Its URL is the base URL of a client.
type Server struct {
	*httptest.Server
	key string

	mu       sync.Mutex
	reports  map[string]Report
	requests []string
	status   int
	delay    time.Duration
	limited  bool
	left     int
}

// New starts a server that accepts key. The caller closes it.
func New(key string) *Server {
	s := &Server{key: key, reports: map[string]Report{}}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// Know gives a hash its report.
func (s *Server) Know(sha256 string, report Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reports[strings.ToLower(sha256)] = report
}

// Fail answers every request with an error of this status, or none for 0.
func (s *Server) Fail(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status = status
}

// Delay holds every answer back for d, or until the client leaves.
func (s *Server) Delay(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.delay = d
}

// Allow lets n more look-ups through, and answers 429 after them.
func (s *Server) Allow(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limited, s.left = true, n
}

// Requests lists every request so far, as in "GET /api/v3/files/<hash>".
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

type object = map[string]any

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.Method+" "+r.URL.RequestURI())
	status, body := s.answer(r)
	delay := s.delay
	s.mu.Unlock()

	if sleep.For(r.Context(), delay) != nil {
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have left
}

func (s *Server) answer(r *http.Request) (int, object) {
	switch {
	case s.status != 0:
		return refusal(s.status)
	case r.Header.Get("X-Apikey") != s.key:
		return refusal(http.StatusUnauthorized)
	case s.limited && s.left <= 0:
		return refusal(http.StatusTooManyRequests)
	}
	s.left--
	hash, isFile := strings.CutPrefix(strings.ToLower(r.URL.Path), "/api/v3/files/")
	report, known := s.reports[hash]
	if r.Method != http.MethodGet || !isFile || !known {
		return refusal(http.StatusNotFound)
	}
	attributes := object{
		"sha256": hash,
		"last_analysis_stats": object{
			"malicious": report.Malicious, "suspicious": report.Suspicious,
			"undetected": report.Undetected, "harmless": report.Harmless,
			// Engines that gave no answer, which a client must not count.
			"timeout": 1, "confirmed-timeout": 0, "failure": 1, "type-unsupported": 4,
		},
	}
	if !report.Analysed.IsZero() {
		attributes["last_analysis_date"] = report.Analysed.Unix()
	}
	return http.StatusOK, object{"data": object{"type": "file", "id": hash, "attributes": attributes}}
}

func refusal(status int) (int, object) {
	code, documented := map[int]string{
		http.StatusBadRequest:      "BadRequestError",
		http.StatusUnauthorized:    "WrongCredentialsError",
		http.StatusForbidden:       "ForbiddenError",
		http.StatusNotFound:        "NotFoundError",
		http.StatusTooManyRequests: "QuotaExceededError",
		http.StatusGatewayTimeout:  "DeadlineExceededError",
	}[status]
	if !documented {
		code = "TransientError"
	}
	return status, object{"error": object{"code": code, "message": http.StatusText(status)}}
}
