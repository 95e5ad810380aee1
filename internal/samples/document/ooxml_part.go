package document

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/custody/custody/internal/platform/lazy"
	"github.com/custody/custody/internal/samples/document/office"
)

// xmlPart reads one XML part of a package. It goes by local names, so both the strict and the transitional schemas do.
type xmlPart struct {
	*packageReader
	name, root string
	// text is what the part shows, with the marks of Word's fields. Runs are joined, since Word splits words among them.
	text strings.Builder
	// fields counts those that are open. stray has the instructions outside any, as a program other than Word may write them.
	fields int
	stray  []byte
	// characters are those since the last tag.
	characters []byte
	// cell is the one being read, and formulas are those of a sheet of macros.
	cell     string
	formulas strings.Builder
	// encodedPart names the binary part that is being read, in a document that is one XML file.
	encodedPart string
}

func (r *packageReader) readXML(name string, data []byte) error {
	// A part is in UTF-8, or in UTF-16 with a byte order mark, whatever it declares.
	var source io.Reader = bytes.NewReader(data)
	if !bytes.HasPrefix(data, []byte("<")) {
		source = transform.NewReader(source, unicode.BOMOverride(transform.Nop))
	}
	decoder := xml.NewDecoder(source)
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	decoder.Strict = false // Excel's drawings are not well formed
	p := &xmlPart{packageReader: r, name: name}
	defer p.finish()
	for {
		token, err := decoder.RawToken()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is damage
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			p.characters = p.characters[:0]
			p.start(token)
		case xml.CharData:
			p.characters = append(p.characters, token...)
		case xml.EndElement:
			p.end(token.Name.Local)
			p.characters = p.characters[:0]
		}
	}
}

var fieldMarks = map[string]string{
	"begin": string(office.FieldBegin), "separate": string(office.FieldSeparator), "end": string(office.FieldEnd),
}

func (p *xmlPart) start(element xml.StartElement) {
	attribute := func(name string) string {
		for _, a := range element.Attr {
			if a.Name.Local == name && a.Name.Space != "xmlns" {
				return a.Value
			}
		}
		return ""
	}
	if p.root == "" {
		p.root = element.Name.Local
	}
	switch element.Name.Local {
	case "Relationship":
		role := strings.ToLower(path.Base(attribute("Type")))
		p.relate(role, attribute("Target"), strings.EqualFold(strings.TrimSpace(attribute("TargetMode")), "External"))
	case "fldChar":
		kind := attribute("fldCharType")
		p.text.WriteString(fieldMarks[kind])
		if kind == "begin" {
			p.fields++
		} else if kind == "end" && p.fields > 0 {
			p.fields--
		}
	case "fldSimple":
		p.text.WriteString(fieldMarks["begin"] + attribute("instr") + fieldMarks["separate"])
	case "c":
		p.cell = attribute("r")
	case "macrosheet":
		p.find(Excel4Macros, "the sheet %s", p.name)
	case "definedName":
		if name := attribute("name"); office.IsAutomaticName(name) {
			p.workbook.Automatic = append(p.workbook.Automatic, name)
		}
	case "ddeLink":
		p.addDDE(attribute("ddeService") + " " + attribute("ddeTopic"))
	case "attachedTemplate":
		p.addTemplate(attribute("val"))
	case "hlink", "Cell":
		p.link(attribute("dest") + attribute("HRef"))
		p.addFormula(attribute("Formula"))
	case "part", "binData":
		p.encodedPart = path.Join("/", attribute("name"))
	case "webPr":
		p.addSource("a web query", attribute("url"))
	case "hlinkClick", "hlinkHover", "hlinkMouseOver":
		if attribute("action") == "ppaction://program" {
			p.find(LaunchAction, "a shape in %s starts a program", p.name)
		}
	}
}

// propertyFacts names the facts in the parts that hold a document's properties.
var propertyFacts = map[string]string{
	"creator": "author", "lastModifiedBy": "last_modified_by", "created": "created", "modified": "modified",
	"title": "title", "subject": "subject", "Application": "application",
}

func (p *xmlPart) end(name string) {
	switch name {
	case "instrText":
		if p.fields == 0 {
			p.stray = append(p.stray, p.characters...)
		} else {
			p.text.Write(p.characters)
		}
	case "t", "text", "Text", "Data":
		p.text.Write(p.characters)
	case "p", "br", "tab", "si", "is", "comment", "Shape", "Cell":
		p.endStray()
		p.text.WriteByte('\n')
	case "fldSimple":
		p.text.WriteString(fieldMarks["end"])
	case "binaryData", "binData":
		if p.name == flatName { // and not in an encoded part, whose name always has a slash
			p.partFailed(p.encodedPart, p.readEncodedPart(p.encodedPart, p.characters))
		}
	case "f", "definedName":
		p.addFormula(string(p.characters))
	}
	if p.root == "coreProperties" || p.root == "Properties" {
		if fact, known := propertyFacts[name]; known {
			p.fact(fact, string(p.characters))
		}
	}
}

var (
	formulaString = lazy.Regexp(`"[^"]*"`)
	// ddeReference is a program, a topic and an item, as in cmd|'/c calc'!A0.
	ddeReference = lazy.Regexp(`[\w.]'?\|(?:'[^']*'|[\w.]+)!`)
)

func (p *xmlPart) addFormula(formula string) {
	if p.root == "macrosheet" && formula != "" {
		fmt.Fprintf(&p.formulas, "%s: =%s\n", p.cell, formula)
	}
	if strings.Contains(formula, "|") && ddeReference().MatchString(formulaString().ReplaceAllString(formula, "")) {
		p.addDDE(formula)
	}
	if strings.Contains(formula, "://") {
		p.linksInCode(formula)
	}
}

func (p *xmlPart) endStray() {
	if len(p.stray) > 0 {
		p.text.WriteString(fieldMarks["begin"] + string(p.stray) + fieldMarks["end"])
		p.stray = nil
	}
}

func (p *xmlPart) finish() {
	p.endStray()
	p.addWordText(p.text.String())
	if p.formulas.Len() > 0 {
		p.Macros = append(p.Macros, Macro{Module: p.name, Source: p.formulas.String()})
	}
}

// relate notes where a relationship leads. Office follows a URL whether or not it is marked as external.
func (p *xmlPart) relate(role, target string, external bool) {
	if !external && !isRemote(target) {
		target = strings.ReplaceAll(percentDecoded(target), `\`, "/")
		if !path.IsAbs(target) {
			target = path.Join("/", path.Dir(p.name), "..", target) // from above the folder _rels
		}
		p.roles[strings.ToLower(path.Clean(target)[1:])] = role
		return
	}
	switch role {
	case "hyperlink":
		p.link(target)
	case "attachedtemplate":
		p.addTemplate(target)
	case "oleobject":
		p.addLinkedDocument("an object", strings.TrimSuffix(target, "!"))
	case "frame", "subdocument", "afchunk":
		p.addLinkedDocument("a document", target)
	case "image":
		p.addSource("a picture", target)
	default:
		p.addSource("content", target)
	}
}
