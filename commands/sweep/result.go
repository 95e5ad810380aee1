package sweep

import "time"

// The stores that a sweep searches.
const (
	keptStore = "logs"
	siemStore = "siem"
)

// result is a sweep's.
type result struct {
	// Complete says that every store was searched whole. Only then has a value that is not listed not been seen.
	Complete bool `json:"complete"`
	// Values is how many were searched for, and ValuesSeen how many were found. Seen lists the first 10,000 of those.
	Values     int        `json:"values"`
	ValuesSeen int        `json:"values_seen"`
	Searched   []searched `json:"searched"`
	Seen       []seen     `json:"seen"`
}

// searched is one store. Its span is that of its records within the sweep's, and null if it has none.
type searched struct {
	Store  string     `json:"store"`
	SIEMID *string    `json:"siem_id"`
	Name   string     `json:"name"`
	From   *time.Time `json:"from"`
	To     *time.Time `json:"to"`
	Error  *string    `json:"error"`
}

// seen is one value. A record that two stores hold counts in each.
type seen struct {
	Value     string     `json:"value"`
	Count     int        `json:"count"`
	FirstSeen *time.Time `json:"first_seen"`
	LastSeen  *time.Time `json:"last_seen"`
	Examples  []string   `json:"examples"`
	// Stores are the names of those that hold it.
	Stores []string `json:"stores"`
}
