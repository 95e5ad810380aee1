package api

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// registering returns why a route with this input cannot be registered, or "".
func registering[In any]() (refusal string) {
	defer func() {
		if cause := recover(); cause != nil {
			refusal = fmt.Sprint(cause)
		}
	}()
	a := New(&Shared{Document: NewDocument("test")}, "/api", Dialect{Body: func(int, string) any { return Detail{} }})
	Handle(a, Route{Method: http.MethodPost, Path: "/things", Open: true}, func(*Call, In) (None, error) { return None{}, nil })
	return ""
}

func TestATagThatNothingEnforcesFailsAtRegistration(t *testing.T) {
	type nested struct {
		Name string `json:"name" pattern:"^a"`
	}
	type embedded struct {
		Q string `query:"q" required:"true"`
	}
	for want, got := range map[string]string{
		"Q: binding does not enforce the tag maxLength": registering[struct {
			Q string `query:"q" maxLength:"5"`
		}](),
		"Q: binding does not enforce the tag required": registering[struct{ embedded }](),
		"N: binding does not enforce the tag enum": registering[struct {
			N int `query:"n" enum:"1,2"`
		}](),
		"Q: binding does not enforce the tag minimum": registering[struct {
			Q string `header:"Q" minimum:"1"`
		}](),
		"Q: binding does not enforce the tag format": registering[struct {
			Q string `query:"q" format:"email"`
		}](),
		"ID: binding does not enforce the tag default": registering[struct {
			ID string `path:"id" default:"a"`
		}](),
		"Q: binding does not enforce the tag byHandler": registering[struct {
			Q string `query:"q" byHandler:"pattern" pattern:"^a"`
		}](),
		"N: the default would be refused": registering[struct {
			N int `query:"n" default:"0" minimum:"1"`
		}](),
		"Q: a parameter cannot be a []string": registering[struct {
			Q []string `query:"q"`
		}](),
		"Name: binding does not enforce the tag pattern in a body": registering[struct {
			Body struct{ Items map[string][]*nested }
		}](),
		"N: binding does not enforce the tag maximum in a body": registering[struct {
			Body struct {
				N int `json:"n" minimum:"1" maximum:"6" byHandler:"minimum"`
			}
		}](),
		"N: byHandler lists enum, which the field does not have": registering[struct {
			Body struct {
				N int `json:"n" byHandler:"enum"`
			}
		}](),
	} {
		if !strings.Contains(got, "POST /api/things: "+want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTagsThatAreEnforcedRegister(t *testing.T) {
	refusal := registering[struct {
		Paging
		ID   string  `path:"id" format:"uuid" doc:"Not a \"pattern:\" tag"`
		Kind *string `query:"kind" enum:"a,b" default:"a"`
		Body struct {
			N     int     `json:"n" minimum:"1" maximum:"6" byHandler:"minimum,maximum"`
			Label *string `json:"label" required:"false"`
		}
	}]()
	if refusal != "" {
		t.Error(refusal)
	}
}
