package stored

import (
	"bytes"
	"errors"

	"go.yaml.in/yaml/v3"
)

// ReadYAML decodes a file that has this header. Unknown keys are among the document's problems, and not in the error.
func (want Header) ReadYAML(path string, into any) (*Document, error) {
	content, err := Read(path)
	if err != nil {
		return nil, err
	}
	return want.ParseYAML(path, content, into)
}

// ParseYAML is ReadYAML for content that is at hand.
func (want Header) ParseYAML(path string, content []byte, into any) (*Document, error) {
	doc, err := ParseYAML(path, content)
	if err != nil {
		return nil, err
	}
	if err := want.Check(path, doc.Header()); err != nil {
		return nil, err
	}
	doc.Decode(into)
	return doc, nil
}

// EncodeYAML writes a value as people would.
func EncodeYAML(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(value), encoder.Close())
	return out.Bytes(), err
}
