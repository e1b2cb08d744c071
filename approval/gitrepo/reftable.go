package gitrepo

import (
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval/disk"
)

// tabledHead finds what HEAD points at in the newest reftable that has a record of it.
func (r Repo) tabledHead(d disk.Disk) string {
	// A record starts with the length of the prefix that it shares, and that of the rest of its name with its type.
	const detached, symbolic = "\x00\x21HEAD", "\x00\x23HEAD"
	list, _ := d.ReadFile(filepath.Join(r.GitDir, "reftable/tables.list"))
	for _, name := range slices.Backward(strings.Fields(string(list))) {
		table, _ := d.ReadFile(filepath.Join(r.GitDir, "reftable", name))
		if _, record, found := strings.Cut(string(table), symbolic); found {
			_, record = varint(record) // the update's index
			length, record := varint(record)
			return record[:min(length, len(record))]
		}
		if strings.Contains(string(table), detached) {
			break
		}
	}
	return ""
}

// varint reads git's own kind, of up to four bytes.
func varint(data string) (value int, rest string) {
	for i := 0; i < min(len(data), 4); i++ {
		value |= int(data[i] & 0x7f)
		if data[i] < 0x80 {
			return value, data[i+1:]
		}
		value = (value + 1) << 7
	}
	return 0, ""
}
