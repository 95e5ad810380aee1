package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"
)

const (
	// plantEvery is how many remote hosts that the records name are harmless for each that is live.
	plantEvery = 5000
	// plantedValues is how many of the live values the records hold.
	plantedValues = 200
)

// liveValue is the nth indicator's value: a domain, an address, a hash or a URL. Its address is odd, and no record's is.
func liveValue(n int) string { return numberedValue(n, "bad") }

// unseenValue is like a live value, and in no record.
func unseenValue(n int) string { return numberedValue(1<<23+n, "unseen") }

func numberedValue(n int, label string) string {
	dice := rand.New(rand.NewPCG(uint64(n), 1))
	switch n % 10 {
	case 0, 1, 2, 3:
		return fmt.Sprintf("%s-%s%d.example", syllables(dice, 3), label, n)
	case 4, 5, 6:
		return fmt.Sprintf("%d.%d.%d.%d", 11+n%89, n/89%256, n/(89*256)%256, 2*dice.IntN(128)+1)
	case 7, 8:
		return hexDigits(dice, 64)
	}
	return fmt.Sprintf("http://%s.test/%s/%d", syllables(dice, 4), label, n)
}

func syllables(dice *rand.Rand, count int) string {
	return pickEach(dice, count, "bcdfghklmnprstvz", "aeiou")
}

func hexDigits(dice *rand.Rand, count int) string { return pickEach(dice, count, "0123456789abcdef") }

func pickEach(dice *rand.Rand, count int, alphabets ...string) string {
	var text strings.Builder
	for range count {
		for _, alphabet := range alphabets {
			text.WriteByte(alphabet[dice.IntN(len(alphabet))])
		}
	}
	return text.String()
}

// traffic writes the records of a network of 2,000 machines. As in a real one, a few remote hosts
// and programs make most of them, there is a long tail of others, and ids never repeat.
type traffic struct {
	dice             *rand.Rand
	hosts, programs  *rand.Zipf
	now              time.Time
	out              *bufio.Writer
	written          int
	records, planted int
}

func newTraffic() *traffic {
	dice := rand.New(rand.NewPCG(1, 2))
	return &traffic{
		dice: dice, hosts: rand.NewZipf(dice, 1.1, 4, 500_000), programs: rand.NewZipf(dice, 1.2, 4, 20_000),
		now: time.Date(2026, 3, 2, 8, 0, 0, 0, time.UTC),
	}
}

func (t *traffic) zeek() []func() {
	return []func(){t.conn, t.conn, t.conn, t.conn, t.dns, t.dns, t.dns, t.http, t.ssl}
}

func (t *traffic) sysmon() []func() {
	return []func(){t.processCreated, t.processCreated, t.connected, t.imageLoaded, t.fileCreated, t.registrySet, t.resolved}
}

// logFile is a file of records, of which so many hold a live value.
type logFile struct {
	path                    string
	bytes, records, planted int
}

// write fills a file of about that size with records of those kinds.
func (t *traffic) write(path string, size int, kinds []func()) (logFile, error) {
	file, err := os.Create(path)
	if err != nil {
		return logFile{}, err
	}
	t.out, t.written, t.records, t.planted = bufio.NewWriterSize(file, mebibyte), 0, 0, 0
	for ; t.written < size; t.records++ {
		t.now = t.now.Add(time.Duration(t.dice.IntN(4_000_000)))
		kinds[t.dice.IntN(len(kinds))]()
	}
	return logFile{path: path, bytes: t.written, records: t.records, planted: t.planted}, errors.Join(t.out.Flush(), file.Close())
}

func (t *traffic) print(format string, args ...any) {
	n, _ := fmt.Fprintf(t.out, format, args...) // Flush returns the error
	t.written += n
}

func (t *traffic) oneOf(choices ...string) string { return choices[t.dice.IntN(len(choices))] }

