package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"
)

const (
	lookupValues = 10_000
	lookupRounds = 5
	// searchShare says that one in so many of the single searches is made. They are independent, so their time scales.
	searchShare = 10
)

// benchLookup times look-ups in one installation, as it grows from the short history to the long one.
func benchLookup(ctx context.Context, binary string) (lines []line, err error) {
	err = withInstallation(ctx, binary, nil, func(r installation) error {
		feed := &lookupFeed{installation: r}
		few, err := feed.timeLookups(ctx, shortHistory)
		if err != nil {
			return err
		}
		many, err := feed.timeLookups(ctx, longHistory)
		if err != nil {
			return err
		}
		searches, err := feed.timeSearches(ctx)
		work := fmt.Sprintf("A look-up of %d values among %d indicators", lookupValues, longHistory)
		lines = []line{
			timeRatio(work, many, fmt.Sprint("among ", shortHistory), few, 1.5),
			timeRatio("The same", many, fmt.Sprint(lookupValues, " single searches"), searches, 0.05),
		}
		return err
	})
	return lines, err
}

// lookupFeed is an installation with numbered indicators.
type lookupFeed struct {
	installation
	size int
	// unasked are the numbers of the indicators not yet asked for at this size, in random order.
	unasked []int
}

func (f *lookupFeed) grow(ctx context.Context, size int) error {
	const atOnce = 20_000 // few enough that an ingest answers with its receipt
	for ; f.size < size; f.size = min(f.size+atOnce, size) {
		body := indicatorList("lookup", f.size, min(f.size+atOnce, size))
		if err := f.admin.Call(ctx, http.MethodPost, "/ingest", body, http.StatusOK, nil); err != nil {
			return err
		}
	}
	f.unasked = rand.Perm(size)
	_, err := historySize(ctx, f.installation) // waits for the read models
	return err
}

// draw returns new values, of which every other one is known. The unknown ones sort among the known.
func (f *lookupFeed) draw(count int) (values []string) {
	for _, n := range f.unasked[:count/2] {
		values = append(values, fmt.Sprintf("host-%d.lookup.example", n), fmt.Sprintf("host-%dx.lookup.example", n))
	}
	f.unasked = f.unasked[count/2:]
	return values
}

// timeLookups returns the median among so many indicators, after a round that is not counted.
func (f *lookupFeed) timeLookups(ctx context.Context, size int) (time.Duration, error) {
	if err := f.grow(ctx, size); err != nil {
		return 0, err
	}
	var times []time.Duration
	for range 1 + lookupRounds {
		request := map[string][]string{"values": f.draw(lookupValues)}
		start := time.Now()
		response, err := f.admin.Do(ctx, http.MethodPost, "/api/lookup", request)
		times = append(times, time.Since(start))
		if err != nil {
			return 0, err
		}
		var answer struct{ Items []struct{ Live bool } }
		if err := response.Decode(http.StatusOK, &answer); err != nil {
			return 0, err
		}
		if len(answer.Items) != lookupValues {
			return 0, fmt.Errorf("%d values got %d answers", lookupValues, len(answer.Items))
		}
		for i, item := range answer.Items {
			if item.Live != (i%2 == 0) {
				return 0, fmt.Errorf("the look-up of %s says live: %t", request["values"][i], item.Live)
			}
		}
	}
	return median(times[1:]), nil
}

// timeSearches returns how long the values of one look-up take when each is searched for in turn.
func (f *lookupFeed) timeSearches(ctx context.Context) (time.Duration, error) {
	const warmUp = 20
	var total time.Duration
	for i, value := range f.draw(warmUp + lookupValues/searchShare) {
		took, err := timeGet(ctx, f.installation, "/api/objects?value="+value)
		if err != nil {
			return 0, err
		}
		if i >= warmUp {
			total += took
		}
	}
	return total * searchShare, nil
}
