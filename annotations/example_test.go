package annotations_test

import (
	"fmt"
	"log"

	"github.com/mcpgate/mcpgate/annotations"
)

func ExampleAssess() {
	tool, err := annotations.ParseTool([]byte(`{"name": "get-secret", "annotations": {"readOnlyHint": true}}`))
	if err != nil {
		log.Fatal(err)
	}
	a := annotations.Assess(tool)
	fmt.Println(a.Class, a.Level())
	fmt.Println(a.Reason)
	// Output:
	// security_sensitive critical
	// Its name says "secret", so it can expose or change secrets, which outweighs its read-only hint.
}

func ExampleRegistry() {
	registry := annotations.NewRegistry(map[string]annotations.Level{"search": annotations.Low})
	if err := registry.Register("write_file", annotations.Medium); err != nil {
		log.Fatal(err)
	}
	for _, tool := range []string{"search", "write_file", "unknown"} {
		level := registry.Classify(tool)
		fmt.Println(tool, level, annotations.AutoApprove(annotations.Low, level))
	}
	// Output:
	// search low true
	// write_file medium false
	// unknown high false
}
