package feed

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/testkit/golden"
)

func roomyLimits() stix.Limits {
	return stix.Limits{BodyBytes: 64 << 20, Objects: 1_000_000, ObjectBytes: 1 << 20, Depth: 8}
}

// readBody surveys a body and reads it, and checks that the two agree, also when the reading is resumed.
func readBody(t testing.TB, body string, o Options) ([]stix.Entry, error) {
	t.Helper()
	layout, err := Survey(iotest.HalfReader(strings.NewReader(body)), o, roomyLimits())
	if err != nil {
		return nil, err
	}
	o.Column = "" // the layout has it
	from := func(index int) (all []stix.Entry) {
		for entry, err := range Entries(strings.NewReader(body), layout, o, roomyLimits(), index) {
			if err != nil || entry.Index != index+len(all) || (entry.Object == nil) == (entry.Rejection == nil) {
				t.Fatalf("%q passed its survey, and then gave %+v and %v", body, entry, err)
			}
			all = append(all, entry)
		}
		return all
	}
	all := from(0)
	if len(all) != layout.Count || outline(from(len(all)/2)) != outline(all[len(all)/2:]) {
		t.Fatalf("%q has %d entries by its survey, and gave %s", body, layout.Count, outline(all))
	}
	return all, nil
}

// outline writes each entry as its name or value, with what else the body said of it.
func outline(entries []stix.Entry) string {
	var all []string
	for _, e := range entries {
		if e.Rejection != nil {
			place, _, _ := strings.Cut(e.Rejection.Message, ":")
			all = append(all, e.Rejection.Code+"@"+place)
			continue
		}
		words := []string{e.Object.Text("name")}
		if held := e.Object.Values(); words[0] == "" && len(held) > 0 {
			words[0] = e.Object.Type() + "=" + held[0].Text
		} else if words[0] == "" {
			words[0] = e.ID
		}
		if from := e.Object.Time("valid_from"); !from.IsZero() {
			words = append(words, strings.TrimSuffix(from.Format("2006-01-02T15:04"), "T00:00"))
		}
		if labels := e.Object.Get("labels"); labels.Exists() {
			words = append(words, strings.ReplaceAll(string(labels.Raw()), `"`, ""))
		}
		if level, _ := e.Object.Marking(); level != stix.NoTLP {
			words = append(words, level.String())
		}
		if e.Warning != nil {
			words = append(words, e.Warning.Code)
		}
		all = append(all, strings.Join(words, " "))
	}
	return strings.Join(all, "; ")
}

// expectOutlines takes for each body its outline, or ! and a part of its refusal.
func expectOutlines(t *testing.T, o Options, cases map[string]string) {
	t.Helper()
	for body, want := range cases {
		entries, err := readBody(t, body, o)
		if refusal, refused := strings.CutPrefix(want, "!"); refused {
			if kind := fault.KindOf(err); (kind != fault.KindInvalid && kind != fault.KindTooLarge) || !strings.Contains(err.Error(), refusal) {
				t.Errorf("%.200q\ngave %.200q and %v\nwant a refusal with %q", body, outline(entries), err, refusal)
			}
		} else if got := outline(entries); got != want || err != nil {
			t.Errorf("%.200q\ngave %q and %v\nwant %q", body, got, err, want)
		}
	}
}

const someMD5 = "0123456789abcdef0123456789abcdef"

func TestAListGivesAnIndicatorForEachValue(t *testing.T) {
	expectOutlines(t, Options{Format: List}, map[string]string{
		"":                          "",
		"# nothing today\n":         "",
		"192.0.2.1\r\nBad.Example.": "192.0.2.1; bad.example",
		"a.example\rb.example\r":    "a.example; b.example",
		"; DROP\n192.0.2.0/24 ; SBL1\n198.51.100.7#scanner":             "192.0.2.0/24; 198.51.100.7",
		"192.0.2.1:443\n192.0.2.1:80\n[2001:DB8::1]:53":                 "192.0.2.1; 2001:db8::1",
		"192.0.2.0-192.0.2.9\n10.0.0.1 - 10.0.0.2":                      "192.0.2.0/29; 192.0.2.8/31; 10.0.0.1; 10.0.0.2",
		"255.255.255.254-255.255.255.255":                               "255.255.255.254/31",
		"192.0.2.9-192.0.2.0\na.example":                                "not_a_value@line 1; a.example",
		"hxxp://a[.]example/x;id=1,2 # kit\nbad [dot] example":          "http://a.example/x;id=1,2; bad.example",
		"http://a.example/my file.zip\nhttp://b.example/ http://c.test": "http://a.example/my file.zip; http://b.example/; http://c.test/",
		`http://a.example/it's\here`:                                    `http://a.example/it's\here`,
		"\"a.example\",\n'b.example'\n192.0.2.1, 192.0.2.2":             "a.example; b.example; 192.0.2.1; 192.0.2.2",
		"\n\nnonsense\n" + strings.ToUpper(someMD5):                     "not_a_value@line 3; " + someMD5,
		someMD5 + "  invoice.zip\n192.0.2.1 host.example\na.test":       "not_a_value@line 1; not_a_value@line 2; a.test",
		"It calls a.example, often.":                                    "!format=text",
		"b\xfccher.example":                                             "xn--bcher-kva.example",

		"127.0.0.1 localhost\n::1 ip6-localhost ip6-loopback\nfe80::1%lo0 localhost\n255.255.255.255 broadcasthost\n" +
			"0.0.0.0 0.0.0.0\n0.0.0.0\ta.example b.example # ads\n": "a.example; b.example",

		strings.Repeat("nonsense\n", 1000) + "a.example": "!the first 1,000 entries are all rejected",
		"a.example\n" + strings.Repeat("a", 300<<10):     "!line 2 is longer than the limit of 256 KiB",
	})
}

