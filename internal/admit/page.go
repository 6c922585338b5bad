package admit

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// reportedPage matches the line in which Playwright's server, Chrome DevTools' or one like them names the open page.
var reportedPage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:- )?(?:Page|Current) URL: (\S{1,500})|^\d+: (?:.* \()?(\w+:\S{1,500}?)\)? \[selected\]`)
})

// SawResult notes which page a browser has open after the call, so that a question about the next action can name it.
func (c *Call) SawResult(result wire.JSON) {
	if !c.Tool.Browses() {
		return
	}
	// A page's own text may look like such a line, so all are shown.
	const mostPages = 3
	var pages []string
	for block := range result.Get("content").Elements() {
		for _, match := range reportedPage().FindAllStringSubmatch(block.Get("text").Text(), -1) {
			if page := match[1] + match[2]; !slices.Contains(pages, page) {
				pages = append(pages, page)
			}
			if len(pages) > mostPages {
				c.session.pages.Store(c.Tool.Source.Name, "not known, as the last result named many")
				return
			}
		}
	}
	if opened := c.Arguments.Get("url").Text(); len(pages) == 0 && opened != "" {
		pages = []string{opened + ", or where that has led"}
	}
	if len(pages) > 0 {
		c.session.pages.Store(c.Tool.Source.Name, c.session.options.Masker.Text(strings.Join(pages, " or ")))
	}
}

// page is where the call would act, if it is a browser's that does not say so itself.
func (c *Call) page() string {
	if !c.Tool.Browses() || c.Arguments.Get("url") != nil {
		return ""
	}
	page, _ := c.session.pages.Load(c.Tool.Source.Name)
	text, _ := page.(string)
	return text
}
