package main

import (
	"cmp"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// goSurface lists what other modules can use, one name a line.
//
// A type that they cannot import is written ~Name, without its package, so that it is free to move.
type goSurface struct {
	lines   []string
	visited map[*types.TypeName]bool
	// renamed holds the promised name of each type that now has it only as an alias.
	renamed map[*types.TypeName]string
}

// goNames returns the sorted lines of the module in dir, in the words of the promised lines where an alias allows.
func goNames(t *testing.T, dir string, promised []string) []string {
	s := goSurface{visited: map[*types.TypeName]bool{}, renamed: map[*types.TypeName]string{}}
	known := map[string]bool{}
	for _, line := range promised {
		name, _, _ := strings.Cut(line, " ")
		known[name] = true
	}
	objects := exportedObjects(t, dir)
	for _, object := range objects {
		if _, isType := object.(*types.TypeName); !isType || !known[goName(object)] {
			continue
		}
		named, ok := types.Unalias(object.Type()).(*types.Named)
		if !ok || !inModule(named.Obj()) {
			continue
		}
		// A hidden type's bare name may be known as that of another.
		movedInside := strings.HasPrefix(goName(named.Obj()), "~") && !strings.HasPrefix(goName(object), "~")
		if movedInside || !known[goName(named.Obj())] {
			s.renamed[named.Obj()] = goName(object)
		}
	}
	for _, object := range objects {
		name := goName(object)
		if strings.HasPrefix(name, "~") {
			continue
		}
		switch object.(type) {
		case *types.TypeName:
			s.describe(name, types.Unalias(object.Type()))
		case *types.Const:
			s.add(name, "const "+s.spell(object.Type()))
		case *types.Var:
			s.add(name, "var "+s.spell(object.Type()))
		default:
			s.add(name, s.spell(object.Type()))
		}
	}
	slices.Sort(s.lines)
	return slices.Compact(s.lines)
}

// exportedObjects reads the compiler's export data of all but the programs.
func exportedObjects(t *testing.T, dir string) (objects []types.Object) {
	var complaints strings.Builder
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-f",
		`{{if and .Export (ne .Name "main")}}{{.ImportPath}} {{.Export}}{{end}}`, "-deps", "./...")
	list.Dir, list.Stderr = dir, &complaints
	out, err := list.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &complaints)
	}
	files := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasPrefix(path, module) {
			continue
		}
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				objects = append(objects, pkg.Scope().Lookup(name))
			}
		}
	}
	return objects
}

func inModule(object types.Object) bool {
	return object.Pkg() != nil && strings.HasPrefix(object.Pkg().Path(), module)
}

func goName(object types.Object) string {
	if object.Pkg() == nil {
		return object.Name()
	}
	path := strings.TrimPrefix(object.Pkg().Path(), module)
	if inModule(object) && (!object.Exported() || strings.HasPrefix(path, "cmd/") || strings.Contains("/"+path+"/", "/internal/")) {
		// No program can name such a type, so it may be renamed. The lists keep the name that it had.
		return "~" + cmp.Or(map[string]string{"internal/intel/value.Value": "Observable"}[path+"."+object.Name()], object.Name())
	}
	return path + "." + object.Name()
}

func (s *goSurface) add(name, what string) { s.lines = append(s.lines, name+" "+what) }

// describe lists a type with its fields and methods, the promoted ones among them.
// An interface is one line, since a further method would break those who implement it.
func (s *goSurface) describe(name string, t types.Type) {
	head := "type"
	if named, ok := t.(*types.Named); ok && named.TypeArgs().Len() == 0 {
		head += s.typeParameters(named.TypeParams())
	}
	if _, ok := t.Underlying().(*types.Struct); ok {
		s.add(name, head+" struct")
	} else {
		s.add(name, head+" "+s.spell(t.Underlying()))
	}
	if types.IsInterface(t) {
		return
	}
	for _, field := range fieldNames(t, map[types.Type]bool{}) {
		if found, _, _ := types.LookupFieldOrMethod(t, true, nil, field); found != nil {
			if _, isField := found.(*types.Var); isField {
				s.add(name+"."+field, "field "+s.spell(found.Type()))
			}
		}
	}
	onValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if m := method.Obj(); m.Exported() {
			signature := s.signature(m.Type().(*types.Signature))
			s.add(name+"."+m.Name(), "method"+signature)
			if onValue.Lookup(nil, m.Name()) != nil {
				s.add(name+"."+m.Name(), "needs no pointer")
			}
		}
	}
}

