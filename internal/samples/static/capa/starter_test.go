package capa

import (
	"bytes"
	"debug/elf"
	"debug/pe"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/custody/custody/internal/intel/attack"
)

// Every example is minimal: its rule matches, and does not once anything is taken away.
func TestStarterRules(t *testing.T) {
	type example struct{ imports, exports, sections, strings string }
	windows := map[string]example{
		"start a Windows program":               {imports: "ShellExecuteExW"},
		"list running processes":                {imports: "CreateToolhelp32Snapshot,Process32NextW"},
		"write and run code in another process": {imports: "VirtualAllocEx,WriteProcessMemory,CreateRemoteThread"},
		"replace the image of a new process":    {imports: "CreateProcessA,NtUnmapViewOfSection,WriteProcessMemory,SetThreadContext"},
		"change the privileges of a token":      {imports: "LookupPrivilegeValueW,AdjustTokenPrivileges"},
		"dump the memory of LSASS":              {imports: "MiniDumpWriteDump,OpenProcess", strings: "LSASS.exe"},
		"decrypt saved browser passwords": {
			imports: "CryptUnprotectData", strings: `SELECT password_value FROM logins,Browser\User Data`,
		},
		"record keystrokes":                          {imports: "GetAsyncKeyState,GetForegroundWindow", strings: "[Caps Lock]"},
		"read the clipboard":                         {imports: "OpenClipboard,GetClipboardData"},
		"write to the registry":                      {imports: "RegSetValueExW"},
		"write to the registry and name a Run key":   {imports: "RegSetValueExW", strings: `Windows\CurrentVersion\Run`},
		"install a Windows service":                  {imports: "OpenSCManagerW,CreateServiceW"},
		"make HTTP requests with WinINet or WinHTTP": {imports: "WinHttpSendRequest"},
		"download a file and start a program":        {imports: "URLDownloadToFileA,WinExec"},
		"encrypt with CryptoAPI or CNG":              {imports: "BCryptEncrypt"},
		"look up Windows functions at run time":      {imports: "LoadLibraryA,GetProcAddress"},
		"delete shadow copies by command":            {strings: "vssadmin delete shadows"},
		"clear a Windows event log":                  {imports: "ClearEventLogW"},
		"resolve host names":                         {imports: "DnsQuery_W"},
		"have the sections of UPX":                   {sections: "UPX0,UPX1"},
	}
	linux := map[string]example{
		"start a Linux program":                            {imports: "execve"},
		"run a shell command":                              {imports: "popen"},
		"detach from the terminal":                         {imports: "fork,setsid"},
		"trace or write to another process":                {imports: "ptrace"},
		"change the user of the process":                   {imports: "setresuid"},
		"create a file in memory and run a descriptor":     {imports: "memfd_create,fexecve"},
		"look up Linux functions at run time":              {imports: "dlopen,dlsym"},
		"load a kernel module":                             {imports: "init_module"},
		"read password hashes":                             {imports: "getspnam"},
		"wrap directory listing and name the preload file": {imports: "dlsym", exports: "readdir", strings: "/etc/ld.so.preload"},
		"connect a socket":                                 {imports: "socket,connect"},
		"accept connections":                               {imports: "listen,accept4"},
		"transfer data with libcurl":                       {imports: "curl_easy_perform"},
		"capture packets with libpcap":                     {imports: "pcap_activate"},
		"attach a shell to a network connection":           {strings: "sh -i >& /dev/tcp/%s/%d"},
	}
	rules := mustLoad(t, "")
	if examples := len(windows) + len(linux); examples != rules.Len() {
		t.Errorf("%d examples for %d rules", examples, rules.Len())
	}
	split := func(list string) []string { return strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) }
	check := func(format, system string, examples map[string]example) {
		for name, e := range examples {
			f := Features{
				format, system, "amd64", map[string][]string{"*": split(e.imports)}, split(e.exports),
				split(e.sections), split(e.strings),
			}
			matches := func() bool {
				return slices.ContainsFunc(rules.Match(f), func(m Match) bool { return m.Rule == name && !m.Approximate })
			}
			if !matches() {
				t.Errorf("%q does not match its example", name)
			}
			for _, list := range [][]string{f.Imports["*"], f.Exports, f.Sections, f.Strings} {
				for i, item := range list {
					list[i] = "other"
					if matches() {
						t.Errorf("%q matches without %s", name, item)
					}
					list[i] = item
				}
			}
		}
	}
	check("pe", "windows", windows)
	check("elf", "linux", linux)
}

func TestStarterTechniquesExist(t *testing.T) {
	for _, r := range mustLoad(t, "").rules {
		for _, id := range r.Attack {
			if _, ok := attack.Find(id); !ok {
				t.Errorf("%q names %s", r.Name, id)
			}
		}
	}
}

func TestOrdinaryProgramsShowNoTechnique(t *testing.T) {
	rules := mustLoad(t, "")
	programs, capable := 0, 0
	for _, pattern := range []string{
		"/usr/bin/[a-ds]*", "/usr/share/nsis/Stubs/*", "/usr/share/nsis/Plugins/*/*",
		"/usr/lib/python3/dist-packages/distlib/*.exe",
	} {
		paths, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, path := range paths {
			f, ok := readProgram(path)
			if !ok {
				continue
			}
			matches := rules.Match(f)
			programs, capable = programs+1, capable+min(len(matches), 1)
			for _, m := range matches {
				if len(m.Attack) > 0 {
					t.Errorf("%s: %v", path, m)
				}
			}
		}
	}
	if programs == 0 {
		t.Skip("this system has no ELF or PE programs")
	}
	if capable == 0 {
		t.Errorf("none of %d programs has a capability", programs)
	}
	t.Logf("%d of %d programs have a capability", capable, programs)
}

// readProgram returns the imports and strings of a small ELF or PE file.
func readProgram(path string) (Features, bool) {
	if info, err := os.Stat(path); err != nil || info.Size() > 2<<20 {
		return Features{}, false
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Features{}, false
	}
	f := Features{Imports: map[string][]string{}}
	if program, err := elf.NewFile(bytes.NewReader(data)); err == nil {
		f.Format, f.OS = "elf", "linux"
		symbols, _ := program.ImportedSymbols() // a static program has none
		for _, s := range symbols {
			f.Imports[s.Library] = append(f.Imports[s.Library], s.Name)
		}
	} else if program, err := pe.NewFile(bytes.NewReader(data)); err == nil {
		f.Format, f.OS = "pe", "windows"
		symbols, _ := program.ImportedSymbols() // nor has a resource library
		for _, s := range symbols {
			name, library, _ := strings.Cut(s, ":")
			f.Imports[library] = append(f.Imports[library], name)
		}
	}
	for run := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r < ' ' || r > '~' }) {
		if len(run) >= minString {
			f.Strings = append(f.Strings, string(run))
		}
	}
	return f, f.Format != ""
}
