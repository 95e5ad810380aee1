package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// uiBrowser is a headless Chromium with an empty profile and one tab.
type uiBrowser struct {
	*world
	tab       context.Context
	downloads string
	watch     *uiWatch
}

func (w *world) startBrowser() *uiBrowser {
	shell, _ := exec.LookPath("chromium-headless-shell") // the same engine, without the window that takes a second to start
	program, err := exec.LookPath(cmp.Or(os.Getenv("CUSTODY_TEST_CHROMIUM"), shell, "chromium"))
	if err != nil {
		w.t.Skipf("skipped: install Chromium, or name it in CUSTODY_TEST_CHROMIUM: %v", err)
	}
	if strings.Contains(string(w.uiPage()), "built without the web UI") {
		w.t.Skip(`skipped: the binary has no web UI; "make ui" bundles it`)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// In a process of its own, the report's frame would be out of the watch's sight.
		chromedp.Flag("disable-features", "Translate,IsolateSandboxedIframes"),
	)
	b := &uiBrowser{world: w, downloads: w.tempDir(), watch: &uiWatch{awaited: map[network.RequestID]bool{}}}
	allocator, release := chromedp.NewExecAllocator(w.ctx, options...)
	b.tab, _ = chromedp.NewContext(allocator, chromedp.WithListener(b.watch.hear))
	w.later(func() error {
		defer release()
		return errors.Join(b.watch.verdict(), chromedp.Cancel(b.tab))
	})
	b.do()
	_, err = chromedp.CallBrowser(b.tab, browser.SetDownloadBehavior,
		browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads})
	w.must(err)
	return b
}

func (w *world) uiPage() []byte {
	answer, err := w.server.Client().Do(w.ctx, http.MethodGet, "/ui/", nil)
	w.must(err)
	return answer.Body
}

func (b *uiBrowser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.must(chromedp.Do(b.tab, actions...))
}

// visit enters an address of the scenario's server, which becomes the one origin that the page may talk to.
func (b *uiBrowser) visit(path string) {
	b.watch.admit(b.server.URL())
	b.do(chromedp.Navigate(b.server.URL() + path))
	b.settle()
}

// deafen opens the page again without the change stream, so that it goes stale as it does behind a proxy that drops streams.
func (b *uiBrowser) deafen() {
	_, err := chromedp.Call(b.tab, page.AddScriptToEvaluateOnNewDocument,
		page.AddScriptToEvaluateOnNewDocumentParams{Source: `navigator.locks.request = () => new Promise(() => {})`})
	b.must(err)
	b.visit(b.ask("address").String())
}

// ask calls a function of uiEyes in the page.
func (b *uiBrowser) ask(function string, args ...any) value { return b.askIn(0, function, args...) }

func (b *uiBrowser) askIn(frame runtime.ExecutionContextID, function string, args ...any) value {
	call := fmt.Sprintf("(async () => {%s\nreturn JSON.stringify(await %s(...(%s ?? [])) ?? null)})()", uiEyes, function, encode(args))
	text, err := chromedp.Run(b.tab, chromedp.Evaluate[string](call, chromedp.EvalAwaitPromise, func(p *runtime.EvaluateParams) { p.ContextID = frame }))
	b.must(err)
	answer, err := parse([]byte(text))
	b.must(err)
	return answer
}

// askFrame is ask for the page's frame, and gives null while there is none.
func (b *uiBrowser) askFrame(function string) value {
	tree, err := chromedp.Call(b.tab, page.GetFrameTree, struct{}{})
	b.must(err)
	if len(tree.FrameTree.ChildFrames) == 0 || !strings.HasPrefix(tree.FrameTree.ChildFrames[0].Frame.URL, b.server.URL()) {
		return value{}
	}
	inside, err := chromedp.Call(b.tab, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: tree.FrameTree.ChildFrames[0].Frame.ID})
	b.must(err)
	return b.askIn(inside.ExecutionContextID, function)
}

// until is eventually, but ends at the first fault of the page, and shows the page when it gives up.
func (b *uiBrowser) until(what string, holds func() bool) {
	for deadline := time.Now().Add(patience); !holds(); b.ask("painted") {
		b.must(b.watch.verdict())
		if time.Now().After(deadline) {
			b.t.Fatalf("waited %s for %s, at %s, which reads:\n%.3000s", patience, what, b.ask("address"), b.ask("text"))
		}
	}
}

// find waits for a function of uiEyes to give something.
func (b *uiBrowser) find(function string, args ...any) (found value) {
	b.until(fmt.Sprintf("%s %q", function, args), func() bool {
		found = b.ask(function, args...)
		return found.raw != nil
	})
	return found
}

// settle waits until the page is painted and awaits no answer, so that nothing moves under the mouse.
func (b *uiBrowser) settle() {
	b.until("the page to settle", func() bool {
		sent, awaited := b.watch.traffic()
		loading := b.ask("loading").String() == "true"
		sentSince, _ := b.watch.traffic()
		return awaited == 0 && sentSince == sent && !loading
	})
}

// click aims the mouse at the point that a function of uiEyes gives.
func (b *uiBrowser) click(function string, args ...any) {
	b.settle()
	at := b.find(function, args...)
	b.do(chromedp.MouseClickXY(at.number("x"), at.number("y")))
}

// uiWatch hears everything that the tab does, and keeps what no page may ever do.
type uiWatch struct {
	mu     sync.Mutex
	origin string
	// provider is where a sign-on may take the whole tab. No page may fetch from it.
	provider string
	faults   []string
	sent     int
	awaited  map[network.RequestID]bool
}

func (u *uiWatch) hear(event any) {
	u.mu.Lock()
	defer u.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		u.faults = append(u.faults, "uncaught exception: "+cmp.Or(e.ExceptionDetails.Exception, &runtime.RemoteObject{}).Description)
	case *page.EventJavascriptDialogOpening:
		u.faults = append(u.faults, "a script opened a dialog: "+e.Message)
	case *log.EventEntryAdded:
		// The network's errors are the API's refusals, which the page puts into words. The others include every breach of a policy.
		if e.Entry.Level == "error" && e.Entry.Source != "network" {
			u.faults = append(u.faults, "the browser objected: "+e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		u.request(e)
	case *network.EventResponseReceived:
		delete(u.awaited, e.RequestID)
	case *network.EventLoadingFailed:
		delete(u.awaited, e.RequestID)
	case *page.EventFrameNavigated:
		if e.Frame.ParentID == "" {
			clear(u.awaited)
		}
	}
}

func (u *uiWatch) request(e *network.EventRequestWillBeSent) {
	// Chromium draws the icons of its own form controls from data: addresses, which reach no host.
	own := []string{u.origin + "/", "blob:" + u.origin + "/", "data:"}
	if u.provider != "" && e.Type == network.ResourceTypeDocument {
		own = append(own, u.provider+"/")
	}
	if !slices.ContainsFunc(own, func(prefix string) bool { return strings.HasPrefix(e.Request.URL, prefix) }) {
		u.faults = append(u.faults, "request to another origin: "+e.Request.URL)
	}
	if e.Type == network.ResourceTypeFetch || e.Type == network.ResourceTypeXHR {
		u.sent++
		u.awaited[e.RequestID] = true
	}
}

func (u *uiWatch) admit(origin string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.origin = origin
}

func (u *uiWatch) traffic() (sent, awaited int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.sent, len(u.awaited)
}

// verdict hands over the faults so far, and forgets them.
func (u *uiWatch) verdict() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	faults := u.faults
	u.faults = nil
	if len(faults) == 0 {
		return nil
	}
	return errors.New(strings.Join(faults, "\n"))
}
