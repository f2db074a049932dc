// Package diskcache keeps results that are slow to compute, such as compiled
// pipelines, between runs. Losing an entry is always harmless: one that is
// missing, damaged or of another version is a miss. Any number of goroutines
// and processes may share a folder.
//
// Entries hold machine code, so each user has a subfolder, and neither that nor
// an entry is used if anyone else owns it or can write to it.
package diskcache

import (
	"bytes"
	"crypto/rand"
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
)

// MaxEntrySize is the most bytes that one entry holds.
const MaxEntrySize = 256 << 20

// An entry is magic, the key's SHA-256, the data's CRC-32 and the data.
const (
	magic      = "puregpu\x01" // the last byte is the version
	headerSize = len(magic) + sha256.Size + crc32.Size

	entrySuffix, partialSuffix = ".cache", ".partial"
)

// Cache is a folder of entries. A nil Cache is valid, and keeps nothing.
type Cache struct {
	dir    string
	limits limits
}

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
	return &Cache{filepath.Join(dir, userFolder()), usualLimits}
}

// Dir returns the folder of this user's entries, or "" for a nil Cache.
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
	folder, err := openPrivate(c.dir)
	if err != nil {
		return nil, false
	}
	defer func() { _ = folder.Close() }()
	name := entryName(key)
	info, err := folder.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || !isPrivate(info) || info.Size() > int64(headerSize+MaxEntrySize) {
		return nil, false
	}
	entry, err := folder.ReadFile(name)
	if err != nil || len(entry) < headerSize {
		return nil, false
	}
	data = entry[headerSize:]
	if !bytes.Equal(entry[:headerSize], header(key, data)) {
		return nil, false
	}
	markUsed(folder, info)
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
	folder, err := openPrivate(c.dir)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	partial := rand.Text() + partialSuffix
	// The checksum catches what a power cut leaves, so there is no need to sync.
	if err = folder.WriteFile(partial, append(header(key, data), data...), 0o600); err == nil {
		err = folder.Rename(partial, entryName(key))
	}
	if err != nil {
		_ = folder.Remove(partial)
	}
	c.limits.enforce(folder)
	return err
}

// Remove deletes the entry for key, if there is one.
func (c *Cache) Remove(key string) error {
	if c == nil {
		return nil
	}
	folder, err := openPrivate(c.dir)
	if err == nil {
		err = errors.Join(folder.Remove(entryName(key)), folder.Close())
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func entryName(key string) string {
	digest := sha256.Sum256([]byte(key))
	return hex.EncodeToString(digest[:16]) + entrySuffix
}

func header(key string, data []byte) []byte {
	digest := sha256.Sum256([]byte(key))
	return binary.LittleEndian.AppendUint32(append([]byte(magic), digest[:]...), crc32.ChecksumIEEE(data))
}
