package features

import (
	"net/http"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// fileSteps carry files into the browser and out of it.
func (s *uiSteps) fileSteps(sc scenarioContext) {
	sc.Step(`^they drop `+quoted+`, a bundle in which `+quoted+` indicates `+quoted+`, with a link type that does not exist$`, func(file, sign, malware string) {
		objects := uiIndication(s.expand(sign), s.expand(malware))
		objects[0]["x_platform_investigation_origin"], objects[0]["x_platform_investigation_link_type"] = "sensor", "certain"
		s.parcel = bundleOf(objects...)
		s.drop(file, s.parcel.body)
	})
	sc.Step(`^they drop `+quoted+`, a harmless file$`, func(name string) {
		content := (&sampleSteps{world: s.world}).file(name)
		s.words["its SHA-256"] = sampleHashes(content)["sha256"]
		s.drop(name, content)
	})
	sc.Step(`^they saw a progress bar for `+quoted+`$`, func(job string) { s.reads(job+": ", "progress") })
	sc.Step(`^`+quoted+` learns meanwhile that this malware uses `+quoted+`$`, func(by, name string) {
		tool := dated("tool", "name", name)
		s.uiIngest(s.as(by), tool, dated("relationship", "relationship_type", "uses", "source_ref", idOf(s.parcel.objects[1]), "target_ref", idOf(tool)))
	})
	sc.Step(`^`+quoted+` is told of a process that ran `+quoted+`$`, func(by, command string) {
		s.uiIngest(s.as(by), stixObject("process", "command_line", command))
	})

	sc.Step(`^the downloaded pack verifies against the downloaded key and checkpoint$`, func() {
		key, err := os.ReadFile(s.downloaded("key.txt"))
		s.must(err)
		checkpoint, err := os.ReadFile(s.downloaded("checkpoint-*.txt"))
		s.must(err)
		_, err = (&auditSteps{world: s.world}).verify(s.downloaded("*.zip"), key, checkpoint)
		s.must(err)
	})
	sc.Step(`^they replay the downloaded pack, and log in to it$`, func() {
		replay := s.replayOf(s.downloaded("*.zip")).start()
		// The open page must not ask the first server for more once the second is the only origin.
		s.press("Log out")
		s.reads("User name", "text")
		s.browser.settle()
		s.browser.do(chromedp.Navigate("about:blank"))
		s.server, s.callers["replay"] = replay.Server, replay.auditor
		s.browser.visit("/")
		s.logIn("replay")
	})
}

// uiIndication is an indicator, a malware, and the relationship between them.
func uiIndication(sign, name string) []object {
	from, to := indicator("name", sign, "description", sign, "labels", []string{sign}), dated("malware", "name", name, "is_family", true)
	return []object{from, to, dated("relationship", "relationship_type", "indicates", "source_ref", idOf(from), "target_ref", idOf(to))}
}

func (w *world) uiIngest(by *caller, objects ...object) {
	w.act(by, http.MethodPost, "/ingest", bundleOf(objects...).body)
}

// drop drags a file from the desktop onto the page.
func (s *uiSteps) drop(name string, content []byte) { s.dropOn("dropZone", name, content) }

func (s *uiSteps) dropOn(place, name string, content []byte) {
	path := filepath.Join(s.tempDir(), name)
	s.must(os.WriteFile(path, content, 0o600))
	s.browser.settle()
	s.browser.ask("recordProgress")
	at := s.browser.find(place)
	const copying = 1
	for _, kind := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		_, err := chromedp.Call(s.browser.tab, input.DispatchDragEvent, input.DispatchDragEventParams{
			Type: kind, X: at.number("x"), Y: at.number("y"),
			Data: &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: copying},
		})
		s.must(err)
	}
}

// downloaded waits for a file, which Chromium gives its name only once it is whole.
func (s *uiSteps) downloaded(pattern string) (path string) {
	s.eventually("the download of "+pattern, func() bool {
		found, err := filepath.Glob(filepath.Join(s.browser.downloads, pattern))
		s.must(err)
		if len(found) == 0 {
			return false
		}
		path = found[0]
		info, err := os.Stat(path)
		return err == nil && info.Size() > 0
	})
	return path
}
