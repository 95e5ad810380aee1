package rule

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/samples/yara"
)

var errNotInImport = errors.New("it is not a file of this import")

// examineYARA puts what a file includes into its body, so that a version is whole without its import.
func (i *importing) examineYARA(ctx context.Context, name string) (*ruleFile, error) {
	files, err := i.files()
	if err != nil {
		return nil, err
	}
	source, err := yara.Expand(name, func(name string) ([]byte, error) {
		if content, found := files[name]; found {
			return content, nil
		}
		return nil, errNotInImport
	}, int(i.bodyBytes))

	f := &ruleFile{path: name, engine: rules.YARA, body: source.Text}
	if err == nil && !yara.Resembles(name, f.body) {
		f.passedOver = true
		return f, nil
	}
	if err == nil {
		err = input.Text("body", f.body)
	}
	if err == nil {
		f.checked, err = i.checker.Check(ctx, rules.YARA, f.body)
	}
	if err == nil && len(f.checked.Diagnostics) > 0 {
		err = source.Locate(yara.Diagnostic(f.checked.Diagnostics[0]))
	}
	switch d, diagnosed := errors.AsType[yara.Diagnostic](err); {
	case diagnosed:
		f.fail(d.Line, d.Message)
	case errors.Is(err, yara.ErrTooLarge):
		f.fail(0, fmt.Sprintf("with what it includes, it is larger than the limit of %s (--max-rule-size)", i.bodyBytes))
	case err != nil && fault.KindOf(err) == fault.KindInvalid:
		f.fail(0, fault.Message(err))
	default:
		return f, err
	}
	return f, nil
}

// readFiles holds a whole archive, which [MaxImportBytes] bounds, since an include may name any file in it.
func readFiles(packed *io.SectionReader) (map[string][]byte, error) {
	files := map[string][]byte{}
	err := walkFiles(packed, func(name string, content io.Reader) (err error) {
		files[name], err = io.ReadAll(content)
		return err
	})
	return files, err
}
