package features

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const uiSource = "../http/ui/web/"

// axeEyes join uiEyes in the page. A report's preview is a frame that runs no script, so axe cannot enter it.
const axeEyes = `
window.judge = async () => {
  const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
  const { violations } = await axe.run(dialog ?? document, { iframes: false, preload: false, resultTypes: ["violations"] });
  const found = violations.map(({ id, nodes }) => id + ": " + nodes[0].html.slice(0, 160) + " " + nodes[0].failureSummary);
  const { scrollWidth, clientWidth } = dialog ?? document.documentElement;
  return scrollWidth > clientWidth ? [...found, "it is wider than the screen"] : found;
};
window.everyLink = () => [...document.querySelectorAll("a[href^='/ui/']")].map((link) => link.getAttribute("href"));
const openers = () => [...document.querySelectorAll("button[aria-haspopup=dialog]")].filter((button) => button.checkVisibility());
const labelOf = (button) => (button.closest("main") ? "" : "bar: ") + button.innerText;
window.dialogs = () => openers().map(labelOf);
window.openDialog = (label) => openers().find((button) => labelOf(button) === label).click();
window.dialogIsOpen = () => !!document.querySelector("dialog[open]");
// Some parts of a screen show only once a row, a node or a technique is chosen, or a summary is opened.
window.chooseFirst = () => {
  const choice = document.querySelector("main :is(li > button:only-child, button[aria-pressed=false], td:first-child > button)");
  if (choice && !choice.ariaHasPopup) return choice.click(), true;
};
window.unfold = () => [...document.querySelectorAll("main details")].slice(0, 3).forEach((details) => (details.open = true));
window.addNamelessButton = () => document.querySelector("main").append(document.createElement("button"));
`

// alertScreens are judged in a scenario of their own, so that neither comes near the limit on its time.
var alertScreens = regexp.MustCompile(`^/(alerts|sweeps|logs|siems|(admin/)?webhooks)\b`)

type axeSteps struct {
	*uiSteps
	demo *demoSteps
	// seen are the kinds of screen and dialog that were judged.
	seen       map[string]bool
	violations []string
	// ofAlerts says which of the two sets of screens is judged.
	ofAlerts bool
}

func (w *world) StepsAxe(sc scenarioContext) {
	s := &axeSteps{uiSteps: &uiSteps{world: w}, demo: &demoSteps{world: w}, seen: map[string]bool{}}
	sc.Step(`^a browser at the login of the demo, which axe passes$`, s.begin)
	sc.Step(`^axe judges the screens that the demo's tour shows to `+quoted+`$`, func(user string) {
		for _, link := range s.enterTour(user) {
			if screen := s.kindOf(link); !s.seen[screen] {
				s.browser.ask("turnTo", link)
				s.browser.settle()
				s.judge(screen)
			}
		}
	})
	sc.Step(`^axe judges every screen and dialog that the demo offers to `+quoted+`, but for those of alerts$`, s.crawlDemo)
	sc.Step(`^axe judges every screen and dialog of alerts, logs, sweeps, SIEMs and webhooks that `+quoted+` is offered$`, s.crawlAlerts)
	sc.Step(`^axe has found no violation, and no screen is wider than a phone$`, func() {
		w.require(len(s.violations) == 0, "of %d screens and dialogs:\n%s", len(s.seen), strings.Join(s.violations, "\n"))
	})
	sc.Step(`^axe has seen every route of (?:the rest|those)$`, s.expectEveryRoute)
	sc.Step(`^axe objects to a button without a name$`, func() {
		s.browser.ask("addNamelessButton")
		found := s.browser.ask("judge")
		w.require(uiSays(found, "button-name"), "axe found %s", found)
	})
}

func (s *axeSteps) readAxe() []byte {
	axe, err := os.ReadFile(uiSource + "node_modules/axe-core/axe.min.js")
	if errors.Is(err, fs.ErrNotExist) {
		s.t.Skip(`skipped: axe-core is not installed; "make ui" installs it`)
	}
	s.must(err)
	return axe
}

// load lasts until the browser leaves the page. What the debugger evaluates is not subject to the page's policy.
func (s *axeSteps) load(axe []byte) {
	_, err := chromedp.Run(s.browser.tab, chromedp.Evaluate[bool](fmt.Sprintf("%s;\n{%s};true", axe, axeEyes)))
	s.must(err)
}

func (s *axeSteps) begin() {
	axe := s.readAxe()
	s.demo.startAndAwait()
	s.browser = s.startBrowser()
	origin := s.demo.printed(`ready at (\S+)/ui`)
	s.browser.watch.admit(origin)
	s.browser.do(chromedp.Navigate(origin + "/ui/"))
	s.browser.settle()
	s.load(axe)
	s.judge("the login")
	s.require(len(s.violations) == 0, "%s", strings.Join(s.violations, "\n"))
}

// enterTour logs in, and returns the tour's links, which lead to the fullest screen of each kind.
func (s *axeSteps) enterTour(user string) []string {
	s.offerLogin(user, s.demo.printed(`Password: (\S+)`))
	s.reads("Log out", "text")
	return append(regexp.MustCompile(`/ui/\S+`).FindAllString(s.demo.tour.String(), -1), "/ui/")
}

