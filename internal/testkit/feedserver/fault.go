package feedserver

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"
)

// Fault answers a request badly. It is given the good answer.
type Fault func(w http.ResponseWriter, r *http.Request, good *httptest.ResponseRecorder)

func pass(w http.ResponseWriter, good *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), good.Header())
	w.WriteHeader(good.Code)
	_, _ = w.Write(good.Body.Bytes()) // the client may have left
}

// Silent never answers.
func Silent(_ http.ResponseWriter, r *http.Request, _ *httptest.ResponseRecorder) {
	<-r.Context().Done()
}

// Trickling sends ten blank lines a second, for ever.
func Trickling(w http.ResponseWriter, _ *http.Request, _ *httptest.ResponseRecorder) {
	repeat(w, []byte("\n"), 100*time.Millisecond)
}

// Endless sends blank lines as fast as they are read, for ever.
func Endless(w http.ResponseWriter, _ *http.Request, _ *httptest.ResponseRecorder) {
	repeat(w, bytes.Repeat([]byte("       \n"), 4096), 0)
}

func repeat(w http.ResponseWriter, text []byte, pause time.Duration) {
	for ; ; time.Sleep(pause) {
		if _, err := w.Write(text); err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
	}
}

// CutShort announces the whole answer, and hangs up after three quarters of it.
func CutShort(w http.ResponseWriter, _ *http.Request, good *httptest.ResponseRecorder) {
	good.Header().Set("Content-Length", strconv.Itoa(good.Body.Len()))
	good.Body.Truncate(good.Body.Len() * 3 / 4)
	pass(w, good)
}

// Circling redirects each request to itself.
func Circling(w http.ResponseWriter, r *http.Request, _ *httptest.ResponseRecorder) {
	http.Redirect(w, r, r.URL.RequestURI(), http.StatusFound)
}

// ErrorPage answers 200 with a web page, which names a host as such pages do.
func ErrorPage(w http.ResponseWriter, _ *http.Request, _ *httptest.ResponseRecorder) {
	fmt.Fprint(w, "<!DOCTYPE html>\n<html><title>Down for maintenance</title><body>See\nstatus.example.com\n</body></html>\n")
}

// Redirecting sends each request on to the same path at another server.
func Redirecting(to *Server) Fault {
	return func(w http.ResponseWriter, r *http.Request, _ *httptest.ResponseRecorder) {
		http.Redirect(w, r, to.URL+r.URL.RequestURI(), http.StatusFound)
	}
}

// Pausing answers 429, and asks to be left alone for so long.
func Pausing(pause time.Duration) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ *httptest.ResponseRecorder) {
		w.Header().Set("Retry-After", strconv.Itoa(int(pause.Seconds())))
		w.WriteHeader(http.StatusTooManyRequests)
	}
}

// Answering gives every request this status and body.
func Answering(status int, body string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ *httptest.ResponseRecorder) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// Held answers well, once the channel is closed.
func Held(until <-chan struct{}) Fault {
	return func(w http.ResponseWriter, r *http.Request, good *httptest.ResponseRecorder) {
		select {
		case <-until:
			pass(w, good)
		case <-r.Context().Done():
		}
	}
}
