// Package provider runs a real OpenID provider, npm's oidc-provider, on loopback.
// A proxy in front of it, which holds its signing key, does what the real one cannot be made to do wrong.
package provider

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/go-jose/go-jose/v4"

	"github.com/custody/custody/internal/testkit/harness"
)

// Custody's registration. The secret has characters that Basic authentication must escape.
const (
	ClientID     = "custody"
	ClientSecret = "only+for:tests%"
)

// ErrMissing says that the provider is not installed.
var ErrMissing = errors.New(`the OpenID provider is not installed; "make test-programs" does that`)

// Person is what the provider says of someone.
type Person struct {
	Name   string   `json:"preferred_username"`
	Groups []string `json:"groups,omitempty"`
}

// Provider is one running provider.
type Provider struct {
	// Issuer is the proxy's address.
	Issuer string

	key      jose.JSONWebKey
	settings settings
	file     string
	fault    atomic.Pointer[Fault]
	proxy    *httptest.Server
	stop     func() error
}

type settings struct {
	Issuer  string            `json:"issuer"`
	Key     jose.JSONWebKey   `json:"key"`
	Client  map[string]any    `json:"client"`
	People  map[string]Person `json:"people"`
	Present string            `json:"present"`
}

// Start runs a provider that knows one client, and keeps its settings in dir.
func Start(ctx context.Context, dir, redirectURL string) (*Provider, error) {
	home, err := harness.InModule(ctx, "internal/testkit/provider")
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(home, "node_modules", "oidc-provider")); err != nil {
		return nil, ErrMissing
	}
	key, err := newKey()
	if err != nil {
		return nil, err
	}
	p := &Provider{key: key, file: filepath.Join(dir, "provider.json"), proxy: httptest.NewUnstartedServer(nil)}
	p.Issuer = "http://" + p.proxy.Listener.Addr().String()
	p.settings = settings{Issuer: p.Issuer, Key: key, People: map[string]Person{}, Client: map[string]any{
		"client_id": ClientID, "client_secret": ClientSecret, "redirect_uris": []string{redirectURL},
	}}
	p.Misbehave(Fault{})
	port, err := p.run(ctx, filepath.Join(home, "provider.js"))
	if err != nil {
		p.proxy.Close()
		return nil, err
	}
	p.proxy.Config.Handler = p.forwardTo("127.0.0.1:" + port)
	p.proxy.Start()
	return p, nil
}

func newKey() (jose.JSONWebKey, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	return jose.JSONWebKey{Key: key, KeyID: "test", Algorithm: string(jose.RS256)}, err
}

func (p *Provider) run(ctx context.Context, script string) (port string, err error) {
	if err := p.save(); err != nil {
		return "", err
	}
	var complaints bytes.Buffer
	node := exec.CommandContext(ctx, "node", script, p.file)
	node.Stderr = &complaints
	stdin, err := node.StdinPipe()
	if err != nil {
		return "", err
	}
	stdout, err := node.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := node.Start(); err != nil {
		return "", err
	}
	p.stop = func() error { return errors.Join(stdin.Close(), node.Wait()) }
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if port, ok := strings.CutPrefix(lines.Text(), "port "); ok {
			return port, nil
		}
	}
	err = p.stop()
	return "", errors.Join(fmt.Errorf("the provider ended while starting:\n%s", &complaints), err)
}

// Seat puts a person at the keyboard, for the logins that follow. With no subject they are declined.
func (p *Provider) Seat(subject string, person Person) error {
	p.settings.Present, p.settings.People[subject] = subject, person
	return p.save()
}

func (p *Provider) save() error {
	text, err := json.Marshal(p.settings)
	if err != nil {
		return err
	}
	return os.WriteFile(p.file, text, 0o600)
}

// Close ends the proxy and the provider.
func (p *Provider) Close() error {
	p.proxy.Close()
	return p.stop()
}
