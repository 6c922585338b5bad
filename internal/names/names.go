// Package names gives the tools and prompts of several servers the names under
// which a client sees them.
package names

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Item is a tool or a prompt. No two have the same Server and Name.
type Item struct {
	Server, Prefix, Name string
	// Alias, if set, is the whole name wanted.
	Alias string
}

// Full is the name wanted for the item, before it is made to fit.
func (it Item) Full() string {
	if it.Alias != "" || it.Prefix == "" {
		return cmp.Or(it.Alias, it.Name)
	}
	return it.Prefix + "__" + it.Name
}

// Assign returns a distinct name for each item, of at most limit letters, digits,
// underscores and hyphens. A limit of 0 leaves names as they are. The order of
// the items has no effect.
func Assign(items []Item, limit int) []string {
	names := make([]string, len(items))
	claims := make(map[string]claim, len(items))
	for i, it := range items {
		names[i] = fit(it, it.Full(), limit)
		claims[names[i]] = claims[names[i]].add(it.rank(names[i]))
	}
	var losers []int
	for i, it := range items {
		if c := claims[names[i]]; c.tied || c.rank != it.rank(names[i]) {
			losers = append(losers, i)
		}
	}
	wanted := map[string]int{}
	for _, i := range losers {
		it := items[i]
		names[i] = fit(it, cmp.Or(it.Prefix, it.Server)+"__"+it.Name, limit)
		wanted[names[i]]++
	}
	for _, i := range losers {
		if _, taken := claims[names[i]]; taken || wanted[names[i]] > 1 {
			names[i] = distinct(items[i], names[i], limit, claims)
		}
	}
	return names
}

// claim is the best rank among the items that want one name.
type claim struct {
	rank int
	tied bool
}

func (c claim) add(rank int) claim {
	if rank < c.rank {
		return c
	}
	return claim{rank, rank == c.rank}
}

// rank settles who keeps a name, so that a server with no prefix cannot take one
// from a server that has.
func (it Item) rank(name string) int {
	rank := 1
	if name == it.Full() {
		rank++
	}
	if it.Prefix != "" {
		rank += 2
	}
	if it.Alias != "" {
		rank += 4
	}
	return rank
}

func fit(it Item, name string, limit int) string {
	if limit == 0 {
		return name
	}
	name = strings.Map(allowed, name)
	if len(name) > limit {
		return marked(it, name, limit, "")
	}
	return name
}

func allowed(r rune) rune {
	if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
		return r
	}
	return '_'
}

func distinct(it Item, name string, limit int, claims map[string]claim) string {
	for salt := ""; ; salt += "+" {
		candidate := marked(it, name, cmp.Or(limit, 2*len(name)+16), salt)
		if _, taken := claims[candidate]; !taken {
			claims[candidate] = claim{}
			return candidate
		}
	}
}

// marked puts a digest of the item in name. A long name loses its middle, since
// its ends say most.
func marked(it Item, name string, limit int, salt string) string {
	sum := sha256.Sum256([]byte(it.Server + "\x00" + it.Name + salt))
	mark := "_" + hex.EncodeToString(sum[:3])
	if len(name)+len(mark) <= limit {
		return name + mark
	}
	room := max(limit-len(mark)-1, 0)
	tail := room / 3
	return name[:room-tail] + mark + "_" + name[len(name)-tail:]
}

// CouldOwn reports whether a server with this prefix might list an item as name.
func CouldOwn(prefix, name string) bool {
	prefix = strings.Map(allowed, prefix)
	return strings.HasPrefix(name, prefix[:min(len(prefix), len(name)/3)]) // shortening keeps that much
}
