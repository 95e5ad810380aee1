package features

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/samples/virustotal/virustotaltest"
)

func (s *sampleSteps) engineSteps(sc scenarioContext) {
	sc.Step(`^the folder `+quoted+` holds the rule file `+quoted+`:$`, func(folder, name string, text *godog.DocString) {
		s.must(os.WriteFile(filepath.Join(s.folder(folder), name), []byte(text.Content+"\n"), 0o600))
	})
	sc.Step(`^an empty folder `+quoted+`$`, func(name string) { s.folder(name) })
	sc.Step(`^the signature scanner is installed$`, func() { s.needs("yara") })
	sc.Step(`^a sample server started with `+quoted+`$`, func(settings string) { s.serve(configure(s.newServer(), s.fill(settings))) })
	sc.Step(`^the sample server is restarted with `+quoted+`$`, func(settings string) {
		s.must(retire(s.server))
		s.must(configure(s.server, s.fill(settings)).Start(s.ctx))
	})
	sc.Step(`^start-up has told the operator of `+quoted+`$`, func(words string) {
		for _, word := range split(words) {
			s.require(strings.Contains(s.server.Log.String(), word), "the log does not name %s:\n%s", word, s.server.Log.Tail())
		}
	})
	sc.Step(`^the server's log never mentions the (?:archive password|engine's key) `+quoted+`$`, func(secret string) {
		s.require(!strings.Contains(s.server.Log.String(), s.fill(secret)), "the log holds %q", secret)
	})

	findings := func(name string) value {
		a := s.analysis(name)
		return s.get(a.by, a.path()+"/static")
	}
	sc.Step(`^the static findings of `+quoted+` read:$`, func(name string, table *godog.Table) { s.reads(findings(name), table) })
	sc.Step(`^the static findings of `+quoted+` list the imports `+quoted+`$`, func(name, want string) { s.imports(findings(name), split(want)) })
	sc.Step(`^the static findings of `+quoted+` lack the capability `+quoted+`$`, func(name, rule string) {
		s.expectList("capabilities", column(where(findings(name).at("capa_capabilities").list(), "rule", rule), "rule"), nil)
	})
	sc.Step(`^the capability `+quoted+` of `+quoted+` reads:$`, func(rule, name string, table *godog.Table) {
		found := where(findings(name).at("capa_capabilities").list(), "rule", rule)
		s.require(len(found) == 1, "the capabilities are %s", findings(name).at("capa_capabilities"))
		s.reads(found[0], table)
	})
	sc.Step(`^the static findings of `+quoted+` list (\d+) URLs, sorted and unique$`, func(name string, count int) {
		urls := sampleTexts(findings(name).at("strings_summary.urls"))
		s.require(len(urls) == count && slices.IsSorted(urls) && len(slices.Compact(urls)) == count, "there are %d: %.300q", len(urls), strings.Join(urls, " "))
	})

	sc.Step(`^the neighbours of `+quoted+sampleWith+` are `+quoted+`$`, s.neighbours)
	sc.Step(`^`+quoted+` is no near duplicate of anything, in either flavour$`, func(name string) {
		s.expect(s.record(name), "near_duplicate_of", nil, "near_duplicate_score", nil)
		for _, flavour := range []string{"byte", "opcode"} {
			s.neighbours(name, "threshold=0.85&flavour="+flavour, "")
		}
	})
	sc.Step(`^the nearest neighbour of `+quoted+` reads:$`, func(name string, table *godog.Table) {
		a := s.analysis(name)
		neighbours := s.get(a.by, a.path()+"/similar").at("items").list()
		s.require(len(neighbours) > 0, "%s has no neighbour", name)
		s.reads(neighbours[0], table)
	})
	s.reputationSteps(sc)
}

func (s *sampleSteps) folder(name string) string {
	if s.places[name] == "" {
		s.places[name] = s.tempDir()
	}
	return s.places[name]
}

func sampleTexts(list value) (texts []string) {
	for _, item := range list.list() {
		texts = append(texts, item.String())
	}
	return texts
}

// imports takes each as library!function, since a library's name has dots in it.
func (s *sampleSteps) imports(findings value, imports []string) {
	for _, wanted := range imports {
		library, function, _ := strings.Cut(wanted, "!")
		s.require(slices.Contains(sampleTexts(value{findings.at("imports").fields()[library]}), function), "%s is not among %.900s", wanted, findings.at("imports"))
	}
}

// neighbours takes each as a file's name and its relation, best first.
func (s *sampleSteps) neighbours(name, query, want string) {
	a, asked := s.analysis(name), s.fields(query)
	items := s.get(a.by, a.path()+"/similar?"+query).at("items")
	s.require(items.raw != nil, "the items are null")
	var got []string
	for _, item := range items.list() {
		neighbour := s.get(a.by, "/analyses/"+item.text("analysis_id"))
		s.expect(item, "sample_sha256", neighbour.text("sample_hash_sha256"))
		s.require(s.fits(item.at("similarity"), "from "+cmp.Or(asked["threshold"], "0.5")+" to 1") &&
			s.fits(item.at("flavour"), "like ^("+cmp.Or(asked["flavour"], "byte|opcode")+")$") &&
			(item.number("similarity") >= 0.85) == (item.text("relation") == "near_duplicate"), "the item is %s", item)
		got = append(got, neighbour.text("sample_name")+" "+item.text("relation"))
	}
	s.expectList("neighbours", got, split(want))
}

func (s *sampleSteps) reputationSteps(sc scenarioContext) {
	var (
		service *virustotaltest.Server
		slowed  time.Time
	)
	sc.Step(`^a stand-in for VirusTotal that takes the key `+quoted+`$`, func(key string) {
		service = virustotaltest.New(key)
		s.later(func() error { service.Close(); return nil })
		s.places["VirusTotal"] = service.URL
	})
	sc.Step(`^(\d+) of VirusTotal's (\d+) engines called `+quoted+` malicious on (\S+)$`, func(malicious, engines int, name, day string) {
		analysed, err := time.Parse(time.DateOnly, day)
		s.must(err)
		service.Know(sampleHashes(s.file(name))["sha256"], virustotaltest.Report{Malicious: malicious, Undetected: engines - malicious, Analysed: analysed})
	})
	sc.Step(`^VirusTotal's quota is used up$`, func() {
		service.Delay(0)
		service.Fail(http.StatusTooManyRequests)
	})
	sc.Step(`^VirusTotal takes a minute to answer$`, func() {
		service.Delay(time.Minute)
		slowed = time.Now()
	})
	sc.Step(`^the upload waited for VirusTotal under (\d+) seconds$`, func(seconds int) {
		s.require(time.Since(slowed) < time.Duration(seconds)*time.Second, "it took %s", time.Since(slowed))
	})
	sc.Step(`^VirusTotal has been asked only for the hashes of `+quoted+`$`, func(names string) {
		var want []string
		for _, name := range split(names) {
			want = append(want, "GET /api/v3/files/"+sampleHashes(s.file(name))["sha256"])
		}
		s.expectList("requests", service.Requests(), want)
	})
}
