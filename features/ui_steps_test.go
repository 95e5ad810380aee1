package features

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/cucumber/godog"
)

// uiSteps is shared by the files of this area. "They" is whoever sits at the browser.
type uiSteps struct {
	*world
	browser *uiBrowser
	// browsers are by who logged in at them. Steps use the one that was last turned to.
	browsers map[string]*uiBrowser
	// words are what a name in braces stands for in a step.
	words    map[string]string
	bookmark string
}

func (w *world) StepsUI(sc scenarioContext) {
	s := &uiSteps{world: w, browsers: map[string]*uiBrowser{}, words: map[string]string{}}
	sc.Step(`^a browser at `+quoted+`$`, s.open)
	sc.Step(`^`+quoted+` is logged in at a browser$`, func(name string) {
		s.open("/ui/investigations")
		s.logIn(name)
		s.browsers[name] = s.browser
	})
	sc.Step(`^at the browser of `+quoted+`$`, func(name string) {
		s.require(s.browsers[name] != nil, "%q is not logged in at a browser", name)
		s.browser = s.browsers[name]
	})
	sc.Step(`^their browser hears of no changes$`, func() { s.browser.deafen() })
	sc.Step(`^an admin ends the logins of `+quoted+`$`, func(name string) {
		w.call(w.as("admin"), http.MethodPatch, "/api/admin/users/"+w.as(name).id, object{"password": w.as(name).secret}, http.StatusOK)
	})
	sc.Step(`^they log in as `+quoted+`$`, s.logIn)
	sc.Step(`^they give `+quoted+` the password `+quoted+`$`, func(name, password string) { s.offerLogin(w.as(name).username, password) })
	sc.Step(`^\{(\w+)\} stands for `+quoted+`$`, func(name, text string) { s.words[name] = text })

	s.mouseSteps(sc)
	s.keyboardSteps(sc)
	s.valueSteps(sc)
	s.sightSteps(sc)
	s.fileSteps(sc)
	s.tourSteps(sc)
	s.pastSteps(sc)
	s.teamSteps(sc)
	s.adminSteps(sc)
	s.layoutSteps(sc)
	s.pageSteps(sc)
	s.signOnSteps(sc)
	s.sourceSteps(sc)
	s.alertSteps(sc)
	s.auditPageSteps(sc)
	s.reportedMailSteps(sc)

	sc.Step(`^the scenario would fail with `+quoted+` if the page (.+)$`, s.wouldFail)
}

func (s *uiSteps) mouseSteps(sc scenarioContext) {
	sc.Step(`^they go to `+quoted+`$`, func(area string) { s.browser.click("area", area) })
	sc.Step(`^they press `+quoted+`(?: and then `+quoted+`)?$`, func(first, second string) {
		s.press(first)
		if second != "" {
			s.press(second)
		}
	})
	sc.Step(`^they press `+quoted+` beside `+quoted+`$`, func(name, beside string) { s.browser.click("controlBeside", name, s.expand(beside)) })
	sc.Step(`^they click the node `+quoted+` on the canvas$`, func(label string) { s.browser.click("node", label) })
	sc.Step(`^they bookmark the page$`, func() { s.bookmark = s.browser.ask("address").String() })
	sc.Step(`^they open the bookmark$`, func() { s.browser.visit(s.bookmark) })
	sc.Step(`^they reload the page$`, s.reload)
	sc.Step(`^they use the back button$`, func() {
		s.browser.settle()
		s.browser.ask("history.back")
	})
}

func (s *uiSteps) keyboardSteps(sc scenarioContext) {
	sc.Step(`^they set `+quoted+` to `+quoted+`$`, s.fill)
	sc.Step(`^they set `+quoted+` to:$`, func(label string, text *godog.DocString) { s.fill(label, text.Content) })
	sc.Step(`^they search `+quoted+` for `+quoted+`$`, func(label, text string) {
		s.fill(label, text)
		s.keys(kb.Enter)
	})
	sc.Step(`^they fill in `+quoted+` and press `+quoted+`:$`, func(form, verb string, fields *godog.Table) {
		s.press(form)
		s.browser.settle()
		for _, row := range fields.Rows {
			if label, text := row.Cells[0].Value, row.Cells[1].Value; text == "ticked" {
				s.press(label)
			} else {
				s.fill(label, text)
			}
		}
		s.press(verb)
	})
	sc.Step(`^they type `+quoted+`$`, s.keys)
	sc.Step(`^they hit (Enter|Escape)$`, func(key string) { s.keys(map[string]string{"Enter": kb.Enter, "Escape": kb.Escape}[key]) })
	sc.Step(`^they tab to `+quoted+`$`, func(name string) {
		s.browser.settle()
		for tabs := 0; !s.focusIsOn(name); tabs++ {
			s.require(tabs < 60, "the Tab key never reaches %q", name)
			s.browser.do(chromedp.KeyEvent(kb.Tab))
		}
	})
	sc.Step(`^the focus is on `+quoted+`$`, func(name string) {
		s.browser.until("the focus to be on "+name, func() bool { return s.focusIsOn(name) })
	})
}

