package report

// group is the things that share a key.
type group[T any] struct {
	key     string
	members []T
}

// groupBy keeps the order in which keys and members first appear.
func groupBy[T any](things []T, key func(T) string) []group[T] {
	var groups []group[T]
	index := map[string]int{}
	for _, thing := range things {
		k := key(thing)
		i, seen := index[k]
		if !seen {
			i, index[k] = len(groups), len(groups)
			groups = append(groups, group[T]{key: k})
		}
		groups[i].members = append(groups[i].members, thing)
	}
	return groups
}

func filter[T any](things []T, keep func(T) bool) (kept []T) {
	for _, thing := range things {
		if keep(thing) {
			kept = append(kept, thing)
		}
	}
	return kept
}

func distinct[T comparable](things []T) []T {
	seen := map[T]bool{}
	return filter(things, func(thing T) bool {
		first := !seen[thing]
		seen[thing] = true
		return first
	})
}