func TestATableIsFoundHoweverItWasSaved(t *testing.T) {
	const both = "192.0.2.1 2026-01-31 [c2,elf]; 192.0.2.2 2026-02-01"
	expectOutlines(t, Options{Format: CSV}, map[string]string{
		"ip,date,tags\n192.0.2.1,2026-01-31,\"elf,c2\"\n192.0.2.2,2026-02-01,\n":                          both,
		"sep=;\r\nIP;First Seen;Tags\r\n192.0.2.1;31.01.2026;elf,c2\r\n;;\r\n192.0.2.2;01.02.2026;\r\n":   both,
		"Our feed\t\t\n\ntags\tip\tadded\nelf|c2\t192.0.2.1\t1/31/26\n\t192.0.2.2\t2/1/26":                both,
		"Site,https://feed.example,,\nid,ip,date,tags\n1,192.0.2.1,46053,c2;elf\n2,192.0.2.2,46054,-":     both,
		"| ip | date | tags |\n|---|---|---|\n| 192.0.2.1 | 31 Jan 2026 | c2, elf |\n|192.0.2.2|20260201": both,
		"####\n# Terms: a, b, c\n# \"first_seen_utc\",\"ioc_value\",\"fk_malware\",\"tags\"\n" +
			"\"2026-01-31 00:00:00\", \"192.0.2.1:443\", \"win.x\", \"c2,elf\"\n\"2026-02-01 00:00:00\", \"192.0.2.2:80\", \"elf.y\", \"None\"\n# 2 entries": both,
		"ip,note,date,tags\n192.0.2.1,\"two\nlines, \"\"quoted\"\"\",2026-01-31,c2;elf\nip,note,date,tags\n192.0.2.2,a 5\" disk,2026-02-01,": both,

		"7,192.0.2.1,2026-01-31 09:30\n":                                                "192.0.2.1 2026-01-31T09:30",
		"url\nhttp://a.example/1,2\nhttp://a.example/3\nb.example":                      "http://a.example/1,2; http://a.example/3; b.example",
		"url;tags\nhttp://a.example/1,2;x,y\n":                                          "http://a.example/1,2 [x,y]",
		"url,tags\nhttp://a.example/1,2,x\nhttp://a.example/3,x":                        "malformed_row@line 2; http://a.example/3 [x]",
		"ip,malware\nnonsense,x\n,y\n192.0.2.1,z\n192.0.2.2,z":                          "not_a_value@line 2; not_a_value@line 3; 192.0.2.1 [z]; 192.0.2.2 [z]",
		"ip,expires,last_seen\n192.0.2.1,2099-01-01,2026-01-31":                         "192.0.2.1 2026-01-31",
		"ip,date\n192.0.2.1,01/02/2026\n192.0.2.2,soon":                                 "192.0.2.1 unreadable_date; 192.0.2.2 unreadable_date",
		"ip,date\n192.0.2.1,01/02/2026\n192.0.2.2,13/02/2026 1:05 pm":                   "192.0.2.1 2026-02-01; 192.0.2.2 2026-02-13T13:05",
		"ip,tlp\n192.0.2.1,green\n192.0.2.1,white\n192.0.2.1,TLP:RED\n192.0.2.2,secret": "192.0.2.1 green; 192.0.2.1 red; unreadable_tlp@line 5",
		"ip,date,tlp\n192.0.2.1,2026-02-01,green\n192.0.2.1,2026-01-31,red":             "192.0.2.1 2026-02-01 green; 192.0.2.1 2026-02-01 red",
		"type,value\nFile Name,invoice.zip\ndomain,b.example":                           "not_a_value@line 2; b.example",
		"ip,tags\n192.0.2.1,\n192.0.2.1,tlp:red":                                        "192.0.2.1; 192.0.2.1 [tlp:red] red",
		"ip" + strings.Repeat(",n", 1000) + "\n192.0.2.1" + strings.Repeat(",1", 1000):  "!line 1 has more than the limit of 1000 columns",
		"ip,n\n192.0.2.1,1\n" + strings.Repeat("x,", 1000):                              "!line 3 has more than the limit of 1000 columns",
		"ioc,reference\na.example,None\nb.example,https://blog.example/1":               "a.example; b.example",

		"":                                      "",
		"# none today\nip,date\n":               "",
		"\"ip\",\"date\"\n":                     "",
		"Service Unavailable":                   "!no column of the table holds",
		"name,age\nsomebody,7":                  "!no column of the table holds",
		"url,link\na.test,b.test":               "!several columns hold values: url, link",
		"a.test,7,b.test":                       "!several columns hold values: 1, 3",
		"ip,n\n192.0.2.1,a\n192.0.2.2,\"cut sh": "!line 3 opens a quote",
		"ip,n\n192.0.2.1,a\n192.0.2.2,\"open\n192.0.2.3,\"closed\"\n": "!line 3 opens a quote",
	})
}

