package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/events/pack"
)

// witnessKey is a witness's verifier key, given as itself or, like --key, as a file.
type witnessKey string

func (k *witnessKey) UnmarshalText(text []byte) error {
	key := strings.TrimSpace(string(text))
	if _, missing := os.Stat(key); missing == nil {
		kept, err := readTextFile("--witness", key, keyForm)
		if err != nil {
			return fmt.Errorf("%s is not a readable file with a witness's verifier key, which is NAME+ID+BASE64", key)
		}
		key = kept
	}
	*k = witnessKey(key)
	_, err := merkle.ParseWitnessKey(key)
	return err
}

func printWitnesses(r pack.Report) {
	for _, w := range r.Witnesses {
		printFinding("Witness", "%s cosigned the first %d events at %s; %s came after",
			w.Name, w.Size, w.Time.Format(time.RFC3339), counted(int(r.Tree.N-w.Size), "event"))
		if w.RefusedAt > 0 {
			printFinding("Warning", "event %d records that %s has refused this log since. Ask its operator why", w.RefusedAt, w.Name)
		}
	}
}
