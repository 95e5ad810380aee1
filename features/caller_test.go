package features

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/custody/custody/internal/testkit/harness"
)

// caller is a user, a token or a key, with its credential in place.
type caller struct {
	harness.Client
	id, username, tenant string
	// secret is the password, the token or the key.
	secret string
}

// with is the same caller, sending one more header, or one fewer if the value is empty.
func (c *caller) with(header, value string) *caller {
	changed := *c
	changed.Client = c.With(header, value)
	return &changed
}

// as finds a caller. "admin", who runs the installation, and "nobody", who has no credential, are always there.
func (w *world) as(name string) *caller {
	if name == "admin" && w.callers[name] == nil {
		password, err := w.server.Secret(harness.AdminPassword)
		w.must(err)
		w.callers[name] = &caller{username: name, secret: password}
		w.login(w.callers[name])
	}
	w.require(w.callers[name] != nil, "the scenario has no %q", name)
	return w.callers[name]
}

func (w *world) login(user *caller) {
	var err error
	user.Client, err = w.server.Client().Login(w.ctx, user.username, user.secret)
	w.must(err)
}

// tenant returns a tenant's id, making it if need be. Without a name it is the scenario's home.
func (w *world) tenant(name string) string {
	name = cmp.Or(name, "home")
	if w.tenants[name] == "" {
		w.tenants[name] = w.call(w.as("admin"), http.MethodPost, "/api/admin/tenants", object{"name": unique(name)}, http.StatusCreated).text("tenant_id")
	}
	return w.tenants[name]
}

func (w *world) addUser(role, name, tenant string) {
	user := &caller{username: unique(name), secret: unique("password"), tenant: w.tenant(tenant)}
	user.id = w.call(w.as("admin"), http.MethodPost, "/api/admin/users",
		object{"username": user.username, "password": user.secret, "role": role, "tenant_id": user.tenant}, http.StatusCreated).text("user_id")
	w.login(user)
	w.callers[name] = user
	if w.colleague == nil && tenant == "" {
		w.colleague = user
	}
}

func (w *world) addKey(name, tenant string, request object) {
	request["name"], request["tenant_id"] = name, w.tenant(tenant)
	key := w.call(w.as("admin"), http.MethodPost, "/api/admin/keys", request, http.StatusCreated)
	w.callers[name] = &caller{Client: w.server.Client().WithKey(key.text("key")), id: key.text("key_id"), secret: key.text("key"), tenant: w.tenant(tenant)}
}

// reader is a user of the home tenant.
func (w *world) reader() *caller {
	if w.colleague == nil {
		w.addUser("viewer", "reader", "")
	}
	return w.colleague
}

// unique makes a name that no other scenario on the shared server has.
func unique(name string) string { return name + "-" + strings.ToLower(rand.Text()[:10]) }
