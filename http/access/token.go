package access

import (
	"net/http"
	"time"

	"github.com/custody/custody/commands/user"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/queries"
)

func (x *Access) mountTokens(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/auth/tokens", Tag: authTag, Need: api.AnyUser, Status: http.StatusCreated,
		Summary: "Create a personal token, which is shown this once",
	}, x.createToken)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/auth/tokens", Tag: authTag, Need: api.AnyUser,
		Summary: "List your personal tokens",
	}, x.listTokens)
	api.Handle(a, api.Route{
		Method: http.MethodDelete, Path: "/auth/tokens/{id}", Tag: authTag, Need: api.AnyUser, Status: http.StatusNoContent,
		Summary: "Revoke a personal token",
	}, x.revokeToken)
}

type tokenJSON struct {
	TokenID   string     `json:"token_id"`
	Name      string     `json:"name"`
	CreatedAt time.Time  `json:"created_at"`
	ExpiresAt *time.Time `json:"expires_at"`
}

type issuedTokenJSON struct {
	TokenID   string     `json:"token_id"`
	Token     string     `json:"token"`
	Name      string     `json:"name"`
	ExpiresAt *time.Time `json:"expires_at"`
}

type tokenInput struct {
	Body struct {
		Name          string `json:"name"`
		ExpiresInDays *int   `json:"expires_in_days,omitempty" doc:"Without it the token never expires."`
	}
}

func (x *Access) createToken(c *api.Call, in tokenInput) (issuedTokenJSON, error) {
	token, err := x.Users.CreateToken(c, c.By, user.TokenDraft(in.Body))
	forbidCaching(c)
	c.ShownOnce(token.Secret)
	return issuedTokenJSON{TokenID: token.ID, Token: token.Secret, Name: token.Name, ExpiresAt: expiry(&token.ExpiresAt)}, err
}

func (x *Access) listTokens(c *api.Call, in api.Paging) (api.Page[tokenJSON], error) {
	page, err := x.Queries.Tokens(c, c.By, in.Query())
	return api.PageOf(in, page, func(t queries.Token) tokenJSON {
		return tokenJSON{TokenID: t.ID, Name: t.Name, CreatedAt: t.CreatedAt.UTC(), ExpiresAt: expiry(t.ExpiresAt)}
	}), err
}

func (x *Access) revokeToken(c *api.Call, in idInput) (api.None, error) {
	return api.None{}, x.Users.RevokeToken(c, c.By, in.ID)
}

// expiry is null for a token that never expires.
func expiry(at *time.Time) *time.Time {
	if at == nil || at.IsZero() {
		return nil
	}
	return new(at.UTC())
}
