package detonate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/samples/detonate/capetest"
)

// hurriedCAPE returns a stand-in, and a client that does not keep to a real server's pace.
func hurriedCAPE(t *testing.T, o capetest.Options) (*capetest.Server, *cape) {
	t.Helper()
	server := capetest.Start(o)
	t.Cleanup(server.Close)
	sandbox, err := NewCAPE(server.URL+"/", capetest.Token+"\n")
	if err != nil {
		t.Fatal(err)
	}
	c := sandbox.(*cape)
	c.schedule.first, c.schedule.steady = []time.Duration{time.Millisecond}, time.Millisecond
	return server, c
}

func TestCAPEReportsBehaviour(t *testing.T) {
	server, c := hurriedCAPE(t, capetest.Options{
		Statuses: []string{"pending", "running", "completed", "completed", "reported"},
		Faults:   map[int]int{1: 429, 4: 502},
	})
	s := sampleOf(t, "invoice.exe", "MZ harmless")
	s.Timeout = 90 * time.Second
	got, err := c.Run(t.Context(), s)
	want := Behaviour{
		Sandbox: "cape",
		Processes: []Process{
			{2040, 612, `C:\Users\ann\invoice.exe`, `"C:\Users\ann\invoice.exe"`},
			{2188, 2040, `C:\Windows\System32\cmd.exe`, "cmd.exe /c ver"},
		},
		Files: []File{
			{`C:\Users\ann\update.dll`, strings.Repeat("0123456789abcdef", 4), 4096}, {Path: `C:\Users\ann\notes.txt`},
		},
		Connections: []Connection{{"tcp", "203.0.113.7", 443}, {"udp", "198.51.100.53", 53}},
		Domains:     []string{"updates.example"},
		Techniques:  []string{"T1497", "T1059.003"},
		Signatures:  []string{"antivm_generic_bios", "uses_windows_utilities"},
		Malicious:   true, NetworkIsolation: true, EvasionObserved: true, Warnings: []string{},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
	}
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte("MZ harmless")))
	task := capetest.Task{Name: "invoice.exe", SHA256: digest, Route: "drop", Priority: 3, Timeout: 90}
	if !slices.Equal(server.Tasks(), []capetest.Task{task}) {
		t.Errorf("tasks = %+v", server.Tasks())
	}
}

