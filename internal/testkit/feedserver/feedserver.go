// Package feedserver plays the servers that sources poll, on loopback: files, a MISP feed and a TAXII 2.1 collection,
// each of which can be made to misbehave.
package feedserver

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

// The paths of the MISP feed's folder and of the TAXII collection.
const (
	MISPPath  = "/misp/"
	TAXIIPath = "/taxii2/root/collections/91a7b528-80eb-42ed-a74d-c6fbd5a26116/"
)

// Server is safe for concurrent use.
type Server struct {
	// URL has no final slash.
	URL    string
	server *httptest.Server

	mu         sync.Mutex
	files      map[string][]byte
	manifest   map[string]any
	collection collection
	requests   []*http.Request
	fault      Fault
	spared     int
	// header is demanded of each request, with this value, unless it is empty.
	header, value string
}

// Start starts a server that has no files, and an empty feed and collection.
func Start() *Server {
	s := &Server{files: map[string][]byte{MISPPath + "manifest.json": []byte("[]")}, manifest: map[string]any{}}
	s.server = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.server.URL
	return s
}

// Close ends the server, and the answers that are under way.
func (s *Server) Close() {
	s.server.CloseClientConnections()
	s.server.Close()
}

// SetFile serves a file at a path such as /list.txt, with an ETag, and returns its URL. Nil content takes it away.
func (s *Server) SetFile(path string, content []byte) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[path] = content
	return s.URL + path
}

// SetEvent adds {"Event": …} to the MISP feed, in place of any with its UUID.
func (s *Server) SetEvent(event []byte) error {
	var parsed struct {
		Event struct {
			UUID, Info string
			Timestamp  json.RawMessage
		}
	}
	if err := json.Unmarshal(event, &parsed); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.manifest[parsed.Event.UUID] = map[string]any{"info": parsed.Event.Info, "timestamp": parsed.Event.Timestamp}
	manifest, err := json.Marshal(s.manifest)
	s.files[MISPPath+"manifest.json"], s.files[MISPPath+parsed.Event.UUID+".json"] = manifest, event
	return err
}

// Demand answers 401 to every request that lacks this header.
func (s *Server) Demand(header, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.header, s.value = header, value
}

// Break answers so many more requests well, and all later ones with the fault. A nil fault mends the server.
func (s *Server) Break(after int, fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spared, s.fault = after, fault
}

// Requests returns every request so far.
func (s *Server) Requests() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	good := httptest.NewRecorder()
	if fault := s.answer(good, r); fault != nil {
		fault(w, r, good)
		return
	}
	pass(w, good)
}

// answer writes the good answer, and returns the fault that is due.
func (s *Server) answer(w http.ResponseWriter, r *http.Request) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r.Clone(r.Context()))
	switch content := s.files[r.URL.Path]; {
	case s.header != "" && r.Header.Get(s.header) != s.value:
		http.Error(w, "who are you?", http.StatusUnauthorized)
	case content != nil:
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	case r.URL.Path == TAXIIPath+"objects/" || r.URL.Path == TAXIIPath+"manifest/":
		s.collection.serve(w, r)
	default:
		http.NotFound(w, r)
	}
	if s.spared > 0 {
		s.spared--
		return nil
	}
	return s.fault
}
