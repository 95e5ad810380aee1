package logs

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/custody/custody/internal/platform/input"
)

const (
	maxSourcePart = 100
	// maxServices bounds the names of logs in one segment. A record that brings another has a product alone.
	maxServices = 256
)

// Source is a Sigma logsource, in lower case. It can be a map's key.
// Security 4688 is {windows, security, process_creation}, and Sysmon's 1 {windows, sysmon, process_creation}.
type Source struct {
	Product  string `json:"product,omitzero"`
	Service  string `json:"service,omitzero"`
	Category string `json:"category,omitzero"`
}

// ParseSource reads the source that a sender states.
func ParseSource(product, service, category string) (Source, error) {
	var err error
	part := func(field, text string) string {
		text, partErr := input.Bounded(field, strings.TrimSpace(text), maxSourcePart)
		err = cmp.Or(err, partErr)
		return strings.ToLower(text)
	}
	s := Source{part("product", product), part("service", service), part("category", category)}
	return s, err
}

// Fits reports whether a rule with that logsource sees records of s: each part that the rule names must agree.
// The category registry_event takes in registry_add, registry_set and the like. The zero Source fits no rule.
func (s Source) Fits(rule Source) bool {
	return s != Source{} &&
		(rule.Product == "" || rule.Product == s.Product) &&
		(rule.Service == "" || rule.Service == s.Service) &&
		(rule.Category == "" || rule.Category == s.Category ||
			rule.Category == "registry_event" && strings.HasPrefix(s.Category, "registry_"))
}

// Source returns the stated source, or else the one that the record shows. It is zero if there is neither.
// A record that agrees with what is stated adds the parts that were left out.
func (r *Record) Source() Source {
	if r.recognise(); r.shown.Fits(r.stated) {
		return r.shown
	}
	return r.stated
}

// marks are the members of a record that show what wrote it.
type marks struct {
	ts, path, connection               bool
	timestamp, flow                    bool
	eventSource, eventName, cloudTrail bool
	pathName, eventType                []byte
}

func (r *Record) recognise() {
	if r.recognised {
		return
	}
	r.recognised, r.shown = true, Source{}
	if r.findEvent(); r.event.shape != notWindows {
		r.shown = r.eventSource()
		return
	}
	switch m := r.marks(); {
	case m.ts && m.path:
		r.shown = Source{Product: "zeek", Service: r.service(m.pathName)}
	case m.ts && m.connection:
		r.shown = Source{Product: "zeek", Service: r.zeekLog()}
	case m.timestamp && m.flow && m.eventType != nil:
		r.shown = Source{Product: "suricata", Service: r.service(m.eventType)}
	case m.eventSource && m.eventName && m.cloudTrail:
		r.shown = Source{Product: "aws", Service: "cloudtrail"}
	}
}

func (r *Record) marks() (m marks) {
	for i, n := range r.within(root) {
		switch string(n.Name) {
		case "ts":
			m.ts = true
		case "_path":
			m.path, m.pathName = n.Kind == String, n.Text
		case "id.orig_h", "id_orig_h", "uids", "conn_uids", "fuid", "certificate.serial", "port_num", "software_type":
			m.connection = true
		case "id":
			m.connection = m.connection || r.member(i, "orig_h") != 0
		case "timestamp":
			m.timestamp = true
		case "flow_id", "pcap_cnt", "in_iface":
			m.flow = true
		case "event_type":
			m.eventType = n.Text
		case "eventSource":
			m.eventSource = true
		case "eventName":
			m.eventName = true
		case "awsRegion", "eventVersion":
			m.cloudTrail = true
		}
	}
	return m
}

func (r *Record) service(name []byte) string {
	service, known := r.services[string(name)]
	if known || len(name) > maxSourcePart || len(r.services) == maxServices {
		return service
	}
	if r.services == nil {
		r.services = map[string]string{}
	}
	service = strings.ToLower(strings.TrimSpace(string(name)))
	r.services[string(name)] = service
	return service
}

// zeekLog names the log of a record without _path, by the first field that one log alone has.
func (r *Record) zeekLog() string {
	var deep bool
	for _, n := range r.within(root) {
		switch string(n.Name) {
		case "conn_state":
			return "conn"
		case "trans_id", "qtype_name", "rcode_name":
			return "dns"
		case "trans_depth":
			deep = true
		case "helo", "mailfrom", "rcptto":
			return "smtp"
		case "uri", "request_body_len", "status_code":
			if deep {
				return "http"
			}
			return "sip"
		case "resumed", "established", "ssl_history":
			return "ssl"
		case "certificate.serial":
			return "x509"
		case "seen_bytes":
			return "files"
		case "msg_types":
			return "dhcp"
		case "data_channel.passive", "reply_code":
			return "ftp"
		case "auth_attempts":
			return "ssh"
		case "cookie", "security_protocol", "keyboard_layout", "cert_count":
			return "rdp"
		case "request_type":
			return "kerberos"
		case "named_pipe", "endpoint":
			return "dce_rpc"
		case "share_type":
			return "smb_mapping"
		case "times.modified", "prev_name":
			return "smb_files"
		case "action":
			if bytes.HasPrefix(n.Text, []byte("SMB::")) {
				return "smb_files"
			}
		case "server_nb_computer_name", "domainname":
			return "ntlm"
		case "client_initial_dcid":
			return "quic"
		case "base_object":
			return "ldap_search"
		case "object":
			return "ldap"
		case "note":
			return "notice"
		case "issuer_subject":
			return "known_certs"
		case "software_type":
			return "software"
		}
	}
	return ""
}
