package watch

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/testkit/corpus"
)

// segmentOf cuts a body of JSON that makes one segment.
func segmentOf(body []byte) []byte {
	var segment bytes.Buffer
	cutter := logs.NewCutter(bytes.NewReader(body), logs.JSON, 1<<30)
	defer cutter.Close()
	if cutter.More() {
		must(0, cutter.WriteSegment(&segment))
	}
	return segment.Bytes()
}

func reader(body string) *logs.Reader {
	var records logs.Reader
	records.Reset(segmentOf([]byte(body)), logs.Source{})
	return &records
}

func TestAURLInSeveralFieldsIsOneUnderAnyScheme(t *testing.T) {
	for _, c := range []struct {
		watched, record string
		want            bool
	}{
		{"https://files.example/a.exe", `{"host":"Files.example","uri":"\/a.exe?x=1"}`, true},
		{"https://files.example/a.exe", `{"host":"files.example:443","request_uri":"/a.exe"}`, true},
		{"http://203.0.113.7/24", `{"host":"203.0.113.7","uri":"/24"}`, true},
		{"http://203.0.113.81:81/i", `{"http":{"hostname":"203.0.113.81","http_port":81,"url":"/i"}}`, true},
		{"http://203.0.113.81/i", `{"http":{"hostname":"203.0.113.81","http_port":81,"url":"/i"}}`, false},
		{"http://[2001:db8::1]:81/a", `{"url":{"domain":"2001:db8::1","port":81,"path":"/a"}}`, true},
		{"http://files.example:81/a", `{"url.domain":"files.example:81","url.port":81,"url.path":"/a"}`, true},
		{"https://files.example/get?id=1", `{"url":{"domain":"files.example","port":443,"path":"/get","query":"id=1"}}`, true},
		{"https://files.example/get?id=1", `{"cs-host":"files.example","cs-uri-stem":"/get","cs-uri-query":"id=2"}`, false},
		{"http://files.example/a.exe", `{"host":"files.example","uri":"/b.exe"}`, false},
		{"http://files.example/a.exe", `{"host":"files.exam","uri":"ple/a.exe"}`, false},
		{"http://files.example/a.exe", `{"uri":"/files.example","referrer":"/a.exe"}`, false},
	} {
		list := listOf(c.watched)
		found := must(Pass{Set: list.Set(), Judge: list.Judge, Filtered: true}.Run(t.Context(), reader(c.record)))
		if got := len(found.Seen) > 0; got != c.want {
			t.Errorf("%s meets %s: %v", c.record, c.watched, got)
		}
		if c.want && len(must(list.InFilter(found.Filter))) == 0 {
			t.Errorf("the filter of %s lacks %s", c.record, c.watched)
		}
	}
}

var publicLogs = []string{
	"windows/sysmon.jsonl", "windows/security.jsonl", "windows/system.jsonl", "suricata/eve.jsonl", "cloudtrail/events.jsonl",
	"zeek/dns.jsonl", "zeek/http.jsonl", "zeek/smtp.jsonl", "zeek/x509.jsonl",
}

func TestNoValueOfAPublicLogIsMissed(t *testing.T) {
	m, checked := new(matcher), map[string]bool{}
	for _, name := range publicLogs {
		records := reader(string(must(os.ReadFile(corpus.Path(t, "logs", name)))))
		for record := records.Next(); record != nil; record = records.Next() {
			for text := range record.Strings() {
				if !checked[string(text)] {
					checked[string(text)] = true
					checkText(t, m, string(text), nil)
				}
			}
		}
	}
	if len(checked) < 1000 {
		t.Errorf("only %d strings were read", len(checked))
	}
}

func BenchmarkPass(b *testing.B) {
	var set Set
	set.Add(func(yield func(value.Value) bool) {
		for n := 0; n < 1_000_000 && yield(value.Value{Kind: value.Domain, Text: fmt.Sprintf("n%d.example", n)}); n++ {
		}
	})
	for _, name := range publicLogs[:4] {
		segment := segmentOf(must(os.ReadFile(corpus.Path(b, "logs", name))))
		b.Run(name, func(b *testing.B) {
			var records logs.Reader
			b.SetBytes(int64(len(segment)))
			for b.Loop() {
				records.Reset(segment, logs.Source{})
				must(Pass{Set: &set, Judge: listOf().Judge, Filtered: true}.Run(b.Context(), &records))
			}
		})
	}
}
