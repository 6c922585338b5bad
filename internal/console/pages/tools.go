package pages

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/mcpgate/mcpgate/internal/running"
)

type toolsPage struct {
	Processes []running.Process `json:"processes"`
	Servers   []*serverRow      `json:"servers"`
}

// serverRow is the servers of one name. In holds indexes of the processes that have it.
type serverRow struct {
	Name     string     `json:"name"`
	In       []int      `json:"in"`
	Problems []string   `json:"problems,omitempty"`
	Tools    []*toolRow `json:"tools"`

	byText map[string]*toolRow
}

// toolRow is a decision, and the processes that agree on it.
type toolRow struct {
	running.Decision
	In []int `json:"in"`
}

func (s *site) tools(r userRequest, _ none) (toolsPage, error) {
	processes, err := s.Processes(r.Context(), r.person, true)
	if err != nil {
		return toolsPage{}, err
	}
	servers := map[string]*serverRow{}
	for i, process := range processes {
		for _, server := range process.Servers {
			servers[server.Name] = cmp.Or(servers[server.Name], &serverRow{Name: server.Name, Tools: []*toolRow{}, byText: map[string]*toolRow{}})
			if err := servers[server.Name].add(i, server); err != nil {
				return toolsPage{}, err
			}
		}
	}
	page := toolsPage{append([]running.Process{}, processes...), []*serverRow{}}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		slices.SortStableFunc(servers[name].Tools, func(a, b *toolRow) int { return cmp.Compare(a.Name, b.Name) })
		page.Servers = append(page.Servers, servers[name])
	}
	return page, nil
}

func (row *serverRow) add(process int, server running.Server) error {
	row.In = append(row.In, process)
	if server.Problem != "" && !slices.Contains(row.Problems, server.Problem) {
		row.Problems = append(row.Problems, server.Problem)
	}
	for _, decision := range server.Tools {
		text, err := json.Marshal(decision)
		if err != nil {
			return err
		}
		tool := row.byText[string(text)]
		if tool == nil {
			tool = &toolRow{Decision: decision}
			row.byText[string(text)], row.Tools = tool, append(row.Tools, tool)
		}
		tool.In = append(tool.In, process)
	}
	return nil
}