// fieldNames includes those of embedded structs, whether or not they are shadowed.
func fieldNames(t types.Type, seen map[types.Type]bool) (names []string) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	fields, ok := t.Underlying().(*types.Struct)
	if !ok || seen[fields] {
		return nil
	}
	seen[fields] = true
	for field := range fields.Fields() {
		if field.Exported() {
			names = append(names, field.Name())
		}
		if field.Embedded() {
			names = append(names, fieldNames(field.Type(), seen)...)
		}
	}
	return names
}

// spell writes a type without aliases or the names of parameters, and lists the hidden types that it exposes.
func (s *goSurface) spell(t types.Type) string {
	var parts []string
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return s.named(t)
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.TypeParam:
		return fmt.Sprint("$", t.Index())
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.spell(t.Elem()))
	case *types.Map:
		return "map[" + s.spell(t.Key()) + "]" + s.spell(t.Elem())
	case *types.Chan:
		return map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + s.spell(t.Elem())
	case *types.Signature:
		return "func" + s.typeParameters(t.TypeParams()) + s.signature(t)
	case *types.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Name()+" "+s.spell(field.Type()))
		}
		return "struct{" + strings.Join(parts, "; ") + "}"
	case *types.Union:
		for term := range t.Terms() {
			parts = append(parts, map[bool]string{true: "like "}[term.Tilde()]+s.spell(term.Type()))
		}
		return strings.Join(parts, " | ")
	case *types.Interface:
		if t.Empty() {
			return "any"
		}
		for method := range t.Methods() {
			if method.Exported() {
				parts = append(parts, method.Name()+s.signature(method.Signature()))
			}
		}
		for embedded := range t.EmbeddedTypes() {
			if !t.IsMethodSet() {
				parts = append(parts, s.spell(embedded))
			}
		}
		return "interface{" + strings.Join(parts, "; ") + "}"
	}
	return t.String()
}

func (s *goSurface) named(t *types.Named) string {
	name, renamed := s.renamed[t.Obj()]
	if !renamed {
		name = goName(t.Obj())
	}
	if strings.HasPrefix(name, "~") && !s.visited[t.Obj()] {
		s.visited[t.Obj()] = true
		s.describe(name, t.Origin())
	}
	var arguments []string
	for argument := range t.TypeArgs().Types() {
		arguments = append(arguments, s.spell(argument))
	}
	return name + bracketed(arguments)
}

func (s *goSurface) typeParameters(list *types.TypeParamList) string {
	var constraints []string
	for parameter := range list.TypeParams() {
		constraints = append(constraints, s.spell(parameter.Constraint()))
	}
	return bracketed(constraints)
}

func bracketed(parts []string) string {
	if parts == nil {
		return ""
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func (s *goSurface) signature(f *types.Signature) string {
	spellAll := func(tuple *types.Tuple) (spelt []string) {
		for variable := range tuple.Variables() {
			spelt = append(spelt, s.spell(variable.Type()))
		}
		return spelt
	}
	in, out := spellAll(f.Params()), spellAll(f.Results())
	if f.Variadic() {
		in[len(in)-1] = "..." + strings.TrimPrefix(in[len(in)-1], "[]")
	}
	return strings.TrimSpace("(" + strings.Join(in, ", ") + ") " + strings.Join(out, ", "))
}