func (s *uiSteps) sightSteps(sc scenarioContext) {
	sc.Step(`^they see `+quoted+`(?: and `+quoted+`)?$`, func(first, second string) {
		s.reads(first, "text")
		s.reads(second, "text")
	})
	sc.Step(`^they see `+quoted+` beside `+quoted+`$`, func(text, beside string) { s.reads(text, "partText", s.expand(beside)) })
	sc.Step(`^they do not see `+quoted+`$`, func(text string) {
		s.browser.until(text+" to go", func() bool {
			s.browser.settle()
			return !uiSays(s.browser.ask("text"), s.expand(text))
		})
	})
	sc.Step(`^they are on the page `+quoted+`$`, func(title string) { s.reads(title, "heading") })
	sc.Step(`^they are alerted to `+quoted+`$`, func(text string) { s.reads(text, "alerts") })
	sc.Step(`^they see a chart in `+quoted+`$`, func(unit string) { s.reads(unit, "pictures") })
	sc.Step(`^the page is (dark|light)$`, func(theme string) { s.reads(theme, "brightness") })
	sc.Step(`^the preview shows `+quoted+`$`, func(text string) {
		s.browser.settle()
		s.browser.until("the preview to show "+text, func() bool { return uiSays(s.browser.askFrame("text"), s.expand(text)) })
		s.expectList("elements made from text", uiStrings(s.browser.askFrame("intruders")), nil)
	})
	sc.Step(`^they are shown a key that admits `+quoted+`$`, func(name string) {
		s.reads("shown only this once", "text")
		words := strings.Fields(s.browser.ask("text").String())
		s.words["key"] = words[slices.Index(words, "once.")+1]
		s.callers[name] = &caller{Client: s.server.Client().WithKey(s.words["key"])}
	})
}

func (s *uiSteps) open(path string) {
	s.browser = s.startBrowser()
	s.browser.visit(path)
}

func (s *uiSteps) reload() { s.browser.visit(s.browser.ask("address").String()) }

func (s *uiSteps) logIn(name string) {
	s.offerLogin(s.as(name).username, s.as(name).secret)
	s.reads("Log out", "text")
}

func (s *uiSteps) offerLogin(username, password string) {
	s.fill("User name", username)
	s.fill("Password", password)
	s.keys(kb.Enter)
}

func (s *uiSteps) expand(text string) string {
	for name, words := range s.words {
		text = strings.ReplaceAll(text, "{"+name+"}", words)
	}
	return text
}

func (s *uiSteps) press(name string) { s.browser.click("control", s.expand(name)) }

func (s *uiSteps) keys(keys string) {
	s.browser.settle()
	s.browser.do(chromedp.KeyEvent(keys))
}

// fill pastes its text, which is one event where typing is three a letter.
func (s *uiSteps) fill(label, text string) {
	s.browser.settle()
	if text = s.expand(text); s.browser.find("field", label, text).String() == "typed" {
		_, err := chromedp.Call(s.browser.tab, input.InsertText, input.InsertTextParams{Text: text})
		s.must(err)
	}
}

func (s *uiSteps) focusIsOn(name string) bool {
	return strings.HasPrefix(s.browser.ask("focused").String(), strings.ToLower(name))
}

// reads waits until what a function of uiEyes gives has this text in it.
func (s *uiSteps) reads(text, function string, args ...any) {
	text = s.expand(text)
	s.browser.until(`"`+text+`" in the `+function, func() bool { return uiSays(s.browser.ask(function, args...), text) })
}

// wouldFail proves the watch, whose silence every other scenario relies on.
func (s *uiSteps) wouldFail(fault, misdeed string) {
	elsewhere := httptest.NewServer(http.NotFoundHandler())
	defer elsewhere.Close()
	s.browser.ask("misbehave", misdeed, elsewhere.URL)
	var verdict error
	s.eventually("the watch to notice", func() bool {
		verdict = s.browser.watch.verdict()
		return verdict != nil
	})
	s.require(strings.Contains(verdict.Error(), fault), "the watch said: %v", verdict)
}

// uiSays ignores case and line breaks, which are the stylesheet's to choose.
func uiSays(shown value, text string) bool {
	plain := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	return shown.raw != nil && strings.Contains(plain(shown.String()), plain(text))
}

func uiStrings(list value) (texts []string) {
	for _, item := range list.list() {
		texts = append(texts, item.String())
	}
	return texts
}