func TestAColumnIsNamedOrNumbered(t *testing.T) {
	const table = "Bad URL,link\na.test,b.test"
	for column, want := range map[string]string{
		"bad_url": "a.test", "LINK": "b.test", "2": "b.test", "3": `!no column "3"; values are in Bad URL, link`,
	} {
		expectOutlines(t, Options{Format: CSV, Column: column}, map[string]string{table: want})
	}
	expectOutlines(t, Options{Format: CSV, Column: "2"}, map[string]string{"ip,ip\n192.0.2.1,192.0.2.2": "192.0.2.2"})
}

func TestATextGivesAReportOfWhatItNames(t *testing.T) {
	const prose = "Nightjar\n\nIt calls bad[.]example (192.0.2.1), then BAD.example; see cve-2024-3400, T1059.001 and T9999. It drops run.exe."
	expectOutlines(t, Options{Format: Text}, map[string]string{
		prose:                           "Nightjar; domain-name=bad.example; ipv4-addr=192.0.2.1; CVE-2024-3400; PowerShell clear",
		"TLP:AMBER\r\n# Note\r\nb.test": "Note amber; domain-name=b.test amber",
		`<!DOCTYPE html><title>A &amp; B</title><script src="//cdn.example/a.js">x.test</script><nav>menu.example</nav>` +
			`<p>See <a href="https://cited.example">this</a>: bad<b>[.]</b>example<table><tr><td>192.0.2.1<td>` +
			someMD5[:9] + "<wbr>" + someMD5[9:]: "A & B; domain-name=bad.example; ipv4-addr=192.0.2.1; file=" + someMD5,
		"Nothing to see.":                   "!the text names no address",
		strings.Repeat("a.example ", 1<<17): "!--max-object-size",
	})
	entries, err := readBody(t, prose, Options{Format: Text, Indicators: true})
	if err != nil || entries[1].Object.Text("pattern") != "[domain-name:value = 'bad.example']" {
		t.Fatalf("got %s and %v", outline(entries), err)
	}
	var ids []string
	for _, entry := range entries[1:] {
		ids = append(ids, entry.ID)
	}
	if got := string(entries[0].Object.Get("object_refs").Raw()); got != `["`+strings.Join(ids, `","`)+`"]` {
		t.Errorf("the report refers to %s, and the objects are %s", got, ids)
	}
}

func TestSTIXMayHaveOneObjectALine(t *testing.T) {
	line := func(id string) string { return `{"type":"x","id":"` + id + `"}` }
	long := `{"type":"x","id":"long","n":"` + strings.Repeat("n", 200<<10) + `"}`
	expectOutlines(t, Options{}, map[string]string{
		line("a") + "\r\n\r\n" + line("b") + "\r\n":         "a; b",
		long + "\n" + long + "\n" + line("b"):               "long; long; b",
		line("a") + "\n{\"type\":\n7\n{}\n" + line("b"):     "a; not_an_object@line 2; not_an_object@line 3; missing_type@line 4; b",
		line("a") + "\n" + line("b") + "\n{\"type\":\"x":    "!cut short in line 3",
		line("a") + "\nand more":                            "!more text follows the value at line 2",
		line("a") + "\n{\"a\":[[[[[[[[[]]]]]]]]]}":          "!limit of 8 in line 2",
		`{"type":"bundle","objects":[]}` + "\n" + line("b"): "!more text follows",
	})
}

