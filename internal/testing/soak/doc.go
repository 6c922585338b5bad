// Package soak holds one test, which runs three replicas on a Postgres of its own under many clients, while replicas
// are killed and the database crashes. MCPGATE_SOAK_CLIENTS, MCPGATE_SOAK_TIME and MCPGATE_SOAK_THINK size it.
package soak
