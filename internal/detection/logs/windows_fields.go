package logs

import (
	"bytes"
	"strconv"

	"github.com/custody/custody/internal/platform/jsonscan"
)

func (r *Record) flattenEvent() {
	e := &r.event
	if e.eventData != 0 {
		r.flattenData(e.eventData)
	}
	if e.userData != 0 {
		r.flattenUserData(e.userData)
	}
	switch e.shape {
	case nested:
		for _, name := range [...]string{"Level", "Task", "Opcode", "Keywords"} {
			r.supply(name, r.find(e.header, name))
		}
	case beat:
		r.supply("Message", r.Get("message"))
		r.supplyFromECS()
	default:
		for i, n := range r.within(root) {
			if i != e.eventData && i != e.userData {
				r.flattenElement(r.withoutSpaces(n.Name), i)
			}
		}
		if e.computer == nil {
			e.computer = r.Get("Hostname")
		}
	}
	r.putHeader("EventID", e.id)
	r.putHeader("Channel", e.channel)
	r.putHeader("Computer", e.computer)
	r.putHeader("Provider_Name", e.provider)
	if r.shown.Service == "security" && r.shown.Category == "process_creation" {
		r.supplyFrom4688()
	}
}

// putHeader does not repeat what a flat event has under the same name.
func (r *Record) putHeader(name string, text []byte) {
	if r.event.shape != flat || !bytes.Equal(r.field(name), text) {
		r.putNamed(name, text)
	}
}

// supply adds a field that the event's own data lacks.
func (r *Record) supply(name string, text []byte) {
	if len(text) > 0 && r.field(name) == nil {
		r.putNamed(name, text)
	}
}

// flattenUserData drops the one element that the XML has around the data.
func (r *Record) flattenUserData(at node) {
	for i, n := range r.within(at) {
		switch {
		case isAttributes(n.Name):
		case n.Kind == Object:
			r.flattenData(i)
		default:
			r.flattenElement(r.withoutSpaces(n.Name), i)
		}
	}
}

func (r *Record) flattenData(at node) {
	if r.flat.Nodes[at].Kind != Object {
		r.flatten(r.keep("Data"), at)
		return
	}
	for i, n := range r.within(at) {
		if string(n.Name) == "#attributes" {
			continue
		}
		r.flattenElement(r.withoutSpaces(n.Name), i)
		// Winlogbeat numbers the values that have no name, which rules know as Data.
		if r.event.shape == beat && bytes.HasPrefix(n.Name, []byte("param")) {
			r.putNamed("Data", scalar(n))
		}
	}
}

func isAttributes(name []byte) bool {
	return string(name) == "#attributes" || bytes.HasSuffix(name, []byte("_attributes"))
}

// flattenElement gives both of evtx_dump's spellings the same fields: Name for the text, and Name_Attribute.
func (r *Record) flattenElement(name []byte, at node) {
	switch n := &r.flat.Nodes[at]; {
	case n.Kind == String:
		r.flattenText(name, n.Text)
	case n.Kind == jsonscan.List && n.End > at+1:
		for i := range r.within(at) {
			r.flattenElement(name, i)
		}
	case n.Kind != Object:
		r.flatten(name, at)
	case isAttributes(n.Name):
		name = bytes.TrimSuffix(name, []byte("_attributes"))
		for i, attribute := range r.within(at) {
			r.flatten(r.join(name, '_', attribute.Name), i)
		}
	case string(name) == "Data" && r.find(at, "#attributes.Name") != nil:
		r.flattenText(r.withoutSpaces(r.find(at, "#attributes.Name")), r.textOf(at))
	default:
		for i, member := range r.within(at) {
			if string(member.Name) == "#text" || string(member.Name) == "#attributes" {
				r.flattenElement(name, i)
			} else {
				r.flattenElement(r.join(name, '.', member.Name), i)
			}
		}
	}
}

// flattenText puts 0x1410 beside 0x00001410. Rules spell a number as Windows does, and some exporters pad it.
func (r *Record) flattenText(name, text []byte) {
	r.put(name, text, String)
	if len(text) != len("0x")+8 && len(text) != len("0x")+16 || string(text[:3]) != "0x0" {
		return
	}
	if n, err := strconv.ParseUint(string(text[2:]), 16, 64); err == nil {
		start := len(r.made)
		r.made = strconv.AppendUint(append(r.made, "0x"...), n, 16)
		r.put(name, r.made[start:], String)
	}
}

func (r *Record) withoutSpaces(name []byte) []byte {
	if bytes.IndexByte(name, ' ') < 0 {
		return bounded(name)
	}
	start := len(r.made)
	for _, c := range name {
		if c != ' ' {
			r.made = append(r.made, c)
		}
	}
	return bounded(r.made[start:])
}

// supplyFromECS puts back what the modules of Winlogbeat 7 move out of event_data.
func (r *Record) supplyFromECS() {
	if r.shown.Service != "sysmon" {
		return
	}
	for _, moved := range [...]struct{ from, to string }{
		{"process.executable", "Image"}, {"process.command_line", "CommandLine"}, {"process.working_directory", "CurrentDirectory"},
		{"process.parent.executable", "ParentImage"}, {"process.parent.command_line", "ParentCommandLine"},
		{"process.pe.original_file_name", "OriginalFileName"}, {"file.path", "TargetFilename"}, {"dns.question.name", "QueryName"},
		{"source.ip", "SourceIp"}, {"source.port", "SourcePort"}, {"destination.ip", "DestinationIp"},
		{"destination.port", "DestinationPort"}, {"destination.domain", "DestinationHostname"},
	} {
		r.supply(moved.to, r.Get(moved.from))
	}
}

// supplyFrom4688 adds Sysmon's names, which rules on new processes use.
func (r *Record) supplyFrom4688() {
	r.supply("Image", r.field("NewProcessName"))
	r.supply("ParentImage", r.field("ParentProcessName"))
	r.supply("IntegrityLevel", r.keep(integrityLevels[string(r.field("MandatoryLabel"))]))
	if id, err := strconv.ParseUint(string(r.field("ProcessId")), 0, 32); err == nil {
		start := len(r.made)
		r.made = strconv.AppendUint(r.made, id, 10)
		r.supply("ParentProcessId", r.made[start:])
	}
	// The target is named only if the process runs as another account than its creator.
	domain, user, logon := r.field("TargetDomainName"), r.field("TargetUserName"), r.field("TargetLogonId")
	if len(user) == 0 || string(user) == "-" {
		domain, user, logon = r.field("SubjectDomainName"), r.field("SubjectUserName"), r.field("SubjectLogonId")
	}
	r.supply("User", r.join(domain, '\\', user))
	if len(logon) > 0 {
		r.flattenText(r.keep("LogonId"), logon)
	}
}

var integrityLevels = map[string]string{
	"S-1-16-0": "Untrusted", "S-1-16-4096": "Low", "S-1-16-8192": "Medium", "S-1-16-8448": "MediumPlus",
	"S-1-16-12288": "High", "S-1-16-16384": "System", "S-1-16-20480": "Protected",
}
