package sigma

import (
	"cmp"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
)

// properties is a STIX object, or an observable inside one.
type properties interface{ Get(name string) stix.Value }

func text(o properties, name string) string {
	s, _ := o.Get(name).Text()
	return s
}

// mapper gives observables the fields that Sysmon would.
type mapper struct {
	events *Events
	// find returns what a reference names, which has no properties if it is not there.
	find func(ref string) properties
	// owners has the process that names an object as its child or as its connection.
	owners map[string]properties
}

func (m *mapper) follow(o properties, property string) properties {
	if ref := text(o, property); ref != "" {
		return m.find(ref)
	}
	return stix.Value{}
}

// recordOwner notes the references that are followed backwards. It comes before any add.
func (m *mapper) recordOwner(o properties) {
	if text(o, "type") != "process" {
		return
	}
	if m.owners == nil {
		m.owners = map[string]properties{}
	}
	for _, property := range []string{"child_refs", "opened_connection_refs"} {
		for item := range o.Get(property).Items() {
			if ref, ok := item.Text(); ok {
				m.owners[ref] = o
			}
		}
	}
}

// add makes the events of the observable that others know as ref. They carry the id.
func (m *mapper) add(id, ref string, o properties) {
	switch kind := text(o, "type"); kind {
	case logEvent:
		if fields := o.Get("fields"); fields.IsObject() {
			m.events.addLogEvent(id, fields, o.Get("logsource"))
		}
	case "process":
		m.events.begin(id, source{kind: kind, platform: platformOfPath(m.image(o))})
		m.putProcess("", o)
		m.events.putNonEmpty("Hashes", hashes(m.binary(o)))
		if owner, ok := m.owners[ref]; ok && text(o, "parent_ref") == "" {
			m.putProcess("Parent", owner)
		} else {
			m.putProcess("Parent", m.follow(o, "parent_ref"))
		}
	case "file":
		if path := m.path(o); path != "" {
			m.events.begin(id, source{kind: kind, platform: platformOfPath(path)})
			m.events.put("TargetFilename", path)
			m.events.putNonEmpty("Hashes", hashes(o))
		}
	case "network-traffic":
		owner, ok := m.owners[ref]
		if !ok {
			owner = stix.Value{}
		}
		m.events.begin(id, source{kind: kind, platform: platformOfPath(m.image(owner))})
		m.putProcess("", owner)
		m.putConnection(o)
	case "windows-registry-key":
		m.addRegistryKey(id, o)
	}
}

func (m *mapper) putProcess(prefix string, process properties) {
	user := m.follow(process, "creator_user_ref")
	m.events.putNonEmpty(prefix+"Image", m.image(process))
	m.events.putJSON(prefix+"CommandLine", process.Get("command_line"))
	m.events.putJSON(prefix+"ProcessId", process.Get("pid"))
	m.events.putNonEmpty(prefix+"User", cmp.Or(text(user, "account_login"), text(user, "user_id"), text(user, "display_name")))
	if prefix == "" {
		m.events.putJSON("CurrentDirectory", process.Get("cwd"))
	}
}

func (m *mapper) binary(process properties) properties {
	if process.Get("image_ref").Exists() {
		return m.follow(process, "image_ref")
	}
	return m.follow(process, "binary_ref")
}

func (m *mapper) image(process properties) string {
	return cmp.Or(m.path(m.binary(process)), text(process, "x_image"),
		firstWord(text(process, "command_line")), text(process, "name"))
}

func firstWord(commandLine string) string {
	word, ends := strings.TrimSpace(commandLine), " \t\r\n"
	if strings.HasPrefix(word, `"`) || strings.HasPrefix(word, "'") {
		word, ends = word[1:], word[:1]
	}
	if end := strings.IndexAny(word, ends); end >= 0 {
		return word[:end]
	}
	return word
}

