package shell

// Bug returns the panic that Read recovered from, unless the reader meant it.
func (s *Script) Bug() error { return s.bug }
