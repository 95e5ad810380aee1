package api

import (
	"maps"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"
)

// NewDocument returns the OpenAPI document that routes add themselves to.
func NewDocument(version string) *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[map[string]any]())
	schemas.RegisterTypeAlias(reflect.TypeFor[Lazy](), reflect.TypeFor[map[string]any]())
	return &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "Custody", Version: version},
		Components: &huma.Components{
			Schemas: schemas,
			SecuritySchemes: map[string]*huma.SecurityScheme{
				"key":   {Type: "apiKey", In: "header", Name: "X-API-Key", Description: "A service key."},
				"token": {Type: "http", Scheme: "bearer", Description: "A personal token."},
				"basic": {Type: "http", Scheme: "basic", Description: "For TAXII and blocklists: any user name, with a key or a token as the password."},
				"login": {Type: "apiKey", In: "cookie", Name: SessionCookie, Description: "Set by POST /api/auth/login."},
				"csrf":  {Type: "apiKey", In: "header", Name: "X-CSRF-Token", Description: "The csrf_token of a login."},
			},
		},
	}
}

// schemaName drops the suffix that keeps a wire type's Go name apart from the package of its noun.
func schemaName(t reflect.Type, hint string) string {
	return strings.ReplaceAll(huma.DefaultSchemaNamer(t, hint), "JSON", "")
}

func describe[In, Out any](a *API, route Route) {
	schemas := a.Document.Components.Schemas
	op := &huma.Operation{
		OperationID: huma.GenerateOperationID(route.Method, a.prefix+route.Path, None{}),
		Method:      route.Method, Path: a.prefix + route.Path,
		Tags: []string{route.Tag}, Summary: route.Summary,
	}
	op.Description, op.Security = describeAccess(route)
	if a.takesBasic(route) {
		op.Security = append(op.Security, map[string][]string{"basic": {}})
	}
	asJSON := func(t reflect.Type, hint string) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{a.dialect.mediaType(): {Schema: schemas.Schema(t, true, hint)}}
	}

	for _, field := range reflect.VisibleFields(reflect.TypeFor[In]()) {
		if place, name := parameter(field); place != "" {
			schema := huma.SchemaFromField(schemas, field, name)
			schema.Nullable = false
			op.Parameters = append(op.Parameters,
				&huma.Param{Name: name, In: place, Required: place == "path", Description: field.Tag.Get("doc"), Schema: schema})
		} else if field.Name == "Body" {
			op.RequestBody = &huma.RequestBody{Content: asJSON(field.Type, op.OperationID+"-request")}
		}
	}
	if route.takesAsOf() {
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: "as_of", In: "query", Schema: &huma.Schema{Type: huma.TypeString},
			Description: "A time or a sequence: answer as this read did then. It needs `audit.read`.",
		})
	}
	if route.takesKey() {
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: keyHeader, In: "header", Schema: &huma.Schema{Type: huma.TypeString, MaxLength: new(maxKeyBytes)},
			Description: "Any random text. For 24 hours, the same request with it gets the first answer and does nothing again.",
		})
	}
	if route.Consumes != nil {
		op.RequestBody = &huma.RequestBody{Required: true, Content: mediaTypes(route.Consumes)}
	}

	success := &huma.Response{Description: http.StatusText(route.Status), Content: mediaTypes(route.Produces)}
	if out := reflect.TypeFor[Out](); out != reflect.TypeFor[None]() && out != reflect.TypeFor[Written]() {
		maps.Copy(success.Content, asJSON(out, op.OperationID+"-response"))
	}
	op.Responses = map[string]*huma.Response{
		strconv.Itoa(route.Status): success,
		"default": {
			Description: "A refusal that names its cause",
			Content:     asJSON(reflect.TypeOf(a.dialect.Body(http.StatusNotFound, "")), "Error"),
		},
	}
	a.Document.AddOperation(op)

	// Requests may hold unknown fields, and later releases add fields to responses. Lists are never null.
	for _, schema := range schemas.Map() {
		schema.AdditionalProperties = nil
		for _, property := range schema.Properties {
			property.Nullable = property.Nullable && property.Type != huma.TypeArray
		}
	}
}

func mediaTypes(names []string) map[string]*huma.MediaType {
	content := map[string]*huma.MediaType{}
	for _, name := range names {
		content[name] = &huma.MediaType{}
	}
	return content
}

func describeAccess(route Route) (description string, security []map[string][]string) {
	if route.Open {
		return "Needs no credential.", nil
	}
	var whom []string
	if route.Scope != "" {
		whom = append(whom, "a key with the scope `"+string(route.Scope)+"`")
		security = append(security, map[string][]string{"key": {}})
	}
	if route.Need != "" {
		user := "a user with `" + string(route.Need) + "`"
		if route.Need == AnyUser {
			user = "any user"
		}
		whom = append(whom, user)
		security = append(security, map[string][]string{"token": {}}, map[string][]string{"login": {}, "csrf": {}})
	}
	return "For " + strings.Join(whom, ", or ") + ".", security
}
