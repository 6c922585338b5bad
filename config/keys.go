package config

import (
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/config/internal/shape"
	"github.com/mcpgate/mcpgate/gate"
)

// A key is declared once, in this file or one named keys_*.go. Its reading, its
// errors and docs/config.schema.json all follow from that.

var fileType = sync.OnceValue(func() shape.Type[loader] {
	return shape.Object(fileKeys(), clientFileKeys())
})

var fileKeys = sync.OnceValue(func() []shape.Key[loader] {
	return append([]shape.Key[loader]{
		{Name: "mcpServers", Doc: "The servers, by name.", Type: serversType()},
		{Name: "gate", Doc: "What calls may do.", Type: shape.Object(settingKeys("gate."), policyKeys())},
		{Name: "approval", Doc: "How a person is asked.", Type: shape.Object(settingKeys("approval."))},
	}, append(settingKeys(""), teamKeys()...)...)
})

// settings are the keys that the environment can also set.
var settings = sync.OnceValue(func() []setting {
	return []setting{
		{standard: "enforce", Key: shape.Field("gate.mode",
			"enforce the policy, allow only reads (plan), or record decisions without blocking (observe).",
			shape.Enum(gate.Enforce, gate.Plan, gate.Observe), func(l *loader) *gate.Mode { return &l.Gate.Mode })},
		{standard: "low", Key: shape.Field("gate.auto_approve",
			"The highest level that runs unasked.",
			shape.Enum[gate.Threshold]("none", "low", "medium", "high", "critical"), func(l *loader) *gate.Threshold { return &l.Gate.AutoApprove })},
		{standard: "elicitation,console", list: true, Key: shape.Field("approval.via",
			"The channels through which to ask, in order.",
			shape.List(shape.Enum(Elicitation, Console)), func(l *loader) *[]Channel { return &l.Approval.Via })},
		{standard: "50s", Key: shape.Field("approval.wait",
			"How long a call waits for an answer before it returns as pending.",
			shape.Duration(), func(l *loader) *time.Duration { return &l.Approval.Wait })},
		{standard: "48", Key: shape.Field("max_name",
			"The length to which listed names are shortened.",
			shape.Int(16, 128), func(l *loader) *int { return &l.MaxName })},
		{standard: "64MiB", Key: shape.Field("max_message",
			"The size past which a message fails its one request.",
			shape.Size(), func(l *loader) *int { return &l.MaxMessage })},
		{Key: shape.Field("store",
			"A Postgres URL. Without it, state is kept in SQLite in the state folder.",
			shape.Text(), func(l *loader) *string { return &l.Store })},
		{Key: shape.Field("token",
			"The bearer token that clients of the HTTP front must send.",
			shape.Word(), func(l *loader) *string { return &l.Token })},
		{Key: shape.Field("public_url",
			"The address at which clients and browsers reach the HTTP front.",
			shape.Word(), func(l *loader) *string { return &l.PublicURL })},
		{Key: shape.Field("metrics_token",
			"The bearer token that reads /metrics, and nothing else.",
			shape.Word(), func(l *loader) *string { return &l.MetricsToken })},
		{standard: "25s", Key: shape.Field("drain",
			"How long running calls may take once the HTTP front is told to stop.",
			shape.Duration(), func(l *loader) *time.Duration { return &l.Drain })},
	}
})
