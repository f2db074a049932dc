package tensorfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/internal/errs"
)

const (
	safetensorsExtension = ".safetensors"
	indexSuffix          = ".index.json"
)

func isIndex(start []byte) bool {
	text := plainUTF8(start)
	return len(text) > 1 && bytes.HasPrefix(bytes.TrimLeft(text, jsonSpace), []byte("{")) && bytes.IndexByte(text, 0) < 0
}

// parseIndex returns the names of the tensors in each shard.
func parseIndex(text []byte) (map[string][]string, error) {
	var weightMap json.RawMessage
	err := eachMember(plainUTF8(text), "the index", func(name string, value json.RawMessage) error {
		if name == "weight_map" {
			weightMap = value
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if weightMap == nil {
		return nil, errs.BadArgument("the file is JSON, but not an index of shards: it has no weight_map")
	}
	shards := map[string][]string{}
	return shards, eachMember(weightMap, "weight_map", func(name string, value json.RawMessage) error {
		var shard string
		if json.Unmarshal(value, &shard) != nil || shard == "" {
			return inTensor(name, errs.BadArgument("its shard is %.100s, not a file's name", value))
		}
		// Only the name is held to the folder. Links are followed, since download caches are made of them.
		if !filepath.IsLocal(shard) || strings.ContainsAny(shard, "\\\x00") || slices.Contains(strings.Split(shard, "/"), "..") {
			return inTensor(name, errs.BadArgument("its shard %.200q is not inside the index's folder", shard))
		}
		shards[shard] = append(shards[shard], name)
		return nil
	})
}

func (f *File) loadShards(index *io.SectionReader, dir string) error {
	if index.Size() > maxJSONSize {
		return errs.BadArgument("an index of %d bytes is over the limit of %d", index.Size(), maxJSONSize)
	}
	text := make([]byte, index.Size())
	if _, err := io.ReadFull(index, text); err != nil {
		return damaged(err)
	}
	shards, err := parseIndex(text)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(shards)) {
		if err := f.loadShard(filepath.Join(dir, name), shards[name]); err != nil {
			return fmt.Errorf("shard %s: %w", name, err)
		}
	}
	return nil
}

// loadShard adds the named tensors of a shard. The index decides what the set holds.
func (f *File) loadShard(path string, names []string) error {
	src, err := f.openSource(path)
	if err != nil {
		return err
	}
	start, err := readStart(src)
	if err != nil {
		return err
	}
	if !isSafetensors(start) {
		return explainUnknown(start, "safetensors")
	}
	var shard File
	if err := shard.loadSafetensors(src); err != nil {
		return err
	}
	listed := make([]int, len(names))
	for i, name := range names {
		var ok bool
		if listed[i], ok = shard.byName[name]; !ok {
			return errs.BadArgument("it lacks the tensor %.200q, which the index places there", name)
		}
	}
	slices.Sort(listed)
	for _, i := range listed {
		if err := f.add(shard.tensors[i]); err != nil {
			return err
		}
	}
	if f.metadata == nil {
		f.metadata = shard.metadata
	} else {
		maps.Copy(f.metadata, shard.metadata)
	}
	return nil
}

// splitShards groups entries in order, up to limit bytes each if that is not 0.
// An entry over the limit has a shard to itself.
func splitShards(entries []Entry, limit int64) [][]Entry {
	var shards [][]Entry
	first, size := 0, int64(0)
	for i, e := range entries {
		if limit > 0 && i > first && size+e.Size() > limit {
			shards = append(shards, entries[first:i])
			first, size = i, 0
		}
		size += e.Size()
	}
	return append(shards, entries[first:])
}

// stageShards writes the shards and then their index, named as Hugging Face's libraries name them.
func (s *staging) stageShards(indexPath string, shards [][]Entry, metadata map[string]string) error {
	var index struct {
		Metadata struct {
			TotalSize int64 `json:"total_size"`
		} `json:"metadata"`
		WeightMap map[string]string `json:"weight_map"`
	}
	index.WeightMap = map[string]string{}
	stem := indexPath[:len(indexPath)-len(safetensorsExtension+indexSuffix)]
	for i, shard := range shards {
		path := fmt.Sprintf("%s-%05d-of-%05d%s", stem, i+1, len(shards), safetensorsExtension)
		if err := s.stage(path, func(w io.Writer) error { return writeSafetensors(w, shard, metadata) }); err != nil {
			return err
		}
		for _, e := range shard {
			index.WeightMap[e.Name] = filepath.Base(path)
			index.Metadata.TotalSize += e.Size()
		}
	}
	return s.stage(indexPath, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(index)
	})
}
