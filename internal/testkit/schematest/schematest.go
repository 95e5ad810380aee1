// Package schematest checks STIX against the OASIS schemas in the test corpus. It never uses the network.
package schematest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/custody/custody/internal/testkit/corpus"
)

// Check validates an object, or each object of a bundle, against the schema of its own type.
// The bundle's schema is not used, as it wrongly refuses groupings and notes. A custom type
// has only the common properties to meet. Without a corpus it returns [corpus.ErrUnset].
func Check(bundleOrObject []byte) error {
	schemas, err := compiled()
	if err != nil {
		return err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(bundleOrObject))
	if err != nil {
		return fmt.Errorf("not JSON: %w", err)
	}
	objects := []any{document}
	if root, _ := document.(map[string]any); root["type"] == "bundle" {
		if objects, err = schemas.open(root); err != nil {
			return err
		}
	}
	for _, object := range objects {
		if err := schemas.check(object); err != nil {
			return err
		}
	}
	return nil
}

// schemaSet holds the schemas by the names of their files, which for objects are their types.
type schemaSet map[string]*jsonschema.Schema

func (l schemaSet) open(bundle map[string]any) ([]any, error) {
	id, _ := bundle["id"].(string)
	if !strings.HasPrefix(id, "bundle--") || l["identifier"].Validate(id) != nil {
		return nil, fmt.Errorf("%q is not a bundle's id", id)
	}
	if _, ok := bundle["spec_version"]; ok {
		return nil, errors.New("a bundle has no spec_version")
	}
	given, ok := bundle["objects"]
	objects, _ := given.([]any)
	if ok && len(objects) == 0 {
		return nil, errors.New("a bundle's objects, if given, must be a list that is not empty")
	}
	return objects, nil
}

func (l schemaSet) check(value any) error {
	object, _ := value.(map[string]any)
	kind, _ := object["type"].(string)
	schema, standard := l[kind]
	if !standard {
		schema = l["core"]
		if object["created"] == nil {
			schema = l["cyber-observable-core"]
		}
	}
	if err := schema.Validate(value); err != nil {
		return fmt.Errorf("%v: %w", object["id"], err)
	}
	return nil
}

// compiled is shared, since compiling costs far more than checking and the corpus does not change.
var compiled = sync.OnceValues(func() (schemaSet, error) {
	root, err := corpus.Find("stix", "oasis", "schemas")
	if err != nil {
		return nil, err
	}
	files := os.DirFS(root)
	names, err := fs.Glob(files, "*/*.json")
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(loader{files})
	schemas := schemaSet{}
	for _, name := range names {
		if schemas[strings.TrimSuffix(path.Base(name), ".json")], err = compiler.Compile("file:///" + name); err != nil {
			return nil, err
		}
	}
	return schemas, nil
})

// loader finds a schema by the last two parts of its address, whatever host that names.
type loader struct{ files fs.FS }

func (l loader) Load(address string) (any, error) {
	text, err := fs.ReadFile(l.files, path.Join(path.Base(path.Dir(address)), path.Base(address)))
	if err != nil {
		return nil, err
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(text))
}
