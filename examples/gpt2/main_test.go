package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/examples/gpt2/model"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/tensor"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// saveCheckpoint writes a small random model over bytes, with a prefix on its names.
func saveCheckpoint(t testing.TB, prefix string, options tensor.SaveOptions) (dir string) {
	s, err := gpu.NewSession()
	check(t, err)
	defer func() { check(t, s.Close()) }()
	c, dir := model.Small(), t.TempDir()
	c.Vocabulary, c.Positions, c.Width, c.Layers, c.Heads, c.StartToken, c.TiedEmbeddings = 256, 24, 24, 2, 3, 0, false
	weights := map[string]*gpu.Tensor{}
	_, err = model.New(s, c, func(name string, shape ...int) (weight *gpu.Tensor, err error) {
		weight, err = s.Tensor().Normal(gpu.Float32, uint64(len(weights)), shape...)
		weights[prefix+name] = weight
		return weight, err
	})
	check(t, err)
	check(t, s.Tensor().SaveAll(filepath.Join(dir, "model.safetensors"), weights, options))
	text, err := json.Marshal(c)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "config.json"), text, 0o600))
	return dir
}

func continuation(t *testing.T, r request) string {
	t.Helper()
	var out strings.Builder
	rate, err := r.run(&out)
	if check(t, err); out.Len() != r.count || !strings.Contains(rate, "tokens/s") {
		t.Fatalf("got %q and %q for %d tokens", &out, rate, r.count)
	}
	return out.String()
}

func TestTheCacheAgreesWithReadingTheWholeTextAgain(t *testing.T) {
	t.Setenv("PUREGPU_BACKEND", "cpu")
	dir := saveCheckpoint(t, "transformer.", tensor.SaveOptions{})
	const prompt = "hello"
	cached := continuation(t, request{dir: dir, prompt: prompt, count: 20}) // to the last position
	for i := range len(cached) {
		if next := continuation(t, request{dir: dir, prompt: prompt + cached[:i], count: 1}); next != cached[i:i+1] {
			t.Fatalf("token %d is %q with the cache and %q without", i, cached[i], next)
		}
	}
	bare := saveCheckpoint(t, "", tensor.SaveOptions{MaxShardSize: 20_000})
	if got := continuation(t, request{dir: bare, prompt: prompt, count: 20, elements: gpu.Float64}); got != cached {
		t.Errorf("shards without the prefix, in float64, give %q and not %q", got, cached)
	}
	continuation(t, request{dir: dir, count: 3})
	continuation(t, request{dir: dir, prompt: prompt})
}

func TestBadRequests(t *testing.T) {
	t.Setenv("PUREGPU_BACKEND", "cpu")
	dir := saveCheckpoint(t, "", tensor.SaveOptions{})
	refuses := func(r request, cause string) {
		t.Helper()
		if _, err := r.run(&strings.Builder{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got the error %v, want %q", err, cause)
		}
	}
	refuses(request{dir: dir, prompt: "hello", count: 21}, "24 positions")
	refuses(request{dir: dir, prompt: "hello", count: -1}, "-1")
	refuses(request{dir: t.TempDir()}, "config.json")
	for config, cause := range map[string]string{`{"model_type": "llama"}`: "llama", `{"n_head": 0}`: "n_head", `{}`: "[768]"} {
		check(t, os.WriteFile(filepath.Join(dir, "config.json"), []byte(config), 0o600))
		refuses(request{dir: dir}, cause)
	}
}

// FuzzConfig checks that any config.json beside sound weights is refused, or gives the tokens asked for.
func FuzzConfig(f *testing.F) {
	f.Setenv("PUREGPU_BACKEND", "cpu")
	dir := saveCheckpoint(f, "", tensor.SaveOptions{})
	path := filepath.Join(dir, "config.json")
	sound, err := os.ReadFile(path)
	check(f, err)
	f.Add(sound)
	f.Fuzz(func(t *testing.T, config []byte) {
		check(t, os.WriteFile(path, config, 0o600))
		var out strings.Builder
		if _, err := (request{dir: dir, count: 2}).run(&out); err == nil && out.Len() != 2 {
			t.Errorf("got %q", &out)
		}
	})
}
