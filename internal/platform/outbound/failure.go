package outbound

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/custody/custody/internal/platform/fault"
)

// Failure is a call that went wrong through no fault of Custody's. It is also a [fault.Invalid], so it may be shown:
// it holds no credential, of a URL only the host, and nothing that the server wrote.
type Failure struct {
	Message string
	// Status is that of the server's refusal, or else zero.
	Status int
	// Pause is how long the server asked to be left alone.
	Pause time.Duration
}

func (f *Failure) Error() string { return f.Message }

func (f *Failure) Unwrap() error { return fault.Invalid("%s", f.Message) }

// Failf returns a [Failure].
func Failf(format string, args ...any) error { return &Failure{Message: fmt.Sprintf(format, args...)} }

// Status returns the status of the refusal in err's chain, or zero.
func Status(err error) int {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f.Status
	}
	return 0
}

// Pause returns how long the server behind an error asked to be left alone, or zero.
func Pause(err error) time.Duration {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f.Pause
	}
	return 0
}

func refusal(answer *http.Response, now time.Time) *Failure {
	f := &Failure{Status: answer.StatusCode, Pause: retryAfter(answer.Header, now)}
	f.Message = strings.TrimSpace(fmt.Sprintf("the server answered %d %s", f.Status, http.StatusText(f.Status)))
	if f.Pause > 0 {
		f.Message += fmt.Sprintf(", and asks for a pause of %v", f.Pause)
	}
	return f
}

// retryAfter measures a date by the server's own clock, where it gives it.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		now = date
	}
	return max(0, until.Sub(now).Round(time.Second))
}

// Explain words an error of the transport, whose own text may quote the server, and so an echoed credential.
func Explain(ctx context.Context, host string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "proxyconnect" {
		host = "the proxy"
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return Failf("the address of %s could not be found", host)
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return Failf("the certificate of %s is not trusted: %.200s", host, strings.TrimPrefix(untrusted.Err.Error(), "x509: "))
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return Failf("%s does not speak HTTPS", host)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return Failf("the connection to %s failed: %v", host, errno)
	}
	if late, ok := errors.AsType[net.Error](err); ok && late.Timeout() {
		return Failf("the connection to %s timed out", host)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Failf("%s closed the connection without an answer", host)
	}
	return Failf("%s gave no valid HTTP answer, or a proxy refused the call", host)
}