func TestCAPEFollowsARecoveredTask(t *testing.T) {
	_, c := hurriedCAPE(t, capetest.Options{Restarted: true})
	if got, err := c.Run(t.Context(), sampleOf(t, "a.exe", "MZ")); err != nil || len(got.Processes) != 2 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCAPEFailuresAreSentences(t *testing.T) {
	for want, o := range map[string]capetest.Options{
		"CAPE refused: Error adding task to database: no such key: [token] given": {Refusal: "no such key:\n" + capetest.Token + " given"},
		"CAPE refused the API token":           {Faults: map[int]int{2: 403}},
		"CAPE answered with status 500":        {Faults: map[int]int{1: 500}},
		"CAPE answered with status 503":        {Faults: map[int]int{2: 503, 3: 503, 4: 503, 5: 503, 6: 503}},
		"CAPE task 1 ended as failed_analysis": {Statuses: []string{"running", "failed_analysis"}},
		"CAPE task 1 ended as recovered, and the task that replaced it was not found: CAPE names none": {
			Statuses: []string{"recovered"},
		},
		"CAPE task 1 ended as banned":                         {Statuses: []string{"banned"}},
		"CAPE refused: Reports directory does not exist":      {Report: `{"error": true, "error_value": "Reports directory does not exist"}`},
		"CAPE's answer was not the JSON of its API":           {Report: capetest.Report[:400]},
		"CAPE's report shows no sign that the sample started": {Report: `{"malscore": 0, "behavior": {"processes": []}}`},
	} {
		_, c := hurriedCAPE(t, o)
		if _, err := c.Run(t.Context(), sampleOf(t, "a.exe", "MZ")); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCAPEGivesUp(t *testing.T) {
	server, c := hurriedCAPE(t, capetest.Options{Statuses: []string{"pending"}})
	s := sampleOf(t, "a.exe", "MZ")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := c.Run(ctx, s); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("cancelled: %v", err)
	}
	s.Timeout, c.schedule.queueAllowance = 100*time.Millisecond, 0
	if _, err := c.Run(t.Context(), s); err == nil || err.Error() != "CAPE gave no report within 100ms" {
		t.Errorf("never reported: %v", err)
	}
	server.Close()
	s.Timeout = 0
	if _, err := c.Run(t.Context(), s); err == nil || err.Error() != "CAPE could not be reached" {
		t.Errorf("down: %v", err)
	}
}

func TestCAPEAcceptsWindowsProgramsAndDocuments(t *testing.T) {
	for s, want := range map[Sample]bool{
		{MIME: "application/vnd.microsoft.portable-executable"}:                           true,
		{MIME: "application/vnd.openxmlformats-officedocument.wordprocessingml.document"}: true,
		{MIME: "text/plain; charset=utf-8", Name: "run.PS1"}:                              true,
		{MIME: "text/plain", Name: "notes.txt"}:                                           false,
		{MIME: "application/x-executable", Name: "a.exe"}:                                 false,
	} {
		if new(cape).Accepts(s) != want {
			t.Errorf("Accepts(%+v) is not %t", s, want)
		}
	}
}

func TestCAPEChecksItsSettings(t *testing.T) {
	for _, c := range [][2]string{{"", ""}, {"127.0.0.1:8000", ""}, {"ftp://127.0.0.1", ""}, {"http://127.0.0.1", "sec\nret"}} {
		if _, err := NewCAPE(c[0], c[1]); err == nil {
			t.Errorf("NewCAPE(%q) succeeded", c)
		}
	}
}

const oddReport = `{"info": {"route": "internet", "timeout": true}, "malscore": null, "dropped": {"name": "a\u0000", "sha256": "x"},
	"behavior": {"processes": [{"process_id": "7", "process_name": "a.exe", "environ": []}, 3], "summary": null},
	"network": {"tcp": [{"dst": "nowhere", "dport": 1}], "dead_hosts": [["192.0.2.1", 80]], "http": [{"host": "192.0.2.1"}]},
	"ttps": [{"ttp": "t1106"}]}`

func TestReportPassesOverOddParts(t *testing.T) {
	got, err := readReport(strings.NewReader(oddReport))
	if err != nil || got.NetworkIsolation || got.Malicious || got.Stopped == "" || len(got.Domains) > 0 ||
		!slices.Equal(got.Processes, []Process{{PID: 7, Image: "a.exe"}}) || !slices.Equal(got.Techniques, []string{"T1106"}) ||
		!slices.Equal(summary(got), []string{"a\uFFFD", "{tcp 192.0.2.1 80}"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestReportIsReadInBoundedMemory(t *testing.T) {
	around := func(before, repeated, after string) io.Reader {
		parts, chunk := []io.Reader{strings.NewReader(before)}, strings.Repeat(repeated, 1<<20/len(repeated))
		for range 64 {
			parts = append(parts, strings.NewReader(chunk))
		}
		return io.MultiReader(append(parts, strings.NewReader(after))...)
	}
	large := around(`{"behavior": {"processes": [{"calls": [`, `{"api": "NtClose", "arguments": [{"name": "Handle"}]},`,
		`{}], "process_id": 9}]}}`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got, err := readReport(large)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || len(got.Processes) != 1 || allocated > 1<<20 {
		t.Errorf("got %+v, %v, with %d bytes allocated", got, err, allocated)
	}
	if _, err := readReport(around(`{"strings": "`, "a", `"}`)); !errors.Is(err, errLongToken) {
		t.Errorf("one long string: %v", err)
	}
}

func FuzzReport(f *testing.F) {
	f.Add(capetest.Report)
	f.Add(oddReport)
	f.Add(`{"dropped": [[}`)
	f.Fuzz(func(t *testing.T, report string) {
		got, _ := readReport(strings.NewReader(report))
		checkStorable(t, got)
	})
}
