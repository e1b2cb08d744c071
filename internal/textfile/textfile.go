// Package textfile reads files as editors save them, and replaces them so that a crash or a full disk tears nothing.
package textfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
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

// Write replaces a file in one step. A symbolic link stays one, and a file that exists keeps its mode.
func Write(path string, data []byte, mode fs.FileMode) error {
	target := disk.Real(disk.OS{}, path)
	err := os.MkdirAll(filepath.Dir(target), mode|mode&0o444>>2)
	if err == nil {
		err = renameio.WriteFile(target, data, mode, renameio.WithTempDir(filepath.Dir(target)))
	}
	if err != nil {
		return fmt.Errorf("cannot write %s, which is left as it was: %w", path, err)
	}
	return nil
}

// Reader is Decode for a stream.
func Reader(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }
