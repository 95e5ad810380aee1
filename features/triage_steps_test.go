package features

import (
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/testkit/documents"
)

func (s *sampleSteps) triageSteps(sc scenarioContext) {
	sc.Step(`^a Word document `+quoted+` that links to `+quoted+`$`, func(name, link string) {
		s.files[name] = documents.Docx{Text: "Please pay.", Link: link}.Bytes()
	})
	sc.Step(`^a mail `+quoted+` from `+quoted+` that says `+quoted+`(?:, with `+quoted+`)?$`, func(name, from, text, attached string) {
		mail := documents.Mail{From: from, Text: text}
		for _, file := range split(attached) {
			mail.Attachments = append(mail.Attachments, documents.Attachment{Name: file, Content: s.file(file)})
		}
		s.files[name] = mail.EML()
	})
	sc.Step(`^the verdict on `+quoted+` becomes (\w+)$`, func(name, level string) {
		s.eventually("the verdict "+level, func() bool { return s.record(name).text("verdict.level") == level })
	})
	sc.Step(`^the verdict on `+quoted+` has (\d+) reasons?$`, func(name string, count int) {
		reasons := s.record(name).at("verdict.reasons")
		s.require(len(reasons.list()) == count, "the reasons are %s", reasons)
	})
	sc.Step(`^`+quoted+` finds that the verdict on `+quoted+` was (\w+) before that ingest$`, s.verdictWas)
	sc.Step(`^`+quoted+` finds that `+quoted+` was marked (\w+) from its acceptance on$`, func(by, name, level string) {
		id := s.analysis(name).id
		accepted := where(s.events(s.as(by), "subject", id, "type", "sample.accepted.v1"), "data.analysis_id", id)
		s.require(len(accepted) == 1, "it was accepted by %s", accepted)
		s.expect(accepted[0], "data.tlp", level)
	})
	sc.Step(`^every result is marked (\w+), and none tells of `+quoted+`$`, func(name, secrets string) {
		level, err := stix.ParseTLP("the step's TLP", name)
		s.must(err)
		for _, o := range s.answer().at("objects").list() {
			s.expect(o, "object_marking_refs.0", level.MarkingID())
			for _, secret := range split(secrets) {
				s.require(!strings.Contains(o.String(), secret), "%q is in %s", secret, o)
			}
		}
	})
	sc.Step(`^a report of `+quoted+` soon calls `+quoted+` (malware|a sample, and nothing malware)$`, s.reportCalls)
	s.sampleAlertSteps(sc)
	s.sampleIndicatorSteps(sc)
	s.listenerSteps(sc)
	sc.Step(`^`+quoted+` uploads the public documents$`, s.uploadDocuments)
	sc.Step(`^no stage fails, none of them is malicious, and only these are suspicious:$`, s.documentsAreJudged)
}

func (s *sampleSteps) verdictWas(by, name, level string) {
	auditor := s.as(by)
	ingests := s.events(auditor, "subject", s.parcel.id(), "type", "ingest.decided.v1")
	s.require(len(ingests) > 0, "the history has no such ingest")
	before := strconv.Itoa(int(ingests[len(ingests)-1].number("sequence")) - 1)
	s.expect(s.get(auditor, s.analysis(name).path()+"?as_of="+before), "verdict.level", level)
}

func (s *sampleSteps) reportCalls(by, name, what string) {
	s.eventually("a report that calls it "+what, func() bool {
		items := s.draftedReport(s.as(by), object{"report_type": "tactical", "tlp": "amber"}).at("result.sections.evidence.items").list()
		malware := column(where(items, "type", "malware"), "label")
		if what == "malware" {
			return slices.Contains(malware, name)
		}
		return len(malware) == 0 && slices.Contains(column(where(items, "type", "sample"), "label"), name)
	})
}

func (s *sampleSteps) sampleAlertSteps(sc scenarioContext) {
	only := func() value {
		var alerts []value
		s.eventually("an alert", func() bool {
			alerts = s.all(s.investigation.owner, alertsPath)
			return len(alerts) > 0
		})
		s.require(len(alerts) == 1, "the alerts are %s", alerts)
		return alerts[0]
	}
	sc.Step(`^the one alert is of `+quoted+`, and reads:$`, func(name string, table *godog.Table) {
		s.expect(only(), "analysis_id", s.analysis(name).id, "title", name+" is malicious")
		s.reads(only(), table)
	})
	sc.Step(`^the one alert soon counts (\d+) uploads$`, func(count string) {
		s.eventually("the count "+count, func() bool { return only().text("count") == count })
	})
	sc.Step(`^`+quoted+` investigates the one alert in `+quoted+`$`, func(by, title string) {
		id := s.titled(title).id
		s.call(s.as(by), http.MethodPost, alertPath(only())+"/investigate", object{"investigation_id": id}, http.StatusOK)
		s.expect(only(), "investigation_id", id)
	})
}

func (s *sampleSteps) sampleIndicatorSteps(sc scenarioContext) {
	var (
		sender       *caller
		address, sum object
	)
	sc.Step(`^`+quoted+` receives indicators of `+quoted+` and of the hash of `+quoted+`$`, func(by, text, name string) {
		sender, address = s.as(by), indicator("pattern", "[email-addr:value = '"+text+"']")
		sum = indicator("pattern", "[file:hashes.MD5 = '"+sampleHashes(s.file(name))["md5"]+"']")
		s.call(sender, http.MethodPost, "/ingest", []object{address, sum}, http.StatusOK)
	})
	sc.Step(`^the first of those expires, and the second is revoked$`, func() {
		const later = "2024-02-01T00:00:00.000Z"
		address["modified"], address["valid_until"], sum["modified"], sum["revoked"] = later, later, later, true
		s.call(sender, http.MethodPost, "/ingest", []object{address, sum}, http.StatusOK)
	})
}

func (s *sampleSteps) listenerSteps(sc scenarioContext) {
	var contacts atomic.Int64
	sc.Step(`^a mail `+quoted+` whose page, document and PDF all name a listener on this machine$`, func(name string) {
		listener, err := new(net.ListenConfig).Listen(s.ctx, "tcp", "127.0.0.1:0")
		s.must(err)
		s.later(listener.Close)
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				contacts.Add(1)
				conn.Close()
			}
		}()
		url := "http://" + listener.Addr().String() + "/"
		s.files[name] = documents.Mail{
			Text: url + "text", HTML: `<link rel="stylesheet" href="` + url + `style"><img src="` + url + `image"><a href="` + url + `">Pay</a>`,
			Attachments: []documents.Attachment{
				{Name: "letter.docx", Content: documents.Docx{Link: url + "link", Template: url + "template"}.Bytes()},
				{Name: "letter.pdf", Content: documents.PDFWithLink(url + "pdf")},
			},
		}.EML()
	})
	sc.Step(`^nothing has contacted the listener$`, func() { s.require(contacts.Load() == 0, "it had %d connections", contacts.Load()) })
}

// uploadDocuments names each by its folder and its path in that.
func (s *sampleSteps) uploadDocuments(by string) {
	root := os.DirFS(s.inCorpus("documents"))
	s.must(fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(name, "LICENSE") || slices.Contains([]string{"", ".json"}, filepath.Ext(name)) {
			return err
		}
		if s.files[name], err = fs.ReadFile(root, name); err == nil {
			s.upload(by, name, s.form(name, name, "force=1", ""))
			err = s.last.Decode(http.StatusAccepted, nil)
		}
		return err
	}))
}

func (s *sampleSteps) documentsAreJudged(table *godog.Table) {
	var suspicious, want []string
	for name := range s.analyses {
		var verdict value
		s.eventually("the verdict on "+name, func() bool {
			verdict = s.record(name).at("verdict")
			return verdict.raw != nil
		})
		s.require(verdict.text("level") != "malicious", "%s is %s", name, verdict)
		s.require(!strings.Contains(verdict.String(), "stage_failed"), "a stage failed on %s: %s", name, verdict)
		if verdict.text("level") == "suspicious" {
			suspicious = append(suspicious, name+": "+verdict.text("reasons.0.code"))
		}
	}
	for _, row := range rows(table) {
		want = append(want, row["file"]+": "+row["reason"])
	}
	s.expectSet("suspicious", suspicious, want)
}
