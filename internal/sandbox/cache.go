package sandbox

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tetratelabs/wazero"

	"github.com/puregpu/puregpu/internal/diskcache"
)

// compileCached keeps wazero's file as an entry of the disk cache, and lends it a copy. Left to
// itself, wazero runs a file whose offsets are damaged or that anyone wrote, and never removes one.
func (k *kernel) compileCached() error {
	cache := diskcache.Open(k.CacheDir)
	if cache == nil {
		return k.compile()
	}
	dir, err := os.MkdirTemp("", "puregpu-")
	if err != nil {
		return k.compile()
	}
	defer func() { _ = os.RemoveAll(dir) }()

	key := fmt.Sprintf("wazero %t %x", k.Untrusted, sha256.Sum256(k.Code))
	entry, _ := cache.Get(key)
	lent := unpack(dir, entry)
	if k.cache, err = wazero.NewCompilationCacheWithDir(dir); err != nil || k.compile() != nil {
		_ = k.closeRuntime() // the temporary folder may be full
		return k.compile()
	}
	if entry := pack(dir, lent); entry != nil {
		_ = cache.Put(key, entry) // a miss next time is harmless
	}
	return nil
}

// pack returns the name, a NUL and the contents of a file other than the one lent, or nil.
// The name tells wazero's version and the processor's features.
func pack(dir, lent string) []byte {
	names, _ := fs.Glob(os.DirFS(dir), "*/*")
	for _, name := range names {
		if name == lent {
			continue
		}
		if contents, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			return append([]byte(name+"\x00"), contents...)
		}
	}
	return nil
}

// unpack undoes pack, and returns the file's name, or "" if it could not be written.
func unpack(dir string, entry []byte) string {
	name, contents, _ := bytes.Cut(entry, []byte{0})
	path := filepath.Join(dir, string(name))
	if !filepath.IsLocal(string(name)) || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return ""
	}
	if os.WriteFile(path, contents, 0o600) != nil {
		_ = os.Remove(path)
		return ""
	}
	return string(name)
}
