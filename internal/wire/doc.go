// Package wire reads and splices JSON-RPC messages as bytes.
//
// Nothing here decodes a message and encodes it again, so unknown fields, key
// order and the digits of numbers survive a trip through the proxy.
package wire
