package features

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cucumber/godog"
)

const (
	role     = `(viewer|auditor|analyst|senior analyst|admin)`
	ofTenant = `(?: of tenant ` + quoted + `)?`
	users    = "/api/admin/users"
	keys     = "/api/admin/keys"
	tenants  = "/api/admin/tenants"
	tokens   = "/api/auth/tokens"
	me       = "/api/auth/me"
)

func roleName(spoken string) string { return strings.ReplaceAll(spoken, " ", "_") }

func (w *world) StepsUsers(sc scenarioContext) {
	sc.Step(`^an? `+role+` `+quoted+ofTenant+`$`, func(role, name, tenant string) { w.addUser(roleName(role), name, tenant) })
	sc.Step(`^`+quoted+` makes `+quoted+` an? `+role+`$`, func(by, name, role string) { w.changeUser(by, name, object{"role": roleName(role)}) })
	sc.Step(`^`+quoted+` (de|re)activates `+quoted+`$`, func(by, how, name string) { w.changeUser(by, name, object{"is_active": how == "re"}) })
	sc.Step(`^`+quoted+` sets the password of `+quoted+` to `+quoted+`$`, func(by, name, password string) { w.changeUser(by, name, object{"password": password}) })
	sc.Step(`^`+quoted+` changes their password to `+quoted+`(, giving a wrong current one)?$`, func(name, password, wrong string) {
		w.act(w.as(name), http.MethodPost, "/api/auth/password", object{"current_password": w.as(name).secret + wrong, "new_password": password})
	})
	sc.Step(`^`+quoted+` adds a user with a password of (\d+) characters$`, func(by string, length int) {
		w.postUser(w.as(by), object{"password": strings.Repeat("é", length)})
	})
	sc.Step(`^`+quoted+` adds a user with the role `+quoted+`$`, func(by, role string) { w.postUser(w.as(by), object{"role": role}) })
	sc.Step(`^`+quoted+` adds a user named as `+quoted+` is, in capitals$`, func(by, name string) {
		w.postUser(w.as(by), object{"username": strings.ToUpper(w.as(name).username)})
	})
	sc.Step(`^`+quoted+` adds a (user|key) to tenant `+quoted+`$`, func(by, kind, tenant string) {
		if kind == "user" {
			w.postUser(w.as(by), object{"tenant_id": w.tenant(tenant)})
		} else {
			w.act(w.as(by), http.MethodPost, keys, object{"name": "intruder", "scopes": []string{"ingest"}, "tenant_id": w.tenant(tenant)})
		}
	})
	sc.Step(`^the (users|colleagues) that `+quoted+` sees are `+quoted+`$`, func(kind, by, names string) {
		path := map[string]string{"users": users, "colleagues": "/api/users"}[kind]
		w.expectSet(kind, column(w.all(w.as(by), path), "user_id"), w.idsOf(names))
	})
	sc.Step(`^each role has exactly these permissions:$`, w.permissionMatrix)
	sc.Step(`^each role may do only this:$`, w.deedMatrix)

	w.deeds["add a user"] = func(by *caller) { w.postUser(by, object{}) }
	w.deed("add a tenant", http.MethodPost, tenants, object{"name": unique("tenant")})
	w.deed("list the tenants", http.MethodGet, tenants, nil)
	w.deed("list the users", http.MethodGet, users, nil)
}

func (w *world) StepsLogins(sc scenarioContext) {
	sc.Step(`^`+quoted+` logs in$`, func(name string) { w.attemptLogin(w.as("nobody"), name, w.as(name).secret) })
	sc.Step(`^the password `+quoted+` admits `+quoted+`$`, func(password, name string) {
		w.attemptLogin(w.as("nobody"), name, password)
		w.succeeds()
	})
	sc.Step(`^the password `+quoted+` does not admit `+quoted+`$`, func(password, name string) {
		w.attemptLogin(w.as("nobody"), name, password)
		w.refused(http.StatusUnauthorized, "")
	})
	sc.Step(`^the cookie is HttpOnly, Secure and SameSite=Lax, and lasts 24 hours$`, w.cookieIsGuarded)
	sc.Step(`^`+quoted+` (leaves out|forges) the CSRF token$`, func(name, how string) {
		w.callers[name] = w.as(name).with("X-CSRF-Token", map[string]string{"forges": "forged"}[how])
	})
	sc.Step(`^(\d+) wrong logins? (?:is|are) tried(?: from `+quoted+`)?$`, func(count int, address string) {
		for range count {
			w.attemptLogin(w.as("nobody").with("X-Forwarded-For", address), "admin", "not-the-password")
			w.refused(http.StatusUnauthorized, "")
		}
	})
	sc.Step(`^one more login is tried(?: from `+quoted+`)?$`, func(address string) {
		w.attemptLogin(w.as("nobody").with("X-Forwarded-For", address), "admin", "not-the-password")
	})
	sc.Step(`^the operator resets the password of `+quoted+`$`, func(name string) {
		printed, err := w.server.Run(w.ctx, "user", "reset-password", w.as(name).username)
		w.must(err)
		w.as(name).secret = strings.TrimSuffix(printed, "\n")
	})

	w.deed("log out", http.MethodPost, "/api/auth/logout", nil)
	w.deed("ask who they are", http.MethodGet, me, nil)
}