func (s *axeSteps) crawlDemo(user string) { s.crawl(append(s.enterTour(user), "/ui/no-such-page")) }

// crawlAlerts first gives each screen something to show. The feed server is no SIEM, so the sweep is incomplete.
func (s *axeSteps) crawlAlerts(name string) {
	axe, by, outside := s.readAxe(), s.as(name), s.feeds().SetFile("/outside", []byte("thanks"))
	s.call(by, http.MethodPost, "/api/admin/webhooks", object{"url": outside, "events": []string{"alert.opened"}}, http.StatusCreated)
	s.call(by, http.MethodPost, "/api/siems", object{"name": "Archive", "url": outside, "index": "logs-*"}, http.StatusCreated)
	s.call(by, http.MethodPost, "/logs", []byte(`{"query": "nightjar.example"}`+"\n{broken\n"), http.StatusOK)
	sweep := s.call(by, http.MethodPost, "/api/sweeps", object{"values": []string{"nightjar.example"}}, http.StatusAccepted).text("job_id")
	s.eventually("the sweep to end", func() bool { return s.get(by, "/api/jobs/"+sweep).text("status") == "success" })
	s.open("/ui/")
	s.logIn(name)
	s.load(axe)
	s.ofAlerts = true
	s.crawl([]string{"/ui/sweeps?job=" + sweep, "/ui/admin/webhooks"})
}

func (s *axeSteps) crawl(queue []string) {
	for ; len(queue) > 0; queue = queue[1:] {
		screen := s.kindOf(queue[0])
		if s.seen[screen] || alertScreens.MatchString(screen) != s.ofAlerts {
			continue
		}
		s.browser.ask("turnTo", queue[0])
		s.browser.settle()
		s.browser.ask("unfold")
		queue = append(queue, s.judgeScreen(screen, screen)...)
		if s.browser.ask("chooseFirst").raw != nil {
			s.browser.settle()
			queue = append(queue, s.judgeScreen(screen, screen+" with a choice made")...)
		}
	}
}

// kindOf is the same for addresses that differ only in their ids and filters. All of the past is one kind.
func (s *axeSteps) kindOf(link string) string {
	address, err := url.Parse(link)
	s.must(err)
	if address.Query().Get("as_of") != "" {
		return "the past"
	}
	ids := regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}|\b\d+$|[^/]*[.%:][^/]*`)
	return ids.ReplaceAllString(strings.TrimPrefix(address.EscapedPath(), "/ui"), "ID")
}

// judgeScreen judges what is shown and each dialog that is new on it, and gives its links.
func (s *axeSteps) judgeScreen(screen, state string) []string {
	s.judge(state)
	links := uiStrings(s.browser.ask("everyLink"))
	area, _, _ := strings.Cut(strings.TrimPrefix(screen, "/"), "/")
	for _, label := range uiStrings(s.browser.ask("dialogs")) {
		dialog := fmt.Sprintf("the dialog %q of %s", label, screen)
		if strings.HasPrefix(label, "bar: ") {
			dialog = fmt.Sprintf("the dialog %q", label)
		} else if strings.Contains(screen, "/ID") && s.seen[fmt.Sprintf("the dialog %q of /%s/ID", label, area)] {
			continue
		}
		if s.seen[dialog] {
			continue
		}
		s.browser.ask("openDialog", label)
		s.reads("true", "dialogIsOpen")
		s.browser.settle()
		s.judge(dialog)
		s.browser.do(chromedp.KeyEvent(kb.Escape))
		s.reads("false", "dialogIsOpen")
	}
	return links
}

func (s *axeSteps) judge(screen string) {
	s.seen[screen] = true
	for _, look := range []struct {
		theme string
		width int64
	}{{"dark", 390}, {"light", 1280}} {
		_, err := chromedp.Call(s.browser.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.theme}},
		})
		s.must(err)
		s.browser.do(chromedp.EmulateViewport(look.width, 850))
		s.browser.ask("painted")
		s.reads(look.theme, "brightness")
		for _, violation := range uiStrings(s.browser.ask("judge")) {
			s.violations = append(s.violations, fmt.Sprintf("%s, %s: %s", screen, look.theme, strings.Join(strings.Fields(violation), " ")))
		}
	}
}

// expectEveryRoute reads the routes from the router's source: a case for each area, which may go on to an id and a part.
func (s *axeSteps) expectEveryRoute() {
	source, err := os.ReadFile(uiSource + "src/main.tsx")
	s.must(err)
	routes := regexp.MustCompile(`(?s)case "([\w-]+)":(.*?);\n`).FindAllStringSubmatch(string(source), -1)
	s.require(len(routes) > 0, "main.tsx has no routes")
	seen := slices.Sorted(maps.Keys(s.seen))
	for _, route := range routes {
		wanted := "/" + route[1]
		if alertScreens.MatchString(wanted) != s.ofAlerts {
			continue
		}
		for _, step := range []string{`\bid\b`, `\bpart\b`} {
			if regexp.MustCompile(step).MatchString(route[2]) {
				wanted += `/[^/ ]+`
			}
		}
		s.require(slices.ContainsFunc(seen, regexp.MustCompile("^"+wanted+"$").MatchString), "nothing led to %s, only to %q", wanted, seen)
	}
}
