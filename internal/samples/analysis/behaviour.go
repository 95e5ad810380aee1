package analysis

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/intel/stix/pattern"
	"github.com/custody/custody/internal/samples/detonate"
)

// addBehaviour adds what a detonation showed, and returns the ids of the processes, files and traffic.
func (b *builder) addBehaviour(seen detonate.Behaviour) (ids []string) {
	// A pid that runs one program after another has a process for each. Children belong to the latest.
	byPID := map[int]string{}
	for n, p := range seen.Processes {
		process := author.Object{
			"type": "process", "spec_version": "2.1", "id": author.ID("process", b.record.ID, strconv.Itoa(n)), "pid": p.PID,
		}.
			With("command_line", p.CommandLine).With("parent_ref", byPID[p.ParentPID])
		if p.Image != "" {
			process.With("image_ref", b.add(b.file(p.Image, "")))
		}
		byPID[p.PID] = b.add(process)
		ids = append(ids, process.ID())
	}
	for _, f := range seen.Files {
		file := b.file(f.Path, f.SHA256)
		if f.Size > 0 {
			file.With("size", f.Size)
		}
		ids = append(ids, b.add(file))
		b.addRelationship(b.malware, "drops", file.ID())
	}
	for _, c := range seen.Connections {
		if host := b.addContactedHost(c.Address); host != "" {
			ids = append(ids, b.add(author.Observable("network-traffic", author.Object{
				"dst_ref": host, "dst_port": c.Port, "protocols": []string{c.Protocol},
			})))
		}
	}
	for _, domain := range seen.Domains {
		b.addContactedHost(domain)
	}
	listed := map[string]bool{}
	return slices.DeleteFunc(ids, func(id string) bool {
		repeated := listed[id]
		listed[id] = true
		return repeated
	})
}

// file adds a path's directory, and returns the file in it.
func (b *builder) file(path, sha256 string) author.Object {
	objects := author.File(path, sha256)
	for _, directory := range objects[1:] {
		b.add(directory)
	}
	return objects[0]
}

// addContactedHost adds a host with its indicator, and returns its id. What STIX cannot hold as an address or a domain gives "".
func (b *builder) addContactedHost(host string) (id string) {
	v, kind := value.Parse(host), "domain-name"
	switch {
	case v.Kind == value.IP && strings.Contains(v.Text, ":"):
		kind = "ipv6-addr"
	case v.Kind == value.IP:
		kind = "ipv4-addr"
	case v.Kind != value.Domain:
		return ""
	}
	// DNS allows an underscore. STIX allows it in a pattern, but not in a domain-name.
	if !strings.Contains(v.Text, "_") {
		id = b.add(author.Observable(kind, author.Object{"value": v.Text}))
		b.addRelationship(b.malware, "communicates-with", id)
	}
	if !isSandboxTraffic(v) {
		b.addIndicator(v.Text+", contacted by "+b.name(), "["+kind+":value = "+pattern.Quote(v.Text)+"]")
	}
	return id
}

// isSandboxTraffic reports whether any guest would contact a host, whatever it ran: its gateway, a multicast group,
// a local name, a reverse look-up, or a service record such as _ldap._tcp.
func isSandboxTraffic(host value.Value) bool {
	return host.IsReserved() || strings.HasPrefix(host.Text, "_") ||
		slices.Contains([]string{".arpa", ".local", ".localdomain"}, path.Ext(host.Text))
}
