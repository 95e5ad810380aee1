package outbound

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"
)

// route carries the calls of the tenants that are allowed the same ranges. It keeps connections of its own,
// since an address is checked only when it is dialled.
type route struct {
	allowed []netip.Prefix
	proxy   func(*http.Request) (*url.URL, error)
	// direct checks what it dials. proxied dials only the proxy, which the operator chose.
	direct, proxied *http.Transport
}

func newRoute(allowed []netip.Prefix, proxy func(*http.Request) (*url.URL, error)) *route {
	r := &route{allowed: allowed, proxy: proxy, proxied: newTransport(nil)}
	r.proxied.Proxy = proxy
	r.direct = newTransport(func(_, address string, _ syscall.RawConn) error {
		dialled, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return check(dialled.Addr(), allowed)
	})
	return r
}

func newTransport(control func(network, address string, c syscall.RawConn) error) *http.Transport {
	return &http.Transport{
		DialContext:         (&net.Dialer{Timeout: maxSilence, Control: control}).DialContext,
		TLSHandshakeTimeout: maxSilence, IdleConnTimeout: 30 * time.Second, MaxIdleConns: 64,
		MaxResponseHeaderBytes: 64 << 10, ForceAttemptHTTP2: true,
	}
}

// RoundTrip implements [http.RoundTripper].
func (r *route) RoundTrip(request *http.Request) (*http.Response, error) {
	proxy, err := r.proxy(request)
	if err != nil {
		return nil, Failf("the server's proxy variables are not valid")
	}
	if proxy == nil {
		return r.direct.RoundTrip(request)
	}
	// The proxy may choose any of the name's addresses, so all must pass.
	addresses, err := net.DefaultResolver.LookupNetIP(request.Context(), "ip", request.URL.Hostname())
	if err != nil {
		return nil, err
	}
	for _, address := range addresses {
		if err := check(address, r.allowed); err != nil {
			return nil, err
		}
	}
	return r.proxied.RoundTrip(request)
}
