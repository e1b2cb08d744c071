package disk

import "io/fs"

// Remember returns a disk that looks each name up once. It is for one judgement, where many rules ask about the same few paths.
func Remember(d Disk) Disk { return remembering{d, map[string]lookup{}, map[string]lookup{}} }

type remembering struct {
	Disk
	stats, lstats map[string]lookup
}

type lookup struct {
	info fs.FileInfo
	err  error
}

func (r remembering) Stat(name string) (fs.FileInfo, error) { return once(r.stats, name, r.Disk.Stat) }
func (r remembering) Lstat(name string) (fs.FileInfo, error) {
	return once(r.lstats, name, r.Disk.Lstat)
}

func once(known map[string]lookup, name string, look func(string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	found, ok := known[name]
	if !ok {
		found.info, found.err = look(name)
		known[name] = found
	}
	return found.info, found.err
}
