package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/custody/custody/internal/cli/client"
	"github.com/custody/custody/internal/storage/datadir"
)

// announce tells the commands on this host where the server listens.
func (c *serveCommand) announce(dir datadir.Dir, url string) (withdraw func(), err error) {
	server := datadir.Server{URL: url}
	if c.TLSCert != "" {
		pair, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return nil, err
		}
		server.Certificate = pair.Certificate[0]
	}
	return dir.Announce(server)
}

// installation is a server that runs on this host, and its data folder.
type installation struct {
	dir    datadir.Dir
	server datadir.Server
}

// findInstallation returns the local server at the wanted URL, or any local one if that is nil.
func findInstallation(data string, wanted *url.URL) (*installation, error) {
	path, err := storeFlags{Data: data}.dataPath()
	if err != nil {
		return nil, err
	}
	dirs := []datadir.Dir{datadir.At(path)}
	if _, err := os.Stat(datadir.System().Path()); err == nil && data == "" && dirs[0] != datadir.System() {
		dirs = append(dirs, datadir.System())
	}
	var causes []string
	for _, dir := range dirs {
		servers, err := dir.Servers()
		for _, server := range servers {
			if found := (&installation{dir, server}); wanted == nil || found.isAt(wanted) {
				return found, nil
			}
		}
		if err != nil {
			causes = append(causes, fmt.Sprintf("cannot %v", err))
		} else {
			causes = append(causes, "no server is running from "+dir.Path())
		}
	}
	return nil, errors.New(strings.Join(causes, ", and "))
}

// url is the recorded one, with loopback in place of "every address".
func (i *installation) url() string {
	scheme, host, _ := strings.Cut(i.server.URL, "://")
	if address, err := netip.ParseAddrPort(host); err == nil && address.Addr().IsUnspecified() {
		return fmt.Sprintf("%s://127.0.0.1:%d", scheme, address.Port())
	}
	return i.server.URL
}

// isAt resolves no name: whatever was typed, a local server is called at its recorded address.
func (i *installation) isAt(wanted *url.URL) bool {
	own := i.url()
	return slices.Contains(
		[]string{own, i.server.URL, strings.Replace(own, "//127.0.0.1:", "//localhost:", 1)},
		strings.ToLower(wanted.String()),
	)
}

// client reaches this server and no other: through no proxy, and not once it has left its port to someone else.
func (i *installation) client() client.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = nil
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		servers, err := i.dir.Servers()
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(servers, func(s datadir.Server) bool { return s.URL == i.server.URL }) {
			return nil, &net.OpError{Op: "dial", Net: network, Err: errors.New("the server has stopped")}
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	// The certificate names the server's public name, not the address that it listens on, so it is pinned instead.
	transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		if !bytes.Equal(state.PeerCertificates[0].Raw, i.server.Certificate) {
			return errors.New("the certificate is not the one that the local server recorded")
		}
		return nil
	}}
	return client.Client{URL: i.url(), Transport: transport}
}

// secret finds a credential where the server does, and says where that was.
func (i *installation) secret(variable, name string) (value, source string, err error) {
	if value := os.Getenv(variable); strings.TrimSpace(value) != "" {
		return value, variable, nil
	}
	value, found, err := i.dir.ReadSecret(name)
	if err == nil && !found {
		err = fmt.Errorf("%s is not set, and there is no %s", variable, i.dir.SecretPath(name))
	}
	return value, i.dir.SecretPath(name), err
}
