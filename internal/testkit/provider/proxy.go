package provider

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// Fault is how the provider misbehaves. The zero value is not at all.
type Fault struct {
	// Down drops each request whose path begins so.
	Down string
	// IDToken and UserInfo replace claims.
	IDToken, UserInfo map[string]any
	// OtherKey signs the ID token with a key that the provider does not publish.
	OtherKey bool
}

// Misbehave holds until it is called again.
func (p *Provider) Misbehave(fault Fault) { p.fault.Store(&fault) }

func (p *Provider) forwardTo(host string) http.Handler {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: host})
	proxy.ModifyResponse = p.alter
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down := p.fault.Load().Down; down != "" && strings.HasPrefix(r.URL.Path, down) {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	})
}

func (p *Provider) alter(answer *http.Response) error {
	fault, path := p.fault.Load(), answer.Request.URL.Path
	token := path == "/token" && (fault.IDToken != nil || fault.OtherKey)
	userInfo := path == "/me" && fault.UserInfo != nil
	if answer.StatusCode != http.StatusOK || !token && !userInfo {
		return nil
	}
	defer answer.Body.Close()
	var body map[string]any
	err := json.NewDecoder(answer.Body).Decode(&body)
	if err != nil {
		return err
	}
	if userInfo {
		maps.Copy(body, fault.UserInfo)
	} else if body["id_token"], err = p.signAgain(body["id_token"].(string), fault); err != nil {
		return err
	}
	text, err := json.Marshal(body)
	answer.Body = io.NopCloser(bytes.NewReader(text))
	answer.Header.Del("Content-Length")
	return err
}

func (p *Provider) signAgain(raw string, fault *Fault) (string, error) {
	token, err := jwt.ParseSigned(raw, []jose.SignatureAlgorithm{jose.RS256})
	if err != nil {
		return "", err
	}
	var claims map[string]any
	if err := token.Claims(p.key.Public(), &claims); err != nil {
		return "", err
	}
	maps.Copy(claims, fault.IDToken)
	key := p.key
	if fault.OtherKey {
		if key, err = newKey(); err != nil {
			return "", err
		}
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, nil)
	if err != nil {
		return "", err
	}
	return jwt.Signed(signer).Claims(claims).Serialize()
}
