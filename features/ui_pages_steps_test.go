package features

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// pageSteps are for the overview, the search box and the rule editor.
func (s *uiSteps) pageSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` takes on `+quoted+`, which is overdue and has the task `+quoted+`$`, func(name, title, task string) {
		by := s.as(name)
		record := object{"title": title, "assignee_id": by.id, "severity": "high", "due_at": "2024-01-01T00:00:00Z"}
		id := s.call(by, http.MethodPost, investigations, record, http.StatusCreated).text("id")
		s.call(by, http.MethodPost, investigations+"/"+id+"/tasks", object{"title": task, "assignee_id": by.id}, http.StatusCreated)
	})
	sc.Step(`^the chart of `+quoted+` adds up to (\d+)$`, func(label string, want int) {
		s.browser.until(fmt.Sprintf("the chart of %s to add up to %d", label, want), func() bool { return s.chartSum(label) == want })
	})
	sc.Step(`^they paste into the search box (\d+) lines of domains, and `+quoted+`$`, func(lines int, last string) {
		var text strings.Builder
		for i := range lines {
			fmt.Fprintf(&text, "host-%d.example\n", i)
		}
		s.browser.settle()
		s.browser.ask("paste", "Search everything", text.String()+last)
	})
	sc.Step(`^the editor marks line (\d+), and colours `+quoted+` unlike `+quoted+`$`, func(line, one, other string) {
		s.browser.until("a mark at line "+line, func() bool { return s.browser.ask("markedLine").String() == line })
		first, second := s.browser.find("colourOf", one).String(), s.browser.find("colourOf", other).String()
		s.require(first != second, "both are %s", first)
	})
}

func (s *uiSteps) chartSum(label string) (sum int) {
	for _, picture := range uiStrings(s.browser.ask("pictures")) {
		if !strings.HasPrefix(picture, label) {
			continue
		}
		for _, day := range regexp.MustCompile(`: (\d+)`).FindAllStringSubmatch(picture, -1) {
			n, err := strconv.Atoi(day[1])
			s.must(err)
			sum += n
		}
	}
	return sum
}
