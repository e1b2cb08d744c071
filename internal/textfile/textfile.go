// Package textfile reads files as editors save them, and replaces them so that a crash or a full disk tears nothing.
package textfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bezel/approval/disk"
)

// Read returns a file's bytes, and nil for one that does not exist.
func Read(path string) ([]byte, error) {
	data, err := disk.OS{}.ReadFile(path)
	if disk.Missing(err) {
		return nil, nil
	}
	return data, err
}

// Decode turns a file's bytes into UTF-8 text, as its byte-order mark says.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text
}

// Reader is Decode for a stream.
func Reader(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }
