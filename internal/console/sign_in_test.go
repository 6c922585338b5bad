package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// signsIn reports whether a token is a session of the console at site, or can be traded for one.
func signsIn(t *testing.T, site, token string) (ok bool) {
	t.Helper()
	for path, body := range map[string]string{"session": `{"token":"` + token + `"}`, "totp/begin": "{}"} {
		r := must(http.NewRequestWithContext(t.Context(), http.MethodPost, site+"api/"+path, strings.NewReader(body)))
		r.Header.Set("Origin", strings.TrimSuffix(site, "/"))
		r.Header.Set("Authorization", "Bearer "+token)
		reply, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(r)
		check(t, err)
		check(t, reply.Body.Close())
		ok = ok || reply.StatusCode == http.StatusOK
	}
	return ok
}

func TestAProgramThatTakesThePortGetsNoSession(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first, second, third := newProcess(t, dir), newProcess(t, dir), newProcess(t, dir)
	link := must(first.Link(t.Context(), ""))
	site, _, _ := strings.Cut(link, "#")
	open := openTab(t, link)
	open.await("#connection", "Live")
	late := open.another(site)
	late.await("#connection", "Live")
	// Neither tab hears of what follows, as if they were hidden.
	const doze = `window.realFetch ??= fetch, window.woken = Promise.withResolvers(), fetch = (...all) => woken.promise.then(() => realFetch(...all)), true`
	evaluate[bool](open, doze)
	evaluate[bool](late, doze)
	first.Close()
	other := stranger(t, "127.0.0.1", must(lastPort(dir)))
	late.do(chromedp.Reload())
	left := evaluate[string](late, `Object.values({...sessionStorage, ...localStorage}).join()`)
	other.Close()
	check(t, second.serveIfFree(t.Context()))
	if signsIn(t, site, left) {
		t.Error("a reload has left the stranger's page a way in")
	}

	evaluate[bool](open, `woken.resolve(), true`)
	second.ask(t, mail(`"Hello"`))
	open.await("title", "(1) Waiting")
	evaluate[bool](late, `window.heard = [], window.tabs = new BroadcastChannel("mcpgate"), tabs.onmessage = (e) => heard.push(e.data), tabs.postMessage({wanted: "x"}), true`)
	clicked := open.ctrlClick(`#nav [href="#grants"]`)
	clicked.await("[data-page=grants] h1", "Grants")
	clicked.do(chromedp.Reload())
	clicked.await("#connection", "Live")
	if heard := evaluate[string](late, `JSON.stringify(heard.filter((m) => !m.signedIn))`); heard != "[]" {
		t.Errorf("the stranger's page was told %s", heard)
	}

	evaluate[bool](open, doze)
	second.Close()
	other = stranger(t, "127.0.0.1", must(lastPort(dir)))
	evaluate[bool](late, `navigator.serviceWorker.register("worker.js").then(() => true)`)
	other.Close()
	check(t, third.serveIfFree(t.Context()))
	evaluate[bool](open, `woken.resolve(), true`)
	open.await(".empty", "service worker")
}

// ctrlClick returns the tab that a link opens in.
func (b tab) ctrlClick(selector string) tab {
	b.t.Helper()
	href := evaluate[string](b, `document.querySelector(%q).href`, selector)
	at := evaluate[[2]float64](b, `{const box = document.querySelector(%q).getBoundingClientRect(); [box.x + 5, box.y + 5]}`, selector)
	b.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ButtonModifiers(chromedp.ModifierCtrl)))
	var id target.ID
	eventually(b.t, "a new tab", func() bool {
		for _, info := range must(chromedp.Targets(b.ctx)) {
			if info.URL == href {
				id = info.TargetID
			}
		}
		return id != ""
	})
	ctx, endTab := chromedp.NewContext(b.ctx, chromedp.WithTargetID(id))
	b.t.Cleanup(endTab)
	return tab{b.t, ctx}
}