func TestARefusalSaysWhatTheBodyLooksLike(t *testing.T) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	if _, err := w.Create("feed.json"); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for _, format := range []string{STIX, List, CSV} {
		expectOutlines(t, Options{Format: format}, map[string]string{
			archive.String():       "!a zip archive: unpack it",
			"%PDF-1.7\n":           "!a PDF document",
			"\x01\x02\x03\x04\x05": "!a binary file",
			"<?xml version=\"1.0\"?><stix:STIX_Package>": "!STIX 1 XML",
			"<ioc id=\"1\">":                 "!like XML",
			"<html><body>502 from 192.0.2.1": "!an HTML page",
		})
	}
	for _, format := range []string{STIX, List} {
		expectOutlines(t, Options{Format: format}, map[string]string{
			"date,ip\n2026-01-31,192.0.2.1": "!this looks like CSV: send it with format=csv",
			"http://a.example/x,2026-01-31": "!format=csv",
		})
	}
	expectOutlines(t, Options{}, map[string]string{
		"# bad\na.example\n":         "!format=list",
		"It calls a.example, often.": "!byte 0); this looks like prose: send it with format=text",
		`[7,"a.example"]`:            "not_an_object@the entry is not a JSON object; not_an_object@the entry is not a JSON object",
	})
	expectOutlines(t, Options{Format: List}, map[string]string{`{"type":"bundle"}`: "!like JSON", "MZ.example": "mz.example"})
	expectOutlines(t, Options{Format: Text}, map[string]string{archive.String(): "!a zip archive"})
}

func TestIdsAndFingerprintsFollowWhatTheyShould(t *testing.T) {
	first := func(body string, o Options) stix.Entry {
		entries, err := readBody(t, body, o)
		if err != nil {
			t.Fatal(err)
		}
		return entries[0]
	}
	base := first("bad.example", Options{Format: List, Sender: "a"})
	for name, c := range map[string]struct {
		entry              stix.Entry
		sameID, sameObject bool
	}{
		"another spelling": {first("# x\nBAD[.]example", Options{Format: List, Sender: "a"}), true, true},
		"another format":   {first("domain\nbad.example", Options{Format: CSV, Sender: "a"}), true, true},
		"a tag":            {first("domain,tags\nbad.example,x", Options{Format: CSV, Sender: "a"}), true, false},
		"a date":           {first("bad.example,2026-01-31", Options{Format: CSV, Sender: "a"}), true, false},
		"a marking":        {first("bad.example", Options{Format: List, Sender: "a", TLP: "red"}), true, false},
		"another sender":   {first("bad.example", Options{Format: List, Sender: "b"}), false, false},
	} {
		got := []bool{c.entry.ID == base.ID, c.entry.Fingerprint == base.Fingerprint, c.entry.Object.Digest() == base.Object.Digest()}
		if !slices.Equal(got, []bool{c.sameID, c.sameObject, c.sameObject}) {
			t.Errorf("%s: the id, the fingerprint and the object are the same: %v", name, got)
		}
	}
}

// An ingest that a later release resumes must find the same objects at the same places.
func TestEveryStoredFormGivesTheSameObjects(t *testing.T) {
	for _, form := range []stix.Form{stix.FormLines, formList, formCSV, formText, formMISP} {
		var got bytes.Buffer
		body := bytes.NewReader(golden.File(t, string(form)+".body"))
		for entry, err := range Entries(body, stix.Layout{Form: form}, Options{Sender: "golden"}, roomyLimits(), 0) {
			if err != nil {
				t.Fatal(err)
			} else if entry.Rejection != nil {
				fmt.Fprintf(&got, "%q\n", entry.Rejection.Code)
			} else {
				fmt.Fprintf(&got, "%s\n", entry.Object.Raw())
			}
		}
		if !bytes.Equal(got.Bytes(), golden.File(t, string(form)+".jsonl")) {
			t.Errorf("%s is read as\n%s", form, &got)
		}
	}
}

func FuzzABodyThatPassesItsSurveyIsRead(f *testing.F) {
	for _, form := range []string{"lines", "list", "csv", "text", "misp"} {
		f.Add(string(golden.File(f, form+".body")))
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, format := range []string{STIX, List, CSV, Text, MISP} {
			if _, err := readBody(t, body, Options{Format: format}); err != nil && fault.KindOf(err) != fault.KindInvalid &&
				fault.KindOf(err) != fault.KindTooLarge {
				t.Errorf("%s: %v", format, err)
			}
		}
	})
}

func BenchmarkList(b *testing.B) {
	var body bytes.Buffer
	for i := range 10_000 {
		fmt.Fprintf(&body, "host-%d.bad.example\n198.51.%d.%d\n", i, i/256, i%256)
	}
	for name, read := range map[string]func(io.Reader, stix.Layout, Options, stix.Limits, int) iter.Seq2[stix.Entry, error]{
		"skimmed": Skim, "made": Entries,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, err := range read(bytes.NewReader(body.Bytes()), stix.Layout{Form: formList}, Options{}, roomyLimits(), 0) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
