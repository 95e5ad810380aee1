// Package detonate runs a sample in a sandbox and reports what it did.
//
// A sample never runs outside a sandbox. Behaviour is what was seen and nothing else: a sample that could not be
// started is an error, never a clean run, and whatever was left out of a report is named in its warnings.
package detonate

import (
	"context"
	"strings"
	"time"
)

// DefaultTimeout is how long a sample runs when it has no Timeout.
const DefaultTimeout = 60 * time.Second

// Sandbox is somewhere to run samples. It is safe for concurrent use.
type Sandbox interface {
	// Name is "gvisor" or "cape".
	Name() string
	// Accepts says whether the sample is of a kind that this sandbox runs. It may read the start of the file.
	Accepts(Sample) bool
	// Run detonates the sample. Its error is the context's, or a short sentence that is fit to show to an analyst.
	Run(context.Context, Sample) (Behaviour, error)
}

// Sample is a file to run.
type Sample struct {
	Path     string // where its bytes are
	Name     string // what the submitter called it
	MIME     string // its type, by content
	SHA256   string
	Priority int           // from 0, the most urgent, to 9
	Timeout  time.Duration // how long it may run
}

func (s Sample) timeout() time.Duration {
	if s.Timeout <= 0 {
		return DefaultTimeout
	}
	return s.Timeout
}

// fileName is the sample's name inside a sandbox: the end of the submitter's, which holds the extension, in characters
// that mean nothing to a shell, a header or a trace.
func (s Sample) fileName() string {
	name := strings.Map(func(r rune) rune {
		if r == '.' || r == '-' || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z' {
			return r
		}
		return '_'
	}, strings.TrimSpace(s.Name[strings.LastIndexAny(s.Name, `/\`)+1:]))
	if name = name[max(0, len(name)-100):]; strings.Trim(name, ".") == "" {
		return "sample"
	}
	return name
}

// Behaviour is what a sample was seen to do. Every list is bounded and in the order of first sight, and all text is
// valid UTF-8 without NUL. Its JSON is stored for ever: fields may be added, but never changed.
type Behaviour struct {
	Sandbox     string       `json:"sandbox"`
	Processes   []Process    `json:"processes"`
	Files       []File       `json:"files"`
	Connections []Connection `json:"connections"`
	Domains     []string     `json:"domains"`
	Techniques  []string     `json:"techniques"` // ATT&CK ids
	Signatures  []string     `json:"signatures"`

	Malicious        bool `json:"malicious"` // only from CAPE's malscore
	NetworkIsolation bool `json:"network_isolation"`
	EvasionObserved  bool `json:"evasion_observed"`

	Stopped  string   `json:"stopped"` // the limit that ended the run, in words, or ""
	Warnings []string `json:"warnings"`
}

// Process is a process of the sample, with the last program that it ran.
type Process struct {
	PID         int    `json:"pid"`
	ParentPID   int    `json:"parent_pid"` // need not be among the processes
	Image       string `json:"image"`
	CommandLine string `json:"command_line"`
}

// File is a file that the sample wrote.
type File struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"` // "" unless the sandbox kept the file
	Size   int64  `json:"size"`   // known only where SHA256 is
}

// Connection is an attempt to reach an address, whether or not it succeeded.
type Connection struct {
	Protocol string `json:"protocol"` // tcp or udp
	Address  string `json:"address"`  // IPv4 or IPv6
	Port     int    `json:"port"`
}

// GVisorOptions are the settings of the gVisor sandbox. The zero value of each is its default.
type GVisorOptions struct {
	// Memory is how many bytes a sample may use, its files included. The default is 512 MiB.
	Memory int64
	// Hidden names folders that no sample may see even if they lie under /usr or /lib, such as the data folder.
	Hidden []string
}
