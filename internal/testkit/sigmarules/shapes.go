package sigmarules

import (
	"fmt"
	"strings"
)

// shape is a kind of rule, and the source of its events.
type shape struct {
	percent                      int
	logsource, provider, channel string
	eventID                      int
	write                        func(*draft)
}

func sysmon(percent, eventID int, category string, write func(*draft)) shape {
	return shape{percent, "category: " + category, "Microsoft-Windows-Sysmon", "Microsoft-Windows-Sysmon/Operational", eventID, write}
}

var shapes = []shape{
	sysmon(24, 1, "process_creation", (*draft).misusedProgram),
	sysmon(9, 1, "process_creation", (*draft).commandLine),
	sysmon(6, 1, "process_creation", (*draft).oddChild),
	sysmon(6, 1, "process_creation", (*draft).knownTool),
	sysmon(3, 1, "process_creation", (*draft).obfuscation),
	sysmon(1, 1, "process_creation", (*draft).encoded),
	sysmon(12, 13, "registry_set", (*draft).registry),
	sysmon(2, 13, "registry_event", (*draft).registry),
	sysmon(10, 11, "file_event", (*draft).droppedFile),
	sysmon(6, 7, "image_load", (*draft).sideLoading),
	sysmon(3, 3, "network_connection", (*draft).connection),
	sysmon(2, 22, "dns_query", (*draft).lookup),
	{7, "category: ps_script", "Microsoft-Windows-PowerShell", "Microsoft-Windows-PowerShell/Operational", 4104, (*draft).script},
	{6, "service: security", "Microsoft-Windows-Security-Auditing", "Security", 4663, (*draft).objectAccess},
	{3, "service: system", "Service Control Manager", "System", 7045, (*draft).service},
}