func (w *world) StepsKeys(sc scenarioContext) {
	sc.Step(`^an add-on `+quoted+ofTenant+`$`, func(name, tenant string) { w.addKey(name, tenant, object{"scopes": []string{"ingest"}}) })
	sc.Step(`^a key `+quoted+ofTenant+` with the scopes? `+quoted+`$`, func(name, tenant, scopes string) {
		w.addKey(name, tenant, object{"scopes": split(scopes)})
	})
	sc.Step(`^a key `+quoted+` for the producer `+quoted+`$`, func(name, producer string) {
		w.addKey(name, "", object{"scopes": []string{"ingest"}, "producer": producer})
	})
	sc.Step(`^`+quoted+` holds the key `+quoted+`$`, func(name, key string) { w.callers[name] = &caller{Client: w.server.Client().WithKey(key)} })
	sc.Step(`^`+quoted+` also sends the key `+quoted+`$`, func(name, key string) { w.callers[name] = w.as(name).with("X-API-Key", key) })
	sc.Step(`^`+quoted+` makes a token `+quoted+`$`, func(owner, name string) {
		token := w.call(w.as(owner), http.MethodPost, tokens, object{"name": name, "expires_in_days": 30}, http.StatusCreated)
		w.callers[name] = &caller{Client: w.server.Client().WithToken(token.text("token")), id: token.text("token_id"), secret: token.text("token")}
	})
	paths := map[string]string{"token": tokens, "key": keys}
	sc.Step(`^`+quoted+` revokes the (token|key) `+quoted+`$`, func(by, kind, name string) {
		w.act(w.as(by), http.MethodDelete, paths[kind]+"/"+w.as(name).id, nil)
	})
	sc.Step(`^`+quoted+` sees the (token|key) `+quoted+` listed, without its secret$`, func(by, kind, name string) {
		listed := where(w.all(w.as(by), paths[kind]), kind+"_id", w.as(name).id)
		w.require(len(listed) == 1 && !strings.Contains(listed[0].String(), w.as(name).secret), "listed as %s", listed)
	})
	sc.Step(`^`+quoted+` acts as `+quoted+`$`, func(name, user string) { w.expect(w.get(w.as(name), me), "user_id", w.as(user).id) })

	w.deed("make a key with an unknown scope", http.MethodPost, keys, object{"name": "odd", "scopes": []string{"everything"}})
	w.deed("list the keys", http.MethodGet, keys, nil)
}

func (w *world) idsOf(names string) (ids []string) {
	for _, name := range split(names) {
		ids = append(ids, w.as(name).id)
	}
	return ids
}

func (w *world) postUser(by *caller, changes object) {
	user := object{"username": unique("user"), "password": unique("password"), "role": "viewer"}
	maps.Copy(user, changes)
	w.act(by, http.MethodPost, users, user)
}

func (w *world) changeUser(by, name string, changes object) {
	if w.as(name).id == "" {
		w.as(name).id = w.get(w.as(name), me).text("user_id")
	}
	w.act(w.as(by), http.MethodPatch, users+"/"+w.as(name).id, changes)
}

func (w *world) attemptLogin(from *caller, name, password string) {
	if user := w.callers[name]; user != nil {
		name = user.username
	}
	w.act(from, http.MethodPost, "/api/auth/login", object{"username": name, "password": password})
}

func (w *world) cookieIsGuarded() {
	cookie, err := http.ParseSetCookie(w.last.Header.Get("Set-Cookie"))
	w.must(err)
	w.require(cookie.Name == "session" && cookie.HttpOnly && cookie.Secure && cookie.SameSite == http.SameSiteLaxMode, "the cookie is %s", cookie)
	expires, err := time.Parse(time.RFC3339, w.answer().text("expires_at"))
	w.must(err)
	w.require((time.Until(expires)-24*time.Hour).Abs() < time.Minute, "the login lasts until %s", expires)
}

// rolesOf adds a user for each column of a matrix but the first, named after their role.
func (w *world) rolesOf(table *godog.Table) (roles []string) {
	for _, cell := range table.Rows[0].Cells[1:] {
		w.addUser(cell.Value, "the-"+cell.Value, "")
		roles = append(roles, cell.Value)
	}
	return roles
}

func (w *world) permissionMatrix(table *godog.Table) {
	for _, role := range w.rolesOf(table) {
		var want, got []string
		for _, row := range rows(table) {
			if row[role] != "" {
				want = slices.Concat(want, split(row["permissions"]))
			}
		}
		for _, permission := range w.get(w.as("the-"+role), me).at("permissions").list() {
			got = append(got, permission.String())
		}
		w.expectSet(role, got, want)
	}
}

// deedMatrix tries each deed on a new investigation of the colleague's.
func (w *world) deedMatrix(table *godog.Table) {
	for _, role := range w.rolesOf(table) {
		for _, row := range rows(table) {
			w.openInvestigation(w.colleague, "Someone else's")
			w.try("the-"+role, row["deed"])
			if row[role] == "" {
				w.refused(http.StatusForbidden, "")
			} else {
				w.succeeds()
			}
		}
	}
}
