package proxy_test

import (
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

func TestMain(m *testing.M) { mcptest.Main(m) }