// path joins a file's name to its directory, unless the name is a whole path already.
func (m *mapper) path(file properties) string {
	name, directory := text(file, "name"), text(m.follow(file, "parent_directory_ref"), "path")
	switch {
	case name == "" || directory == "" || name[0] == '/' || platformOfPath(name) == windows:
		return name
	case strings.HasSuffix(directory, "/") || strings.HasSuffix(directory, `\`):
		return directory + name
	case directory[0] != '/' && strings.Contains(directory, `\`),
		!strings.Contains(directory, "/") && strings.ContainsAny(directory, ":%"):
		return directory + `\` + name
	}
	return directory + "/" + name
}

// hashes has the form MD5=…,SHA256=….
func hashes(file properties) string {
	var all []string
	for algorithm, value := range file.Get("hashes").Members() {
		if digest, ok := value.Text(); ok {
			all = append(all, strings.ToUpper(strings.ReplaceAll(algorithm, "-", "")+"="+digest))
		}
	}
	return strings.Join(all, ",")
}

func (m *mapper) putConnection(traffic properties) {
	// Nearly every rule asks for this. STIX's source is the end that began the traffic, and is taken as the host watched.
	m.events.put("Initiated", "true")
	m.events.putJSON("Protocol", traffic.Get("protocols"))
	m.events.putJSON("SourcePort", traffic.Get("src_port"))
	m.events.putJSON("DestinationPort", traffic.Get("dst_port"))
	m.putEnd("Source", m.follow(traffic, "src_ref"))
	m.putEnd("Destination", m.follow(traffic, "dst_ref"))
}

func (m *mapper) putEnd(prefix string, end properties) {
	m.putAddress(prefix, end)
	if text(end, "type") != "domain-name" {
		return
	}
	m.events.putNonEmpty(prefix+"Hostname", text(end, "value"))
	for item := range end.Get("resolves_to_refs").Items() {
		if ref, ok := item.Text(); ok {
			m.putAddress(prefix, m.find(ref))
		}
	}
}

func (m *mapper) putAddress(prefix string, address properties) {
	if kind := text(address, "type"); kind != "ipv4-addr" && kind != "ipv6-addr" {
		return
	}
	value := text(address, "value")
	if network, err := netip.ParsePrefix(value); err == nil && network.IsSingleIP() {
		value = network.Addr().String()
	}
	m.events.putNonEmpty(prefix+"Ip", value)
}

// addRegistryKey makes an event of each value, so that one value's name never meets another's data.
func (m *mapper) addRegistryKey(id string, o properties) {
	keys := keySpellings(text(o, "key"))
	begin := func(name string) {
		m.events.begin(id, source{kind: "windows-registry-key", platform: windows})
		for _, key := range keys {
			if name != "" {
				m.events.put("TargetObject", strings.TrimSuffix(key, `\`)+`\`+name)
			}
			m.events.putNonEmpty("TargetObject", key)
		}
	}
	bare := true
	for value := range o.Get("values").Items() {
		bare = false
		begin(cmp.Or(text(value, "name"), "(Default)"))
		m.events.putJSON("Details", value.Get("data"))
		if text(value, "data_type") == "REG_DWORD" {
			if n, err := strconv.ParseUint(decimal(text(value, "data")), 10, 32); err == nil {
				m.events.put("Details", fmt.Sprintf("DWORD (0x%08x)", n))
			}
		}
	}
	if bare {
		begin("")
	}
}

// keySpellings gives a key with its hive in full, as STIX has it, and in short, as Sysmon does.
func keySpellings(key string) []string {
	hive, _, _ := strings.Cut(key, `\`)
	for _, names := range [][2]string{
		{"HKEY_LOCAL_MACHINE", "HKLM"}, {"HKEY_CURRENT_USER", "HKCU"}, {"HKEY_USERS", "HKU"},
		{"HKEY_CLASSES_ROOT", "HKCR"}, {"HKEY_CURRENT_CONFIG", "HKCC"},
	} {
		if strings.EqualFold(hive, names[0]) || strings.EqualFold(hive, names[1]) {
			return []string{names[0] + key[len(hive):], names[1] + key[len(hive):]}
		}
	}
	return []string{key}
}
