package features

import (
	"math/rand/v2"
	"sync"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/custody/custody/events"
)

// logFault is a way in which an append fails.
type logFault struct {
	// lands is set if the events are stored, and only the reply is lost.
	lands bool
	// lasts is set if every repeat of the append fails too.
	lasts bool
	// The client repeats an append that was aborted, for ten seconds. It gives up at once on one that was denied.
	code codes.Code
}

var logFaults = map[string]*logFault{
	"is dropped once":                {code: codes.Aborted},
	"is refused":                     {code: codes.PermissionDenied},
	"lands, and loses one reply":     {lands: true, code: codes.Aborted},
	"lands, and is reported as lost": {lands: true, code: codes.PermissionDenied},
	"lands, and loses every reply":   {lands: true, lasts: true, code: codes.Aborted},
}

// endsAttempt reports whether the client gives up, which costs a job one of its three attempts.
func (f *logFault) endsAttempt() bool { return f.lasts || f.code == codes.PermissionDenied }

// faultPlan gives the fault of a flow's nth append, which goes to a stream, or nil to spare it.
type faultPlan func(nth int, stream string) *logFault

func atAppend(n int, fault *logFault) faultPlan {
	return func(nth int, _ string) *logFault {
		if nth != n {
			return nil
		}
		return fault
	}
}

// byChance gives each append one of the faults. It ends at most two attempts on a stream, since a third would fail a job.
func byChance(faults ...*logFault) faultPlan {
	ended := map[string]int{}
	return func(_ int, stream string) *logFault {
		fault := faults[rand.IntN(len(faults))]
		if fault.endsAttempt() {
			if ended[stream]++; ended[stream] > 2 {
				return nil
			}
		}
		return fault
	}
}

// faultyLog wraps an event store, and fails the appends of each tenant by its plan.
type faultyLog struct {
	mu    sync.Mutex
	traps map[string]*trap
}

type trap struct {
	plan faultPlan
	// appends has the fault of each append by the id of its first event, which a repeat shares.
	appends map[string]*logFault
	// struck has the ids of the appends that were answered with their fault.
	struck map[string]bool
}

// arm applies a plan to a tenant's appends from now on. Disarm says how many there were, and how many a fault struck.
func (f *faultyLog) arm(tenant string, plan faultPlan) (disarm func() (appends, struck int)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	t := &trap{plan: plan, appends: map[string]*logFault{}, struck: map[string]bool{}}
	f.traps[tenant] = t
	return func() (int, int) {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.traps, tenant)
		return len(t.appends), len(t.struck)
	}
}

// faultFor returns an append's fault, if it has one, and what to call when that strikes.
// It does not count seals and renewals, which come by the clock and would move N from one run to the next.
func (f *faultyLog) faultFor(stream string, first *streams.AppendReq_ProposedMessage) (_ *logFault, struck func()) {
	envelope, err := events.DecodeEnvelope(first.GetCustomMetadata())
	if kind := first.GetMetadata()["type"]; err != nil || kind == auditSeal || kind == "job.renewed.v1" {
		return nil, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	t, id := f.traps[envelope.Tenant], first.GetId().String()
	if t == nil {
		return nil, nil
	}
	fault, repeat := t.appends[id]
	if !repeat {
		fault = t.plan(len(t.appends)+1, stream)
		t.appends[id] = fault
	}
	if fault == nil || repeat && !fault.lasts {
		return nil, nil
	}
	return fault, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		t.struck[id] = true
	}
}

func (f *faultyLog) intercept(server any, call grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	return next(server, &faultyCall{ServerStream: call, log: f})
}

type faultyCall struct {
	grpc.ServerStream
	log    *faultyLog
	stream string
	judged bool
	fault  *logFault
	struck func()
}

func (c *faultyCall) RecvMsg(message any) error {
	if err := c.ServerStream.RecvMsg(message); err != nil {
		return err
	}
	request, _ := message.(*streams.AppendReq)
	if options := request.GetOptions(); options != nil {
		c.stream = string(options.GetStreamIdentifier().GetStreamName())
	} else if first := request.GetProposedMessage(); first != nil && !c.judged {
		c.judged = true
		c.fault, c.struck = c.log.faultFor(c.stream, first)
	}
	if c.fault != nil && !c.fault.lands {
		c.struck()
		return status.Error(c.fault.code, "the append was lost")
	}
	return nil
}

func (c *faultyCall) SendMsg(reply any) error {
	if c.fault != nil {
		c.struck()
		return status.Error(c.fault.code, "the reply was lost")
	}
	return c.ServerStream.SendMsg(reply)
}
