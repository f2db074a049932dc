package plugin

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"slices"

	"github.com/puregpu/puregpu/internal/errs"
)

// A file is a header, the manifest, the builds in its order, and the SHA-256 of all that.
// The header is magic, the version and the manifest's size as uint32, and the file's as uint64.
const (
	magic      = "\x89PGPU\r\n\x1a" // as in PNG, a transfer as text spoils it
	versionEnd = len(magic) + 4
	headerSize = versionEnd + 4 + 8
)

// Encode returns the file. The same plugin always gives the same bytes.
func (p *Plugin) Encode() ([]byte, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	listed, builds := Plugin{Convention: p.Convention, Kernels: slices.Clone(p.Kernels)}, []byte(nil)
	for i := range listed.Kernels {
		k := &listed.Kernels[i]
		k.Builds = slices.Clone(k.Builds)
		for n, build := range k.Builds {
			k.Builds[n].Size, builds = len(build.Code), append(builds, build.Code...)
		}
	}
	manifest, err := json.Marshal(listed)
	if err != nil {
		return nil, err
	}
	file := assemble(manifest, builds)
	if _, err := checkHeader(file, int64(len(file))); err != nil {
		return nil, err
	}
	return file, nil
}

func assemble(manifest, builds []byte) []byte {
	file := binary.LittleEndian.AppendUint32([]byte(magic), Version)
	file = binary.LittleEndian.AppendUint32(file, uint32(len(manifest)))
	file = binary.LittleEndian.AppendUint64(file, uint64(headerSize+len(manifest)+len(builds)+sha256.Size))
	file = append(append(file, manifest...), builds...)
	digest := sha256.Sum256(file)
	return append(file, digest[:]...)
}

// checkHeader looks at the start of a file of the given size.
func checkHeader(start []byte, size int64) (manifestSize int, err error) {
	if n := min(len(start), len(magic)); string(start[:n]) != magic[:n] {
		return 0, errs.BadArgument("the file is not a puregpu plugin; puregpu build -plugin makes one")
	}
	if len(start) < headerSize {
		return 0, errs.BadArgument("the plugin is cut short: it has only %d bytes", len(start))
	}
	version, manifest := binary.LittleEndian.Uint32(start[len(magic):]), uint64(binary.LittleEndian.Uint32(start[versionEnd:]))
	switch stated := binary.LittleEndian.Uint64(start[versionEnd+4:]); {
	case version > Version:
		return 0, tooNew("file format", int(version), Version)
	case max(stated, uint64(size)) > MaxFileSize:
		return 0, errs.BadArgument("the plugin is too large: %d bytes are over the limit of %d", max(stated, uint64(size)), MaxFileSize)
	case manifest > MaxManifestSize:
		return 0, errs.BadArgument("the plugin's manifest is too large: %d bytes are over the limit of %d", manifest, MaxManifestSize)
	case uint64(size) < stated:
		return 0, errs.BadArgument("the plugin is cut short: it has %d of %d bytes", size, stated)
	case uint64(size) > stated:
		return 0, errs.BadArgument("the plugin is damaged: it has %d bytes, and states %d", size, stated)
	case version == 0 || uint64(headerSize)+manifest+sha256.Size > stated:
		return 0, errs.BadArgument("the plugin's header is damaged")
	}
	return int(manifest), nil
}

// Decode checks a file. The plugin's builds are slices of it.
func Decode(file []byte) (*Plugin, error) {
	manifestSize, err := checkHeader(file, int64(len(file)))
	if err != nil {
		return nil, err
	}
	body := file[:len(file)-sha256.Size]
	if digest := sha256.Sum256(body); !bytes.Equal(digest[:], file[len(body):]) {
		return nil, errs.BadArgument("the plugin is damaged: its checksum is wrong")
	}
	p, rest := new(Plugin), body[headerSize+manifestSize:]
	if err := json.Unmarshal(body[headerSize:][:manifestSize], p); p.Convention > Convention {
		return nil, tooNew("calling convention", p.Convention, Convention)
	} else if err != nil {
		return nil, errs.BadArgument("the plugin's manifest is damaged: %w", err)
	}
	for _, k := range p.Kernels {
		for i, build := range k.Builds {
			if build.Size < 0 || build.Size > len(rest) {
				return nil, errs.BadArgument("the plugin is damaged: a build of %d bytes lies outside it", build.Size)
			}
			k.Builds[i].Code, rest = rest[:build.Size:build.Size], rest[build.Size:]
		}
	}
	if len(rest) > 0 {
		return nil, errs.BadArgument("the plugin is damaged: %d bytes belong to no build", len(rest))
	}
	if err := p.check(); err != nil {
		return nil, err
	}
	return p, nil
}

// ReadFile is Decode for the file at path. It reads past the header only if that is sound.
func ReadFile(path string) (*Plugin, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a pipe could block
		return nil, errs.BadArgument("it is not a regular file")
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }() // nothing was written
	header, err := io.ReadAll(io.LimitReader(opened, int64(headerSize)))
	if err != nil {
		return nil, err
	}
	if _, err := checkHeader(header, info.Size()); err != nil {
		return nil, err
	}
	file := make([]byte, info.Size())
	if _, err := opened.ReadAt(file, 0); err != nil {
		return nil, err
	}
	return Decode(file)
}