func (t *traffic) uid() string {
	return pickEach(t.dice, 17, "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
}

func (t *traffic) port() int { return 32768 + t.dice.IntN(28000) }

func localAddress(machine int) string { return fmt.Sprintf("10.4.%d.%d", machine/250, 1+machine%250) }

// remoteHost returns a name and its address. A record asks for one, and shows its address or its name, as it says here.
func (t *traffic) remoteHost(byName bool) (name, address string) {
	own := rand.New(rand.NewPCG(t.hosts.Uint64(), 2))
	name = []string{"www", "cdn", "api", "login", "static.eu"}[own.IntN(5)] + "." + syllables(own, 3+own.IntN(3)) + ".example"
	address = fmt.Sprintf("%d.%d.%d.%d", 11+own.IntN(89), own.IntN(256), own.IntN(256), 2*own.IntN(128))
	if t.dice.IntN(plantEvery) > 0 {
		return name, address
	}
	t.planted++
	first := 10 * t.dice.IntN(plantedValues/2)
	if byName {
		return "www." + liveValue(first), address
	}
	return name, liveValue(first + 4)
}

func (t *traffic) zeekHead(to string, port int) {
	t.print(`{"ts":%d.%06d,"uid":"C%s","id.orig_h":"%s","id.orig_p":%d,"id.resp_h":"%s","id.resp_p":%d,`,
		t.now.Unix(), t.now.Nanosecond()/1000, t.uid(), localAddress(t.dice.IntN(2000)), t.port(), to, port)
}

func (t *traffic) conn() {
	_, address := t.remoteHost(false)
	t.zeekHead(address, 443)
	sent, received := t.dice.IntN(9000), t.dice.IntN(900_000)
	t.print(`"proto":"tcp","service":"ssl","duration":%v,"orig_bytes":%d,"resp_bytes":%d,"conn_state":"%s","missed_bytes":0,`+
		`"history":"%s","orig_pkts":%d,"orig_ip_bytes":%d,"resp_pkts":%d,"resp_ip_bytes":%d}`+"\n",
		t.dice.ExpFloat64(), sent, received, t.oneOf("SF", "SF", "S1", "RSTO"), t.oneOf("ShADadFf", "ShADadfF", "ShADadR"),
		4+sent/700, sent+40*(4+sent/700), 4+received/1400, received+40*(4+received/1400))
}

func (t *traffic) dns() {
	name, address := t.remoteHost(true)
	t.zeekHead("10.0.0.53", 53)
	t.print(`"proto":"udp","trans_id":%d,"rtt":%.6f,"query":"%s","qclass":1,"qclass_name":"C_INTERNET","qtype":1,"qtype_name":"A",`+
		`"rcode":0,"rcode_name":"NOERROR","AA":false,"TC":false,"RD":true,"RA":true,"Z":0,"answers":["%s"],"TTLs":[%d.0],"rejected":false}`+"\n",
		t.dice.IntN(1<<16), t.dice.Float64()/20, name, address, t.dice.IntN(3600))
}

func (t *traffic) http() {
	name, address := t.remoteHost(true)
	t.zeekHead(address, 80)
	t.print(`"trans_depth":1,"method":"%s","host":"%s","uri":"/%s/%s.%s?v=%d","referrer":"http://%[2]s/","version":"1.1",`+
		`"user_agent":"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/%[7]d.0.0.0 Safari/537.36",`+
		`"request_body_len":0,"response_body_len":%d,"status_code":%s,"tags":[],"resp_fuids":["F%s"],"resp_mime_types":["%s"]}`+"\n",
		t.oneOf("GET", "GET", "POST"), name, t.oneOf("assets", "api/v2", "img", "update"), syllables(t.dice, 3), t.oneOf("js", "png", "json"),
		t.dice.IntN(1000), 120+t.dice.IntN(9), t.dice.IntN(200_000), t.oneOf("200", "200", "304", "404"), t.uid(), t.oneOf("text/html", "image/png"))
}

func (t *traffic) ssl() {
	name, address := t.remoteHost(true)
	t.zeekHead(address, 443)
	t.print(`"version":"TLSv13","cipher":"%s","curve":"x25519","server_name":"%s","resumed":%s,"established":true,"ssl_history":"CsiI"}`+"\n",
		t.oneOf("TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384"), name, t.oneOf("true", "false"))
}

// program returns a path, escaped for JSON, and its hashes as Sysmon gives them.
func (t *traffic) program(extension string) (path, hashes string) {
	common := []string{
		"svchost", "conhost", "cmd", "taskhostw", "RuntimeBroker", `WindowsPowerShell\\v1.0\\powershell`, "rundll32", "reg", "net", "schtasks",
	}
	n := t.programs.Uint64()
	own := rand.New(rand.NewPCG(n, uint64(extension[0])))
	path = `C:\\Program Files\\` + syllables(own, 3) + `\\bin\\` + syllables(own, 4)
	if n < uint64(len(common)) {
		path = `C:\\Windows\\System32\\` + common[n]
	}
	return path + "." + extension, strings.ToUpper("md5=" + hexDigits(own, 32) + ",sha256=" + hexDigits(own, 64) + ",imphash=" + hexDigits(own, 32))
}

// sysmonHead writes an event, as evtx_dump gives it, up to the fields of its own kind.
func (t *traffic) sysmonHead(id int) (machine int, image, hashes string) {
	machine = t.dice.IntN(2000)
	image, hashes = t.program("exe")
	t.print(`{"Event":{"System":{"Provider_attributes":{"Name":"Microsoft-Windows-Sysmon","Guid":"{5770385F-C22A-43E0-BF4C-06F5698FFBD9}"},`+
		`"EventID":%d,"Version":5,"Level":4,"Task":%[1]d,"Opcode":0,"Keywords":"0x8000000000000000","TimeCreated_attributes":{"SystemTime":"%s"},`+
		`"EventRecordID":%d,"Channel":"Microsoft-Windows-Sysmon/Operational","Computer":"ws-%04d.corp.test",`+
		`"Security_attributes":{"UserID":"S-1-5-18"}},"EventData":{"UtcTime":"%s","ProcessGuid":"%s","ProcessId":"%d","Image":"%s",`+
		`"User":"CORP\\user%[4]d",`,
		id, t.now.Format(time.RFC3339Nano), t.records, machine, t.now.Format("2006-01-02 15:04:05.000"), t.guid(machine), 4*t.dice.IntN(5000), image)
	return machine, image, hashes
}

func (t *traffic) guid(machine int) string {
	return fmt.Sprintf("{%08X-%04X-69A5-%04X-000000000F00}", uint32(machine)*2654435761, t.now.Unix()&0xffff, t.dice.IntN(1<<16))
}

func (t *traffic) processCreated() {
	machine, image, hashes := t.sysmonHead(1)
	parent, _ := t.program("exe")
	t.print(`"CommandLine":"\"%s\" %s C:\\Users\\user%d\\Documents\\%s.%s","CurrentDirectory":"C:\\Windows\\system32\\","LogonId":"0x%x",`+
		`"IntegrityLevel":"%s","Hashes":"%s","ParentProcessGuid":"%s","ParentProcessId":"%d","ParentImage":"%s","ParentCommandLine":"\"%[11]s\" %s"}}}`+"\n",
		image, t.oneOf("/c type", "-k netsvcs -p -s", "--type=renderer --lang=en-US --open", "-NoProfile -File", "/query /fo csv"), machine,
		syllables(t.dice, 4), t.oneOf("docx", "xlsx", "ps1", "txt"), t.dice.IntN(1<<24), t.oneOf("Medium", "Medium", "High", "System"), hashes,
		t.guid(machine), 4*t.dice.IntN(5000), parent, t.oneOf("-Embedding", "/background", "--service"))
}

func (t *traffic) connected() {
	machine, _, _ := t.sysmonHead(3)
	_, address := t.remoteHost(false)
	t.print(`"Protocol":"tcp","Initiated":"true","SourceIp":"%s","SourcePort":"%d","DestinationIp":"%s","DestinationPort":"443"}}}`+"\n",
		localAddress(machine), t.port(), address)
}

func (t *traffic) imageLoaded() {
	t.sysmonHead(7)
	library, hashes := t.program("dll")
	t.print(`"ImageLoaded":"%s","FileVersion":"10.0.19041.%d","Hashes":"%s","Signed":"true","SignatureStatus":"Valid"}}}`+"\n",
		library, t.dice.IntN(4000), hashes)
}

func (t *traffic) fileCreated() {
	machine, _, _ := t.sysmonHead(11)
	t.print(`"TargetFilename":"C:\\Users\\user%d\\AppData\\Local\\Temp\\%s.%s"}}}`+"\n", machine, hexDigits(t.dice, 8), t.oneOf("tmp", "log", "zip"))
}

func (t *traffic) registrySet() {
	t.sysmonHead(13)
	t.print(`"EventType":"SetValue","TargetObject":"HKLM\\%s\\%s\\%s","Details":"DWORD (0x%08x)"}}}`+"\n",
		t.oneOf(`System\\CurrentControlSet\\Services`, `SOFTWARE\\Microsoft\\Windows\\CurrentVersion`), syllables(t.dice, 2),
		t.oneOf("Start", "Type", "LastRun"), t.dice.IntN(5))
}

func (t *traffic) resolved() {
	t.sysmonHead(22)
	name, address := t.remoteHost(true)
	t.print(`"QueryName":"%s","QueryStatus":"0","QueryResults":"::ffff:%s;"}}}`+"\n", name, address)
}
