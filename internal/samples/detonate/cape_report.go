package detonate

import (
	"cmp"
	"errors"
	"io"
	"net"
	"regexp"
	"strings"

	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/platform/truncate"
)

// maliciousScore is the malscore, out of 10, from which a sample counts as malicious.
const maliciousScore = 7

var (
	sha256Digest = regexp.MustCompile(`^[0-9a-f]{64}$`)
	// evasiveName matches the signatures that show a sample looking for a sandbox, a virtual machine or a debugger.
	evasiveName = regexp.MustCompile(`^anti(vm|sandbox|dbg|debug|emu|analysis)_`)
)

// report reads CAPE's JSON report. Every part is optional, and one of an unexpected shape is passed over.
type report struct {
	*jsonReader
	found *findings
}

func readReport(body io.Reader) (Behaviour, error) {
	r := report{newJSONReader(body), newFindings("cape")}
	r.found.NetworkIsolation = true
	var refused bool
	var reason string
	r.object(fields{
		"error":       func() { refused = r.boolean() },
		"error_value": func() { reason = r.text() },
		"info":        r.info,
		"malscore":    func() { r.found.Malicious = r.number() >= maliciousScore },
		"behavior":    r.behaviour,
		"network":     r.network,
		"dropped":     r.each(r.dropped),
		"signatures":  r.each(r.signature),
		"ttps":        r.each(func() { r.object(fields{"ttp": r.technique, "ttps": r.each(r.technique)}) }),
	})
	switch {
	case r.err != nil:
		return Behaviour{}, r.failure()
	case refused:
		return Behaviour{}, refusalError(reason)
	case len(r.found.Processes) > 0:
	case r.found.nothingDone() && len(r.found.Signatures) == 0 && !r.found.Malicious:
		return Behaviour{}, errors.New("CAPE's report shows no sign that the sample started")
	default:
		r.found.warn("CAPE's report lists no process, so the sample may not have started")
	}
	return r.found.Behaviour, nil
}

func (r report) info() {
	r.object(fields{
		"route": func() {
			switch route := strings.ToLower(r.text()); route {
			case "", "drop":
			case "none", "false":
				r.found.warn("CAPE set no network route, so its host's own rules decided whether the guest was isolated")
			default:
				r.found.NetworkIsolation = false
				r.found.warn(`CAPE used the network route %q, though "drop" was asked for`, truncate.BytesWithEllipsis(route, 64))
			}
		},
		"timeout": func() {
			if r.boolean() {
				r.found.Stopped = "it reached CAPE's time limit"
			}
		},
	})
}

func (r report) behaviour() {
	written := r.each(func() { r.found.file(File{Path: r.text()}) })
	r.object(fields{
		"processes": r.each(r.process),
		"summary":   func() { r.object(fields{"write_files": written}) },
	})
}

func (r report) process() {
	var p Process
	var name string
	r.object(fields{
		"process_id":   func() { p.PID = r.positiveInt() },
		"parent_id":    func() { p.ParentPID = r.positiveInt() },
		"process_name": func() { name = r.text() },
		"module_path":  func() { p.Image = r.text() },
		"environ":      func() { r.object(fields{"CommandLine": func() { p.CommandLine = r.text() }}) },
	})
	p.Image = cmp.Or(p.Image, name)
	if p != (Process{}) {
		r.found.process(p)
	}
}

func (r report) network() {
	named := func(field string) func() {
		return r.each(func() { r.object(fields{field: r.host}) })
	}
	r.object(fields{
		"tcp":        r.each(func() { r.flow("tcp") }),
		"udp":        r.each(func() { r.flow("udp") }),
		"dead_hosts": r.each(r.deadHost),
		"dns":        named("request"),
		"domains":    named("domain"),
		"http":       named("host"),
		"hosts":      named("hostname"),
	})
}

func (r report) flow(protocol string) {
	var address string
	var port int
	r.object(fields{"dst": func() { address = r.text() }, "dport": func() { port = r.positiveInt() }})
	r.found.connection(protocol, address, port)
}

// deadHost reads [address, port], an attempt that got no answer. Without a route that is most of them.
func (r report) deadHost() {
	var address string
	var port int
	r.each(func() {
		if address == "" {
			address = r.text()
		} else {
			port = r.positiveInt()
		}
	})()
	r.found.connection("tcp", address, port)
}

func (r report) host() {
	name := r.text()
	if host, _, err := net.SplitHostPort(name); err == nil {
		name = host
	}
	r.found.domain(name)
}

func (r report) dropped() {
	var file File
	var name string
	r.object(fields{
		"guest_paths": r.each(func() { file.Path = cmp.Or(file.Path, r.text()) }),
		"name":        r.each(func() { name = cmp.Or(name, r.text()) }),
		"sha256":      func() { file.SHA256 = strings.ToLower(r.text()) },
		"size":        func() { file.Size = int64(r.positiveInt()) },
	})
	if !sha256Digest.MatchString(file.SHA256) {
		file.SHA256, file.Size = "", 0
	}
	file.Path = cmp.Or(file.Path, name, file.SHA256)
	r.found.file(file)
}

func (r report) signature() {
	var name string
	r.object(fields{"name": func() { name = r.text() }})
	r.found.signature(name)
	if evasiveName.MatchString(name) {
		r.found.EvasionObserved = true
	}
}

// technique keeps ATT&CK ids, and drops the MBC ids that CAPE lists among them.
func (r report) technique() {
	if id, ok := attack.ParseID(r.text()); ok {
		r.found.technique(id)
	}
}
