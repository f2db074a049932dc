// Package diskcache keeps results that are slow to compute, such as compiled
// pipelines, between runs. Losing an entry is always harmless: one that is
// missing, damaged or of another version is a miss. Any number of goroutines
// and processes may share a folder.
package diskcache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// MaxEntrySize is the most bytes that one entry holds.
const MaxEntrySize = 256 << 20

// An entry is magic, the key's SHA-256, the data's CRC-32 and the data.
const (
	magic      = "puregpu\x01" // the last byte is the version
	headerSize = len(magic) + sha256.Size + crc32.Size

	partialPrefix = "puregpu-partial-"
	// A partial file of this age was left by a process that ended while writing.
	abandonedAfter = time.Hour
)

// Cache is a folder of entries. A nil Cache is valid, and keeps nothing.
type Cache struct{ dir string }

// Open returns the cache in dir, which is created by the first Put. An empty
// dir means $PUREGPU_CACHE, or else "puregpu" in the user's cache folder. The
// result is nil if the folder is given as "off", or if the user has none.
func Open(dir string) *Cache {
	if dir == "" {
		dir = os.Getenv("PUREGPU_CACHE")
	}
	if strings.EqualFold(dir, "off") {
		return nil
	}
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil
		}
		dir = filepath.Join(base, "puregpu")
	}
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute // the working directory may change
	}
	return &Cache{dir: dir}
}

// Dir returns the cache's folder, or "" for a nil Cache.
func (c *Cache) Dir() string {
	if c == nil {
		return ""
	}
	return c.dir
}

// Get returns the data last put under key.
func (c *Cache) Get(key string) (data []byte, ok bool) {
	if c == nil {
		return nil, false
	}
	path := c.path(key)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > int64(headerSize+MaxEntrySize) {
		return nil, false
	}
	entry, err := os.ReadFile(path)
	if err != nil || len(entry) < headerSize {
		return nil, false
	}
	data = entry[headerSize:]
	if !bytes.Equal(entry[:headerSize], header(key, data)) {
		return nil, false
	}
	return data, true
}

// Put replaces the entry for key at once, so that no reader sees part of it.
// Its error is only worth logging.
func (c *Cache) Put(key string, data []byte) error {
	if c == nil {
		return nil
	}
	if len(data) > MaxEntrySize {
		return fmt.Errorf("a cache entry of %d bytes is over the limit of %d", len(data), MaxEntrySize)
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	c.removeAbandoned()
	file, err := os.CreateTemp(c.dir, partialPrefix)
	if err != nil {
		return err
	}
	// The checksum catches what a power cut leaves, so there is no need to sync.
	if _, err = file.Write(header(key, data)); err == nil {
		_, err = file.Write(data)
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), c.path(key))
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// Remove deletes the entry for key, if there is one.
func (c *Cache) Remove(key string) error {
	if c == nil {
		return nil
	}
	if err := os.Remove(c.path(key)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (c *Cache) path(key string) string {
	digest := sha256.Sum256([]byte(key))
	return filepath.Join(c.dir, hex.EncodeToString(digest[:16])+".cache")
}

func header(key string, data []byte) []byte {
	digest := sha256.Sum256([]byte(key))
	return binary.LittleEndian.AppendUint32(append([]byte(magic), digest[:]...), crc32.ChecksumIEEE(data))
}

func (c *Cache) removeAbandoned() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), partialPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
}
