package logs

import "bytes"

// eventSource follows the taxonomy of the Sigma specification.
func (r *Record) eventSource() Source {
	var lower [128]byte
	channel := lower[:copy(lower[:], r.event.channel)]
	for i, c := range channel {
		if c-'A' < 26 {
			channel[i] = c | 0x20
		}
	}
	s := Source{Product: "windows", Service: serviceOfChannel[string(bytes.TrimPrefix(channel, []byte("microsoft-windows-")))]}
	if string(channel) == "linux-sysmon/operational" {
		s = Source{Product: "linux", Service: "sysmon"}
	}
	id, _ := number(r.event.id)
	if s.Category = categoryOfEvent[eventOfService{s.Service, id}]; s.Category == "registry_event" {
		s.Category = r.registryCategory()
	}
	return s
}

// registryCategory tells apart the two uses of Sysmon's event 12. NXLog writes its own EventType over Sysmon's.
func (r *Record) registryCategory() string {
	switch eventType := r.find(r.event.eventData, "EventType"); {
	case bytes.HasPrefix(eventType, []byte("Create")):
		return "registry_add"
	case bytes.HasPrefix(eventType, []byte("Delete")):
		return "registry_delete"
	}
	return "registry_event"
}

type eventOfService struct {
	service string
	id      int64
}

var categoryOfEvent = map[eventOfService]string{
	{"sysmon", 1}:   "process_creation",
	{"sysmon", 2}:   "file_change",
	{"sysmon", 3}:   "network_connection",
	{"sysmon", 4}:   "sysmon_status",
	{"sysmon", 5}:   "process_termination",
	{"sysmon", 6}:   "driver_load",
	{"sysmon", 7}:   "image_load",
	{"sysmon", 8}:   "create_remote_thread",
	{"sysmon", 9}:   "raw_access_thread",
	{"sysmon", 10}:  "process_access",
	{"sysmon", 11}:  "file_event",
	{"sysmon", 12}:  "registry_event",
	{"sysmon", 13}:  "registry_set",
	{"sysmon", 14}:  "registry_rename",
	{"sysmon", 15}:  "create_stream_hash",
	{"sysmon", 16}:  "sysmon_status",
	{"sysmon", 17}:  "pipe_created",
	{"sysmon", 18}:  "pipe_created",
	{"sysmon", 19}:  "wmi_event",
	{"sysmon", 20}:  "wmi_event",
	{"sysmon", 21}:  "wmi_event",
	{"sysmon", 22}:  "dns_query",
	{"sysmon", 23}:  "file_delete",
	{"sysmon", 24}:  "clipboard_capture",
	{"sysmon", 25}:  "process_tampering",
	{"sysmon", 26}:  "file_delete_detected",
	{"sysmon", 27}:  "file_block_executable",
	{"sysmon", 28}:  "file_block_shredding",
	{"sysmon", 29}:  "file_executable_detected",
	{"sysmon", 255}: "sysmon_error",

	{"security", 4688}:          "process_creation",
	{"powershell", 4103}:        "ps_module",
	{"powershell", 4104}:        "ps_script",
	{"powershell-classic", 400}: "ps_classic_start",
	{"powershell-classic", 600}: "ps_classic_provider_start",
	{"powershell-classic", 800}: "ps_classic_script",
}

// serviceOfChannel has channels in lower case, without Microsoft-Windows- before them.
var serviceOfChannel = map[string]string{
	"application": "application",
	"application-experience/program-telemetry":               "application-experience",
	"application-experience/program-compatibility-assistant": "application-experience",
	"applocker/msi and script":                               "applocker",
	"applocker/exe and dll":                                  "applocker",
	"applocker/packaged app-deployment":                      "applocker",
	"applocker/packaged app-execution":                       "applocker",
	"appmodel-runtime/admin":                                 "appmodel-runtime",
	"appxdeploymentserver/operational":                       "appxdeployment-server",
	"appxpackaging/operational":                              "appxpackaging-om",
	"bitlocker/bitlocker management":                         "bitlocker",
	"bits-client/operational":                                "bits-client",
	"capi2/operational":                                      "capi2",
	"certificateservicesclient-lifecycle-system/operational": "certificateservicesclient-lifecycle-system",
	"codeintegrity/operational":                              "codeintegrity-operational",
	"dhcp-server/operational":                                "dhcp",
	"diagnosis-scripted/operational":                         "diagnosis-scripted",
	"dns client events/operational":                          "dns-client",
	"dns-client/operational":                                 "dns-client",
	"dns server":                                             "dns-server",
	"dns-server/analytical":                                  "dns-server-analytic",
	"dns-server/audit":                                       "dns-server-audit",
	"driverframeworks-usermode/operational":                  "driver-framework",
	"windows firewall with advanced security/firewall":       "firewall-as",
	"hyper-v-worker":                                         "hyper-v-worker",
	"microsoft-iis-configuration/operational":                "iis-configuration",
	"kernel-eventtracing":                                    "kernel-event-tracing",
	"kernel-shimengine/operational":                          "kernel-shimengine",
	"kernel-shimengine/diagnostic":                           "kernel-shimengine",
	"ldap-client/debug":                                      "ldap",
	"lsa/operational":                                        "lsa-server",
	"msexchange management":                                  "msexchange-management",
	"ntfs/operational":                                       "ntfs",
	"ntlm/operational":                                       "ntlm",
	"openssh/operational":                                    "openssh",
	"powershell/operational":                                 "powershell",
	"powershellcore/operational":                             "powershell",
	"windows powershell":                                     "powershell-classic",
	"printservice/admin":                                     "printservice-admin",
	"printservice/operational":                               "printservice-operational",
	"security":                                               "security",
	"security-mitigations/kernel mode":                       "security-mitigations",
	"security-mitigations/user mode":                         "security-mitigations",
	"security-mitigations/kernelmode":                        "security-mitigations",
	"security-mitigations/usermode":                          "security-mitigations",
	"sense/operational":                                      "sense",
	"microsoft-servicebus-client/operational":                "servicebus-client",
	"microsoft-servicebus-client/admin":                      "servicebus-client",
	"shell-core/operational":                                 "shell-core",
	"smbclient/security":                                     "smbclient-security",
	"sysmon/operational":                                     "sysmon",
	"system":                                                 "system",
	"taskscheduler/operational":                              "taskscheduler",
	"terminalservices-localsessionmanager/operational":       "terminalservices-localsessionmanager",
	"vhdmp/operational":                                      "vhdmp",
	"windows defender/operational":                           "windefend",
	"wmi-activity/operational":                               "wmi",
}
