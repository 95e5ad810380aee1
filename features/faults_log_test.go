package features

import (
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

var logFaults = map[string]logFault{
	"is dropped once":                {code: codes.Aborted},
	"is refused":                     {code: codes.PermissionDenied},
	"lands, and loses one reply":     {lands: true, code: codes.Aborted},
	"lands, and is reported as lost": {lands: true, code: codes.PermissionDenied},
	"lands, and loses every reply":   {lands: true, lasts: true, code: codes.Aborted},
}

// faultyLog wraps an event store, and fails the Nth append of a tenant.
type faultyLog struct {
	mu    sync.Mutex
	traps map[string]*trap
}

type trap struct {
	logFault
	nth int
	// appends numbers the appends by the id of their first event, which a repeat shares.
	appends map[string]int
}

// arm counts a tenant's appends from now on. Disarm says how many there were.
func (f *faultyLog) arm(tenant string, fault logFault, nth int) (disarm func() int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	t := &trap{logFault: fault, nth: nth, appends: map[string]int{}}
	f.traps[tenant] = t
	return func() int {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.traps, tenant)
		return len(t.appends)
	}
}

// faultFor does not count seals and renewals, which come by the clock and would move N from one run to the next.
func (f *faultyLog) faultFor(first *streams.AppendReq_ProposedMessage) *logFault {
	envelope, err := events.DecodeEnvelope(first.GetCustomMetadata())
	if kind := first.GetMetadata()["type"]; err != nil || kind == auditSeal || kind == "job.renewed.v1" {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	t, id := f.traps[envelope.Tenant], first.GetId().String()
	if t == nil {
		return nil
	}
	_, repeat := t.appends[id]
	if !repeat {
		t.appends[id] = len(t.appends) + 1
	}
	if t.appends[id] != t.nth || repeat && !t.lasts {
		return nil
	}
	return &t.logFault
}

func (f *faultyLog) intercept(server any, call grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	return next(server, &faultyCall{ServerStream: call, log: f})
}

type faultyCall struct {
	grpc.ServerStream
	log    *faultyLog
	judged bool
	fault  *logFault
}

func (c *faultyCall) RecvMsg(message any) error {
	if err := c.ServerStream.RecvMsg(message); err != nil {
		return err
	}
	if request, ok := message.(*streams.AppendReq); ok && !c.judged && request.GetProposedMessage() != nil {
		c.judged, c.fault = true, c.log.faultFor(request.GetProposedMessage())
	}
	if c.fault != nil && !c.fault.lands {
		return status.Error(c.fault.code, "the append was lost")
	}
	return nil
}

func (c *faultyCall) SendMsg(reply any) error {
	if c.fault != nil {
		return status.Error(c.fault.code, "the reply was lost")
	}
	return c.ServerStream.SendMsg(reply)
}
