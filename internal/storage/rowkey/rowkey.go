// Package rowkey turns text of any length into the 16-byte keys that the read models index.
//
// Keys are cut from SHA-256, so a sender cannot make two ids collide. The tenant is part
// of a key, so no look-up by key can cross tenants. Keys are never stored in the log.
package rowkey

import "crypto/sha256"

// Key is held in uuid columns.
type Key = [16]byte

// Of returns the key of an id in a tenant's workspace.
func Of(tenant, text string) Key {
	var buffer [128]byte
	sum := sha256.Sum256(append(append(append(buffer[:0], tenant...), 0), text...))
	return Key(sum[:16])
}

// OfName returns the key of a folded name. No id that can be typed has it, since none holds a NUL.
func OfName(tenant, name string) Key { return Of(tenant, "\x00"+name) }

// All returns the key of each text.
func All(tenant string, texts []string) []Key {
	keys := make([]Key, len(texts))
	for i, text := range texts {
		keys[i] = Of(tenant, text)
	}
	return keys
}

// OfValues returns what the keys of a tenant's values start with. Package value writes the rest, in an order of its own.
func OfValues(tenant string) []byte {
	key := Of(tenant, "")
	return key[:8:8]
}
