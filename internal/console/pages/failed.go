package pages

import (
	"fmt"
	"html"
	"net/http"
)

const failedPage = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Not signed in · mcpgate</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="base.css">
<header class="top"><span class="brand"><img src="icon.svg" alt="" width="24" height="24">mcpgate</span></header>
<main><div class="empty"><h2>You are not signed in</h2><p>%s</p><p><a href="login?again">Sign in again</a> or <a href="./">go back to the console</a>.</p></div></main>
</html>
`

// SignInFailed ends a team's sign-in on a page that gives the reason, a sentence, and the way back.
func SignInFailed(w http.ResponseWriter, status int, reason string) {
	lockDown(w.Header())
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Referrer-Policy", "no-referrer") // its address may hold a code
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, failedPage, html.EscapeString(reason))
}
