package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/custody/custody/internal/platform/sleep"
	"github.com/custody/custody/internal/testkit/litewitness"
)

// witnessTurn is a little more than the least time between two checkpoints that a witness is sent.
const witnessTurn = 65 * time.Second

// benchWitness compares the length of an idle server's history before and after two of its witness's turns.
func benchWitness(ctx context.Context, binary string) (lines []line, err error) {
	witness, err := litewitness.Start(ctx, "witness.example")
	if err != nil {
		return nil, err
	}
	defer witness.Stop()
	err = withInstallation(ctx, binary, nil, func(r installation) error {
		if err := restartWitnessed(ctx, r, witness); err != nil {
			return err
		}
		// The start's own events may be sealed after the first checkpoint was sent, and so take one more turn.
		before, err := eventsAfterRest(ctx, r, witnessTurn)
		if err != nil {
			return err
		}
		if err := checkCosigned(ctx, r); err != nil {
			return err
		}
		after, err := eventsAfterRest(ctx, r, 2*witnessTurn)
		lines = []line{{
			work: "Events of an idle server with a witness, after 130 s", measured: strconv.Itoa(after), baseline: fmt.Sprint("before: ", before),
			value: float64(after) / float64(before), limit: 1, unit: "x",
		}}
		return err
	})
	return lines, err
}

func restartWitnessed(ctx context.Context, r installation, witness *litewitness.Witness) error {
	key, err := r.admin.Do(ctx, http.MethodGet, "/api/audit/key", nil)
	if err != nil {
		return err
	}
	if err := witness.Admit(ctx, string(key.Body)); err != nil {
		return err
	}
	r.Args = append(r.Args, "--witness", witness.Flag())
	return r.Restart(ctx)
}

func checkCosigned(ctx context.Context, r installation) error {
	var witnesses struct{ Items []struct{ Size int } }
	if err := r.admin.Call(ctx, http.MethodGet, "/api/audit/witnesses", nil, http.StatusOK, &witnesses); err != nil {
		return err
	}
	if len(witnesses.Items) != 1 || witnesses.Items[0].Size == 0 {
		return errors.New("the witness has cosigned nothing")
	}
	return nil
}

// eventsAfterRest counts by the history's last event, since asking for a checkpoint could append a seal.
func eventsAfterRest(ctx context.Context, r installation, rest time.Duration) (int, error) {
	if err := sleep.For(ctx, rest); err != nil {
		return 0, err
	}
	var page struct{ Items [1]struct{ Sequence int } }
	err := r.admin.Call(ctx, http.MethodGet, fmt.Sprint("/api/audit/events?limit=1&before=", math.MaxInt32), nil, http.StatusOK, &page)
	return page.Items[0].Sequence, err
}
