// Package capetest plays a CAPEv2 server on the loopback interface, from its documented behaviour. It runs nothing:
// every task gets the report that the test chose.
package capetest

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
)

// Token is the API token that a Server accepts.
const Token = "cape-test-token"

// Report is the default report: an invented program that starts a child, drops a file and calls a reserved address.
const Report = `{
  "info": {"id": 1, "route": "drop", "timeout": false},
  "malscore": 8.5,
  "behavior": {
    "processes": [
      {"process_id": 2040, "parent_id": 612, "process_name": "invoice.exe", "module_path": "C:\\Users\\ann\\invoice.exe",
       "calls": [{"api": "NtCreateFile", "arguments": [{"name": "FileName", "value": "C:\\Users\\ann\\update.dll"}]}],
       "environ": {"CommandLine": "\"C:\\Users\\ann\\invoice.exe\""}},
      {"process_id": 2188, "parent_id": 2040, "process_name": "cmd.exe", "module_path": "C:\\Windows\\System32\\cmd.exe",
       "calls": [], "environ": {"CommandLine": "cmd.exe /c ver"}}
    ],
    "summary": {"write_files": ["C:\\Users\\ann\\update.dll", "C:\\Users\\ann\\notes.txt"]}
  },
  "dropped": [{"name": ["update.dll"], "guest_paths": ["C:\\Users\\ann\\update.dll"], "size": 4096,
               "sha256": "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}],
  "network": {
    "tcp": [{"src": "192.0.2.101", "sport": 49160, "dst": "203.0.113.7", "dport": 443}],
    "udp": [{"src": "192.0.2.101", "sport": 50211, "dst": "198.51.100.53", "dport": 53}],
    "dns": [{"request": "updates.example", "type": "A", "answers": []}],
    "http": [{"host": "updates.example:8080", "uri": "http://updates.example:8080/"}],
    "hosts": [{"ip": "203.0.113.7", "hostname": ""}]
  },
  "signatures": [{"name": "antivm_generic_bios", "severity": 3}, {"name": "uses_windows_utilities", "severity": 2}],
  "ttps": [{"signature": "antivm_generic_bios", "ttps": ["T1497", "B0009"]},
           {"signature": "uses_windows_utilities", "ttps": ["T1059.003"]}]
}`

// Options say how a Server behaves. With the zero value a task is running when first polled, and then reported.
type Options struct {
	Statuses []string // what the polls of a task see in turn; the last one stays
	// Restarted makes task 1 "recovered", as a restart of CAPE does. Task 2 takes its place.
	Restarted bool
	Report    string // instead of the default
	Refusal   string // if set, every submission gets this error, inside a 200
	// Faults maps the number of a request, from 1, to the HTTP status that it gets instead of its answer.
	Faults map[int]int
}

// Task is a submission as the server received it.
type Task struct {
	Name, SHA256, Route string
	Priority, Timeout   int
}

// Server is a running stand-in, with its address in URL. Close stops it.
type Server struct {
	*httptest.Server
	options Options

	mu       sync.Mutex
	requests int
	tasks    []Task
	polls    map[int]int
}

// Start starts a server.
func Start(o Options) *Server {
	if len(o.Statuses) == 0 {
		o.Statuses = []string{"running", "reported"}
	}
	s := &Server{options: o, polls: map[int]int{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /apiv2/tasks/create/file/{$}", s.create)
	routes.HandleFunc("GET /apiv2/tasks/status/{id}/{$}", s.status)
	routes.HandleFunc("GET /apiv2/tasks/view/{id}/{$}", s.view)
	routes.HandleFunc("GET /apiv2/tasks/get/report/{id}/json/{$}", s.report)
	s.Server = httptest.NewServer(s.guard(routes))
	return s
}

// Tasks lists what was submitted, oldest first.
func (s *Server) Tasks() []Task {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.tasks)
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests++
		status := s.options.Faults[s.requests]
		s.mu.Unlock()
		if r.Header.Get("Authorization") != "Token "+Token {
			status = http.StatusUnauthorized
		}
		if status == 0 {
			next.ServeHTTP(w, r)
			return
		}
		if status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "1")
		}
		answer(w, status, object{"detail": http.StatusText(status)})
	})
}

func (s *Server) create(w http.ResponseWriter, r *http.Request) {
	file, header, err := r.FormFile("file")
	// Django takes a body of unstated length for an empty one.
	if err != nil || r.ContentLength < 0 {
		refuse(w, "No file was submitted")
		return
	}
	defer file.Close()
	digest := sha256.New()
	if _, err := io.Copy(digest, file); err != nil || s.options.Refusal != "" {
		answer(w, http.StatusOK, object{
			"error": true, "error_value": "Error adding task to database",
			"errors": []object{{header.Filename: object{"error": s.options.Refusal}}},
		})
		return
	}
	task := Task{Name: header.Filename, SHA256: hex.EncodeToString(digest.Sum(nil)), Route: r.FormValue("route")}
	task.Priority, _ = strconv.Atoi(r.FormValue("priority"))
	task.Timeout, _ = strconv.Atoi(r.FormValue("timeout"))
	s.mu.Lock()
	s.tasks = append(s.tasks, task)
	id := len(s.tasks)
	if s.options.Restarted && id == 1 {
		s.tasks = append(s.tasks, task)
	}
	s.mu.Unlock()
	answer(w, http.StatusOK, object{
		"error": []any{},
		"data":  object{"task_ids": []int{id}, "message": fmt.Sprintf("Task ID %d has been submitted", id)},
	})
}

func (s *Server) status(w http.ResponseWriter, r *http.Request) {
	if status := s.statusOf(r, 1); status == "" {
		refuse(w, "Task does not exist")
	} else {
		answer(w, http.StatusOK, object{"error": false, "data": status})
	}
}

func (s *Server) view(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	if s.options.Restarted && id == 1 {
		id = 2
	}
	answer(w, http.StatusOK, object{"error": false, "data": object{"id": id}})
}

func (s *Server) report(w http.ResponseWriter, r *http.Request) {
	if s.statusOf(r, 0) != "reported" {
		refuse(w, "Task is still being analyzed")
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, cmp.Or(s.options.Report, Report))
}

// statusOf moves the request's task on by some polls and returns its status, which is "" if there is no such task.
func (s *Server) statusOf(r *http.Request, polls int) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	id, _ := strconv.Atoi(r.PathValue("id"))
	if id < 1 || id > len(s.tasks) {
		return ""
	}
	if s.options.Restarted && id == 1 {
		return "recovered"
	}
	s.polls[id] += polls
	return s.options.Statuses[max(0, min(s.polls[id], len(s.options.Statuses))-1)]
}

type object = map[string]any

func refuse(w http.ResponseWriter, reason string) {
	answer(w, http.StatusOK, object{"error": true, "error_value": reason})
}

func answer(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has left
}