func (d *draft) program() string {
	if d.dice.IntN(3) == 0 {
		return `\` + d.word() + ".exe"
	}
	return `\` + d.oneOf(strings.Fields(`powershell powershell powershell pwsh cmd cmd rundll32 rundll32 reg regsvr32 net net1
		schtasks svchost conhost wmic mshta wscript cscript certutil sc netsh msiexec curl explorer winword excel`)...) + ".exe"
}

func (d *draft) flag() string {
	return d.oneOf(" /c ", " -s ", " -p ", " -k ", " /query ", " add ", " delete ", " /create ", " -nop", " -file ", "http", ".dll", ".ps1")
}

func (d *draft) folder() string {
	return d.oneOf(`\AppData\Local\Temp\`, `\Users\Public\`, `\Windows\Temp\`, `\ProgramData\`, `\Documents\`, `\Downloads\`, `\System32\`)
}

func (d *draft) argument() string {
	return d.oneOf(" -", " /", " --", "Invoke-", "Get-", "") + d.word()
}

func (d *draft) vendorFolder() string { return `C:\Program Files\` + d.word() + `\` }

func (d *draft) misusedProgram() {
	d.begin("selection_image")
	programs := d.upTo(3, d.program)
	d.require("- Image|endswith", programs...)
	d.list("- OriginalFileName", programs[0][1:])
	d.begin("selection_flags")
	d.require(d.oneOf("CommandLine|contains|all", "CommandLine|contains|windash"), d.upTo(3, d.flag)...)
	d.begin("selection_arguments")
	d.require("CommandLine|contains", d.upTo(16, d.argument)...)
	if d.dice.IntN(2) == 0 {
		d.filter("ParentImage|startswith", d.upTo(6, d.vendorFolder)...)
	}
}

func (d *draft) commandLine() {
	d.begin("selection")
	d.require("CommandLine|contains|all", d.flag(), d.folder()+d.word(), d.flag())
	d.begin("selection_words")
	d.require("CommandLine|contains", d.upTo(40, d.argument)...)
}

// oddChild asks for nothing but the names of common programs.
func (d *draft) oddChild() {
	d.begin("selection")
	d.require("ParentImage|endswith", `\`+d.oneOf("winword", "excel", "outlook", "w3wp", "sqlservr", "java", "wmiprvse")+".exe")
	d.require("Image|endswith", d.upTo(20, d.program)...)
	d.filter("CommandLine|contains", d.upTo(5, d.argument)...)
	d.filter("User|contains", "AUTHORI", "AUTORI")
}

func (d *draft) knownTool() {
	d.begin("selection")
	d.list("- Image|endswith", `\`+d.word()+".exe")
	d.list("- Description|contains", d.word())
	d.require("- Hashes|contains", d.upTo(80, func() string { return "IMPHASH=" + d.letters(32, "0123456789ABCDEF") })...)
}

// obfuscation is a regular expression. Some have no text that every match holds.
func (d *draft) obfuscation() {
	d.begin("selection")
	word, times := d.word(), 6+d.dice.IntN(9)
	expression := fmt.Sprintf(`(?i)%s\s+-\w{2,8}\s+.*\d{%d}`, word, times)
	switch d.dice.IntN(16) {
	case 0:
		expression = fmt.Sprintf(`\d{%d}[^\w\s][a-z]`, times)
	case 1, 2:
		expression = fmt.Sprintf(`(?:[+^~][a-z]{1,3}){%d}`, times)
	case 3, 4, 5, 6:
		expression = fmt.Sprintf(`(?i)(?:%s|%s)\s.*\d{%d}`, word, d.word(), times)
	}
	d.list("CommandLine|re", expression)
	d.fields["CommandLine"] = word + " -key " + strings.Repeat("7", times) + strings.Repeat("^a", times)
}

func (d *draft) encoded() {
	d.begin("selection")
	d.require("Image|endswith", `\pwsh.exe`, `\powershell.exe`)
	d.list("CommandLine|wide|base64offset|contains", append(d.upTo(6, d.argument), "made up")...)
	d.fields["CommandLine"] = "powershell -enc bQBhAGQAZQAgAHUAcAA="
}

func (d *draft) registry() {
	d.begin("selection")
	d.require("TargetObject|contains", d.oneOf(`\CurrentControlSet\Services\`, `\Microsoft\Windows\CurrentVersion\`, `\Policies\`, `\Classes\`))
	d.require("TargetObject|endswith", d.upTo(12, func() string { return `\` + d.word() + `\` + d.oneOf("Start", "Type", "Enabled") })...)
	d.require("Details", fmt.Sprintf("DWORD (0x%08x)", d.dice.IntN(5)))
	d.filter("Image|startswith", d.upTo(4, d.vendorFolder)...)
}

func (d *draft) droppedFile() {
	d.begin("selection")
	d.require("Image|endswith", d.upTo(6, d.program)...)
	d.require("TargetFilename|contains", d.upTo(4, d.folder)...)
	d.require("TargetFilename|endswith", d.upTo(10, func() string { return d.oneOf(".exe", ".dll", ".hta", ".lnk", d.word()+".tmp") })...)
}

func (d *draft) sideLoading() {
	d.begin("selection")
	d.require("ImageLoaded|endswith", d.upTo(30, func() string { return `\` + d.word() + ".dll" })...)
	d.filter("ImageLoaded|startswith", `C:\Windows\System32\`, `C:\Windows\SysWOW64\`, d.vendorFolder())
}

func (d *draft) connection() {
	d.begin("selection")
	d.require("Initiated", "true")
	d.require("Image|endswith", d.upTo(4, d.program)...)
	d.require("DestinationPort", d.upTo(8, func() string { return fmt.Sprint(1024 + d.dice.IntN(9000)) })...)
	d.filter("DestinationIp|cidr", "10.0.0.0/8", "127.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1/128", "fe80::/10")
}

func (d *draft) lookup() {
	d.begin("selection")
	d.require("QueryName|endswith", d.upTo(30, func() string { return "." + d.word() + ".example" })...)
	d.filter("Image|startswith", d.upTo(8, d.vendorFolder)...)
}

func (d *draft) script() {
	d.begin("selection")
	d.require(d.oneOf("ScriptBlockText|contains", "ScriptBlockText|contains|all"), d.upTo(12, d.argument)...)
}

func (d *draft) objectAccess() {
	d.begin("selection")
	d.list("EventID", "4656", "4663")
	d.require("ObjectName|contains", d.upTo(6, func() string { return d.folder() + d.word() })...)
	d.filter("SubjectUserName|endswith", "$")
}

// service uses keywords, which are searched for in every field.
func (d *draft) service() {
	d.begin("selection")
	d.list("EventID", "7045")
	keywords := d.upTo(10, d.word)
	d.begin("selection_keywords")
	for _, keyword := range keywords {
		fmt.Fprintf(&d.detection, "        - %s\n", keyword)
	}
	d.fields["ServiceName"] = keywords[0]
}
