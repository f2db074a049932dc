// Command gpt2 continues a prompt greedily with a GPT-2 checkpoint, as
// transformers saves it. It prints the continuation on standard output, and the
// rate on standard error.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/puregpu/puregpu/examples/gpt2/model"
	"github.com/puregpu/puregpu/examples/gpt2/tokenizer"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// tokensAtOnce trades how smoothly the text appears against waits for the device.
const tokensAtOnce = 8

type request struct {
	dir, prompt string
	count       int
	elements    gpu.DType
}

func main() {
	var r request
	flag.StringVar(&r.dir, "model", "", "the checkpoint's `folder`")
	flag.StringVar(&r.prompt, "prompt", "", "the `text` to continue")
	flag.IntVar(&r.count, "n", 48, "how many tokens to add")
	flag.Func("dtype", "compute in this `type`, such as bfloat16, and not in the checkpoint's", func(name string) error {
		if r.elements, _ = dtype.Parse(name); !r.elements.IsFloat() || !r.elements.IsArithmetic() {
			return errors.New("want float32, float16, bfloat16 or float64")
		}
		return nil
	})
	if flag.Parse(); r.dir == "" || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	rate, err := r.run(os.Stdout)
	if err != nil {
		fmt.Fprintln(os.Stderr, "gpt2:", err)
		os.Exit(1)
	}
	fmt.Fprintf(os.Stderr, "\n%s\n", rate)
}

func (r request) run(out io.Writer) (rate string, err error) {
	s, err := gpu.NewSession()
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	m, err := model.Load(s, r.dir, r.elements)
	if err != nil {
		return "", err
	}
	tokens, prompt, err := r.encode(m.Config)
	if err != nil {
		return "", err
	}
	decoder, err := m.Start(s, prompt, r.count)
	if err != nil {
		return "", err
	}
	start := time.Now()
	for written := 0; written < r.count; written += tokensAtOnce {
		ids, err := decoder.Next(tokensAtOnce)
		if err != nil {
			return "", err
		}
		if _, err := io.WriteString(out, tokens.Decode(ids)); err != nil {
			return "", err
		}
	}
	decoded := max(r.count-1, 0) // the first came with the prompt
	return fmt.Sprintf("%d tokens at %.1f tokens/s on %s", r.count, float64(decoded)/max(time.Since(start), 1).Seconds(), s.Device()), nil
}

func (r request) encode(c model.Config) (tokens *tokenizer.Tokenizer, prompt []int, err error) {
	if tokens = tokenizer.Bytes(); c.Vocabulary != 256 {
		if tokens, err = tokenizer.Load(r.dir); err != nil {
			return nil, nil, err
		}
	}
	if r.prompt == "" {
		return tokens, []int{c.StartToken}, nil
	}
	prompt, err = tokens.Encode(r.prompt)
	return tokens, prompt, err
}
