package access

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/custody/custody/commands/user"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

func (x *Access) mountUsers(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/users", Tag: authTag, Need: api.AnyUser,
		Summary: "List the users of your tenant, for choosing members",
	}, x.listColleagues)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/admin/users", Tag: adminTag, Need: auth.AdminUsers,
		Summary: "List the users that you manage",
	}, x.listUsers)
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/admin/users", Tag: adminTag, Need: auth.AdminUsers, Status: http.StatusCreated,
		Summary: "Create a user",
	}, x.createUser)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/admin/users/{id}", Tag: adminTag, Need: auth.AdminUsers,
		Summary: "Show a user",
	}, x.getUser)
	api.Handle(a, api.Route{
		Method: http.MethodPatch, Path: "/admin/users/{id}", Tag: adminTag, Need: auth.AdminUsers,
		Summary: "Change a user's role, activation or password",
	}, x.updateUser)
}

type userJSON struct {
	UserID    string    `json:"user_id"`
	Username  string    `json:"username"`
	Role      auth.Role `json:"role"`
	IsActive  bool      `json:"is_active"`
	TenantID  string    `json:"tenant_id"`
	CreatedAt time.Time `json:"created_at"`
	Issuer    string    `json:"issuer" doc:"The sign-on provider. Empty for a user with a password."`
	NoGroup   bool      `json:"no_group" doc:"No group gave a role at the latest sign-on, so the user may not act."`
	ETag      string    `json:"etag"`
}

func wireUser(u queries.User) userJSON {
	return userJSON{
		UserID: u.ID, Username: u.Username, Role: u.Role, IsActive: u.IsActive, TenantID: u.Tenant, CreatedAt: u.CreatedAt.UTC(),
		Issuer: u.Issuer, NoGroup: u.NoGroup,
		ETag: auth.UserETag(u.Role, u.IsActive, u.PasswordChanges),
	}
}

type colleagueJSON struct {
	UserID   string `json:"user_id"`
	Username string `json:"username"`
}

type colleaguesInput struct {
	api.Paging
	Q string `query:"q" doc:"Part of the name."`
}

func (x *Access) listColleagues(c *api.Call, in colleaguesInput) (api.Page[colleagueJSON], error) {
	page, err := x.Queries.Users(c, c.By.Tenant, strings.TrimSpace(in.Q), in.Query())
	return api.PageOf(in.Paging, page, func(u queries.User) colleagueJSON {
		return colleagueJSON{UserID: u.ID, Username: u.Username}
	}), err
}

func (x *Access) listUsers(c *api.Call, in managedInput) (api.Page[userJSON], error) {
	page, err := x.Queries.ManagedUsers(c, c.By, in.TenantID, in.Query())
	return api.PageOf(in.Paging, page, wireUser), err
}

func (x *Access) getUser(c *api.Call, in idInput) (userJSON, error) {
	found, err := x.Queries.ManagedUser(c, c.By, in.ID)
	shown := wireUser(found)
	c.SetETag(shown.ETag)
	return shown, err
}

type createUserInput struct {
	Body struct {
		Username string `json:"username"`
		Password string `json:"password"`
		Role     string `json:"role" enum:"viewer,auditor,analyst,senior_analyst,admin" byHandler:"enum"`
		Tenant   string `json:"tenant_id,omitempty" doc:"Your own, unless you are an admin of default and name another."`
	}
}

func (x *Access) createUser(c *api.Call, in createUserInput) (userJSON, error) {
	id, err := x.Users.Create(c, c.By, user.Draft(in.Body))
	if err != nil {
		return userJSON{}, err
	}
	return x.getUser(c, idInput{ID: id})
}

type updateUserInput struct {
	api.Precondition
	ID   string `path:"id" format:"uuid"`
	Body struct {
		Role     *string `json:"role,omitempty" enum:"viewer,auditor,analyst,senior_analyst,admin" byHandler:"enum"`
		Password *string `json:"password,omitempty" doc:"Setting it ends the user's logins."`
		IsActive *bool   `json:"is_active,omitempty" doc:"False ends the user's logins, and suspends the user's tokens."`
	}
}

func (x *Access) updateUser(c *api.Call, in updateUserInput) (userJSON, error) {
	change := user.Change(in.Body)
	if err := x.Users.Update(c, c.By, in.ID, change); err != nil {
		return userJSON{}, err
	}
	if change.Password != nil || change.IsActive != nil && !*change.IsActive {
		if err := x.Sessions.EndAll(context.WithoutCancel(c), in.ID); err != nil {
			return userJSON{}, err
		}
	}
	return x.getUser(c, idInput{ID: in.ID})
}
