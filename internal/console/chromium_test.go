package console

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/mcpgate/mcpgate/internal/testing/need"
)

// tab is a page in real Chromium. A script error or a breach of the content policy fails its test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T, link string) tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	need.Available(t, "chromium", err)
	// A killed Chromium leaves a folder in TMPDIR. That holds a socket, for whose path t.TempDir is too long.
	scratch := must(os.MkdirTemp("", "tab"))
	t.Cleanup(func() { _ = os.RemoveAll(scratch) })
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Env("TMPDIR="+scratch),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost"), chromedp.WindowSize(1180, 900),
		chromedp.WSURLReadTimeout(90*time.Second)) // a first start reads all of it from disk
	ctx, endTime := context.WithTimeout(context.Background(), 4*time.Minute)
	ctx, endBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, endTab := chromedp.NewContext(ctx)
	b := tab{t, ctx}
	b.do()
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.IsException() || m.Source == "security" {
				t.Errorf("the browser says: %s", m)
			}
		}
	}()
	t.Cleanup(func() {
		endTab()
		endBrowser()
		endTime()
		<-read
	})
	b.do(chromedp.Navigate(link))
	evaluate[bool](b, `{const box = document.getElementById("notice"); window.notices = [];
		if (box) new MutationObserver(() => notices.push(box.textContent)).observe(box, {childList: true}); true}`)
	return b
}

// another opens a second tab of the same browser.
func (b tab) another(link string) tab {
	b.t.Helper()
	ctx, endTab := chromedp.NewContext(b.ctx)
	b.t.Cleanup(endTab)
	other := tab{b.t, ctx}
	other.do(chromedp.Navigate(link))
	return other
}

func TestATabLeavesNothingInTheTempFolder(t *testing.T) {
	temp := must(os.MkdirTemp("", ""))
	t.Cleanup(func() { _ = os.RemoveAll(temp) })
	if len(temp) > 40 {
		t.Skip("the temp folder's path is too long for Chromium's socket")
	}
	t.Setenv("TMPDIR", temp)
	t.Run("tab", func(t *testing.T) { openTab(t, "about:blank") })
	if left := must(filepath.Glob(filepath.Join(temp, "*org.chromium*"))); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	check(b.t, chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](b tab, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	check(b.t, err)
	return value
}

func (b tab) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, `[...document.querySelectorAll(%q)].filter(e => !e.closest("[hidden]")).map(e => e.textContent).join("|")`, selector)
}

func (b tab) count(selector string) int {
	b.t.Helper()
	return evaluate[int](b, `document.querySelectorAll(%q).length`, selector)
}

func (b tab) await(selector, text string) {
	b.t.Helper()
	failed := true
	defer func() {
		if failed {
			b.t.Logf("the page says: %s", b.text("body"))
		}
	}()
	eventually(b.t, selector+" with "+text, func() bool { return b.count(selector) > 0 && strings.Contains(b.text(selector), text) })
	failed = false
}

// said waits for a notice, which may have gone again by the time that a busy machine looks.
func (b tab) said(text string) {
	b.t.Helper()
	eventually(b.t, "the notice "+text, func() bool { return strings.Contains(evaluate[string](b, `String(window.notices)`), text) })
}

func (b tab) awaitGone(selector string) {
	b.t.Helper()
	eventually(b.t, "the end of "+selector, func() bool { return b.count(selector) == 0 })
}

func (b tab) top(selector string) float64 {
	b.t.Helper()
	return evaluate[float64](b, `document.querySelector(%q).getBoundingClientRect().top`, selector)
}

// click aims at a point, so it waits for the diffs that would move its target.
func (b tab) click(selector string) {
	b.t.Helper()
	selector += ":not([aria-disabled])"
	b.await(selector, "")
	eventually(b.t, "the open diffs", func() bool { return !strings.Contains(b.text("details[open] > .body > .muted"), "Loading") })
	// A button that has just moved takes no click, so a person would click again.
	eventually(b.t, "a click on "+selector, func() bool {
		if !evaluate[bool](b, `window.missed = true, addEventListener("click", e => window.missed = !e.target.closest(%q), {capture: true, once: true}),
			!!document.querySelector(%[1]q)`, selector) {
			return false
		}
		b.do(chromedp.Click(chromedp.CSS(selector)))
		missed, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`!!window.missed`))
		return err != nil || !missed // an error means that the click has led to another page
	})
}

func (b tab) choose(choice string) {
	b.t.Helper()
	b.click(".answers:not([aria-busy]) [data-choice=" + choice + "]")
}

// enter replaces what a field holds, and presses Enter.
func (b tab) enter(selector, text string) {
	b.t.Helper()
	b.await(selector, "")
	evaluate[string](b, `document.querySelector(%q).value = ""`, selector)
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text+"\r"))
}

func (b tab) pick(selector, value string) {
	b.t.Helper()
	evaluate[bool](b, `{const e = document.querySelector(%q); e.value = %q; e.dispatchEvent(new Event("change", {bubbles: true}))}`, selector, value)
}

func (b tab) visit(page string) {
	b.t.Helper()
	b.click(`#nav [href="#` + page + `"]`)
	b.await("[data-page="+page+"] h1", "")
}

// look checks that the page fits a phone. With MCPGATE_SCREENSHOTS naming a folder, it also saves pictures there.
func (b tab) look(name string) {
	b.t.Helper()
	for _, view := range []struct {
		name, scheme  string
		width, height int64
	}{{"phone", "light", 375, 812}, {"dark", "dark", 1180, 900}, {"light", "light", 1180, 900}} {
		b.do(chromedp.EmulateViewport(view.width, view.height))
		if extra := evaluate[int](b, `document.documentElement.scrollWidth - innerWidth`); extra > 0 {
			b.t.Errorf("%s is %d pixels too wide for %s", name, extra, view.name)
		}
		if evaluate[bool](b, `document.querySelector("#notice p")?.getBoundingClientRect().top < document.getElementById("nav")?.getBoundingClientRect().bottom`) {
			b.t.Errorf("on %s the notice covers the navigation for %s", name, view.name)
		}
		if evaluate[bool](b, `[...document.querySelectorAll("#nav a")].some((link, i, all) => {
			const [here, next] = [link, all[i + 1] ?? link].map(a => { const text = new Range(); text.selectNode(a.firstChild); return text.getBoundingClientRect(); });
			return next.left > here.left && next.top === here.top && next.left - here.right < 8;
		})`) {
			b.t.Errorf("on %s the pages' names run together for %s", name, view.name)
		}
		if folder := os.Getenv("MCPGATE_SCREENSHOTS"); folder != "" {
			must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
			}))
			evaluate[bool](b, `document.getElementById("notice")?.replaceChildren(), true`)
			picture := must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot()))
			check(b.t, os.WriteFile(filepath.Join(folder, name+"-"+view.name+".png"), picture, 0o600))
		}
	}
}
