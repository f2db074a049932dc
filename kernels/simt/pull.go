//go:build !race

package simt

import "iter"

func pull(life iter.Seq[pause]) (resume func() (pause, bool), stop func()) { return iter.Pull(life) }
