package features

import (
	"encoding/csv"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
)

func (s *uiSteps) adminSteps(sc scenarioContext) {
	sc.Step(`^they double-click `+quoted+`$`, func(name string) { s.doubleClick("control", name) })
	sc.Step(`^they double-click `+quoted+` beside `+quoted+`$`, func(name, beside string) { s.doubleClick("controlBeside", name, beside) })
	sc.Step(`^`+quoted+` has imported (\d+) indicators$`, func(by string, count int) {
		objects := make([]object, count)
		for i := range objects {
			objects[i] = indicator("name", fmt.Sprint("Sign ", i))
		}
		s.uiIngest(s.as(by), objects...)
	})
	sc.Step(`^\{(\w+)\} stands for the day of the first event$`, func(name string) {
		s.words[name] = s.get(s.as("admin"), "/api/audit/events?limit=1").text("items.0.time")[:len(time.DateOnly)]
	})
	sc.Step(`^the downloaded `+quoted+` has (\d+) rows$`, func(name string, count int) {
		content, err := os.ReadFile(s.downloaded(name))
		s.must(err)
		records, err := csv.NewReader(strings.NewReader(string(content))).ReadAll()
		s.must(err)
		s.require(len(records) == count+1, "it has %d lines, with its heading", len(records))
	})
	sc.Step(`^the command to verify runs as it is shown, in the folder of the downloads$`, func() {
		for _, file := range []string{"key.txt", "checkpoint-*.txt", "*.zip"} {
			s.downloaded(file)
		}
		s.verifyAsShown()
	})
}

func (s *uiSteps) layoutSteps(sc scenarioContext) {
	sc.Step(`^they open the list `+quoted+`$`, func(words string) { s.browser.click("summary", words) })
	sc.Step(`^they saw the upload of `+quoted+` progress$`, func(name string) { s.reads("Uploading "+name, "progress") })
	sc.Step(`^the list has (\d+) rows$`, func(count string) {
		s.browser.until(count+" rows", func() bool { return s.browser.ask("rowCount").String() == count })
	})
	sc.Step(`^the name `+quoted+` takes at most (\d+) lines$`, func(name string, most int) {
		s.browser.settle()
		lines := s.browser.find("linesOf", name).list()
		s.require(len(lines) <= most, "it takes %d", len(lines))
	})
	sc.Step(`^`+quoted+` is on the screen without scrolling$`, func(name string) {
		s.browser.settle()
		s.reads("true", "onFirstScreen", name)
	})
	sc.Step(`^the page shows no id$`, func() {
		s.browser.settle()
		text := s.browser.ask("text").String()
		s.require(!regexp.MustCompile(`\b[0-9a-f]{8}(\s|$|-[0-9a-f]{4}-[0-9a-f]{4})`).MatchString(text), "it reads:\n%s", text)
	})
}

// doubleClick leaves the page the time between two clicks that a hand does, in which an answer may come.
func (s *uiSteps) doubleClick(function string, args ...any) {
	s.browser.settle()
	at := s.browser.find(function, args...)
	click := chromedp.MouseClickXY(at.number("x"), at.number("y"))
	s.browser.do(click, chromedp.Sleep(200*time.Millisecond), click)
}
