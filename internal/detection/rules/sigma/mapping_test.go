package sigma_test

import (
	"strings"
	"testing"
)

func TestMapping(t *testing.T) {
	events := eventsOf(t,
		`{"type": "directory", "id": "system", "path": "C:\\Windows"}`,
		`{"type": "directory", "id": "bin", "path": "/usr/bin"}`,
		`{"type": "file", "id": "cmd.exe", "name": "cmd.exe", "parent_directory_ref": "system", "hashes": {"SHA-256": "ab12"}}`,
		`{"type": "file", "id": "sh", "name": "sh", "parent_directory_ref": "bin"}`,
		`{"type": "user-account", "id": "ann", "account_login": "ann"}`,
		`{"type": "process", "id": "word", "command_line": "\"C:\\Program Files\\word.exe\" a.doc", "child_refs": ["bare"]}`,
		`{"type": "process", "id": "cmd", "image_ref": "cmd.exe", "command_line": "cmd /c dir", "parent_ref": "word", "cwd": "C:\\",
		  "creator_user_ref": "ann", "opened_connection_refs": ["direct"]}`,
		`{"type": "process", "id": "shell", "image_ref": "sh", "parent_ref": "elsewhere"}`,
		`{"type": "process", "id": "bare", "x_image": "tool", "command_line": "alias -v"}`,
		`{"type": "ipv4-addr", "id": "ip", "value": "192.0.2.7/32"}`,
		`{"type": "domain-name", "id": "host", "value": "bad.example", "resolves_to_refs": ["ip"]}`,
		`{"type": "network-traffic", "id": "direct", "dst_ref": "ip", "dst_port": 443, "protocols": ["ipv4", "tcp"]}`,
		`{"type": "network-traffic", "id": "named", "dst_ref": "host", "dst_port": 80}`,
		`{"type": "windows-registry-key", "id": "run", "key": "HKEY_LOCAL_MACHINE\\Run",
		  "values": [{"name": "One", "data": "a.exe"}, {"name": "Two", "data": "1", "data_type": "REG_DWORD"}]}`,
		`{"type": "windows-registry-key", "id": "key", "key": "HKCU\\Toy"}`,
		`{"type": "observed-data", "id": "old", "objects": {"0": {"type": "process", "binary_ref": "1"},
		  "1": {"type": "file", "name": "old.exe", "parent_directory_ref": "2"}, "2": {"type": "directory", "path": "D:\\"}}}`,
		logEvent("log", `{"Image": "/opt/logged"}`),
	)
	const process, file, network, registry = "category: process_creation", "category: file_event", "category: network_connection", "category: registry_set"
	for _, c := range []struct{ logsource, selection, want string }{
		{
			process, `{Image: 'C:\Windows\cmd.exe', CommandLine: cmd /c dir, User: ann, CurrentDirectory: 'C:\', Hashes: SHA256=AB12}`, "cmd",
		},
		{process, `{ParentImage: 'C:\Program Files\word.exe', ParentCommandLine|endswith: a.doc}`, "bare cmd"},
		{process, `{Image: /usr/bin/sh, ParentImage: null}`, "shell"},
		{process, `Image: tool`, "bare"},
		{process, `Image: 'D:\old.exe'`, "old"},
		{process, `TargetFilename: '*'`, ""},
		{process, `[a.doc]`, "bare cmd word"},
		{process + ", product: windows", `User: null`, "bare log old word"},
		{process + ", product: linux", `User: null`, "bare log shell"},
		{file, `TargetFilename: '*'`, "cmd.exe old sh"},
		{"category: file_delete, product: linux", `TargetFilename: '*'`, "sh"},
		{"category: image_load", `Image: '*'`, "log"},
		{"", `Image: '*'`, "log"},
		{network, `{DestinationIp: 192.0.2.7, Initiated: 'true'}`, "direct named"},
		{network, `{DestinationPort: 443, Protocol: tcp, Image|endswith: '\cmd.exe'}`, "direct"},
		{network, `DestinationHostname: bad.example`, "named"},
		{registry, `{TargetObject: 'HKLM\Run\One', Details: a.exe}`, "run"},
		{registry, `{TargetObject: 'HKLM\Run\Two', Details: a.exe}`, ""},
		{registry, `{TargetObject|endswith: '\Run', Details: DWORD (0x00000001)}`, "run"},
		{registry, `TargetObject: 'HKEY_CURRENT_USER\Toy'`, "key"},
	} {
		rule := compile(t, "logsource: {"+c.logsource+"}\n"+selecting(c.selection))
		if got := strings.Join(rule.Judge(events).ObjectIDs, " "); got != c.want {
			t.Errorf("%s with %s matches %q, want %q", c.selection, c.logsource, got, c.want)
		}
	}
}
