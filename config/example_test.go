package config_test

import (
	"fmt"
	"log"

	"github.com/mcpgate/mcpgate/config"
)

func ExampleParse() {
	cfg, err := config.Parse("mcpgate.yaml", []byte(`
mcpServers:
  memory:
    command: npx
    args: [-y, "@modelcontextprotocol/server-memory"]
    tools:
      delete_entities: {hidden: true}
`))
	if err != nil {
		log.Fatal(err)
	}
	server := cfg.Servers[0]
	fmt.Println(server.Name, server.Transport, server.Timeout, server.Tool("delete_entities").Hidden)
	// Output: memory stdio 5m0s true
}

func ExampleConfig_Resolve() {
	cfg, err := (&config.Config{Servers: []config.Server{{
		Name:    "tracker",
		URL:     "https://tracker.example/mcp",
		Headers: map[string]string{"X-Api-Key": "dummy-key-value"},
	}}}).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	server := cfg.Servers[0]
	fmt.Println(cfg.Gate.Mode, server.Prefix, server.Transport, server.RiskDefault, server.Secrets)
	// Output: enforce tracker auto high [dummy-key-value]
}

func ExampleError() {
	_, err := config.Parse("mcpgate.toml", []byte("[gate]\nautoApprove = 'medium'"))
	fmt.Println(err)
	// Output: mcpgate.toml:2:1: gate: unknown key "autoApprove"; did you mean "auto_approve"?
}

func ExampleWrap() {
	server := config.Wrap([]string{"uvx", "mcp-server-git"}, true)
	fmt.Printf("%s, prefix %q\n", server.Name, server.Prefix)
	// Output: mcp-server-git, prefix ""
}
