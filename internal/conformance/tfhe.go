package conformance

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/gpu/fhe/tfhe"
)

// circuit is an evaluator on the backend, and the secret key that checks it.
type circuit struct {
	*rig
	*tfhe.Evaluator
	secret *tfhe.SecretKey
	public *tfhe.EvaluationKey
}

func (r *rig) circuit(p tfhe.Parameters, options tfhe.EvaluatorOptions) circuit {
	secret, public, err := tfhe.GenerateKeys(p, tfhe.KeyOptions{AllowInsecure: p != tfhe.DefaultParameters()})
	r.ok(err)
	e, err := tfhe.NewEvaluator(r.s.FHE(), public, options)
	r.ok(err)
	return circuit{r, e, secret, public}
}

// toyTFHE is insecure, and takes a step of blind rotation for each of the given bits.
func toyTFHE(dimension int) tfhe.Parameters {
	p := tfhe.DefaultParameters()
	p.LWEDimension = dimension
	return p
}

func (c circuit) close() { c.ok(c.Close()) }

func (c circuit) get(result *tfhe.Ciphertexts, err error) *tfhe.Ciphertexts {
	c.Helper()
	c.ok(err)
	return result
}

func (c circuit) encrypt(digits string) *tfhe.Ciphertexts {
	values := make([]bool, len(digits))
	for i := range values {
		values[i] = digits[i] == '1'
	}
	return c.get(c.secret.EncryptBits(values))
}

func (c circuit) holds(what string, result *tfhe.Ciphertexts, want string) {
	c.Helper()
	values, err := c.secret.DecryptBits(c.get(c.Download(result)))
	c.ok(err)
	got := bytes.Repeat([]byte{'0'}, len(values))
	for i, value := range values {
		if value {
			got[i] = '1'
		}
	}
	if string(got) != want {
		c.Errorf("%s gave %s, want %s", what, got, want)
	}
}

func (suite) TFHETruthTables(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		c := r.circuit(toyTFHE(6), tfhe.EvaluatorOptions{})
		defer c.close()
		a, b, launches := c.encrypt("0011"), c.encrypt("0101"), r.s.Stats().Launches
		for want, gate := range map[string]func(a, b *tfhe.Ciphertexts) (*tfhe.Ciphertexts, error){
			"0001": c.And, "0111": c.Or, "0110": c.Xor, "1110": c.Nand, "1000": c.Nor, "1001": c.Xnor,
		} {
			c.holds("a gate", c.get(gate(a, b)), want)
		}
		c.holds("Not", c.get(c.Not(a)), "1100")
		c.holds("Mux", c.get(c.Mux(c.encrypt("000011111"), c.encrypt("001100110"), c.encrypt("010101011"))), "010100110")
		c.holds("no items", c.get(c.And(c.encrypt(""), c.encrypt(""))), "")
		if r.s.Backend() != gpu.CPU && r.s.Stats().Launches == launches {
			r.Error("no kernel was launched")
		}
	})
}

// The FFT's error is a hundredth of a unit, so both transforms round to the CPU's very words.
func (suite) TFHETransformsAgreeWithTheCPU(t *testing.T) {
	onCPU, err := gpu.NewSession(gpu.WithBackend(gpu.CPU))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = onCPU.Close() }()
	beyondTheSample(t, func(r *rig) {
		twoLaunches, otherDigits := toyTFHE(35), toyTFHE(3)
		otherDigits.BootstrapBaseLog, otherDigits.BootstrapLevels, otherDigits.KeySwitchBaseLog, otherDigits.KeySwitchLevels = 7, 3, 4, 4
		for _, p := range []tfhe.Parameters{twoLaunches, otherDigits} {
			for _, exact := range []bool{false, true} {
				c := r.circuit(p, tfhe.EvaluatorOptions{Exact: exact})
				reference, err := tfhe.NewEvaluator(onCPU.FHE(), c.public, tfhe.EvaluatorOptions{})
				r.ok(err)
				a, b := c.encrypt("011"), c.encrypt("110")
				got, _ := c.get(c.Xor(a, b)).MarshalBinary()
				want, err := c.get(reference.Xor(a, b)).MarshalBinary()
				if r.ok(err); !bytes.Equal(got, want) {
					r.Errorf("with %+v and Exact %v, the ciphertexts differ from the CPU's", p, exact)
				}
				c.close()
			}
		}
	})
}

func (suite) TFHELookupTables(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		c := r.circuit(toyTFHE(6), tfhe.EvaluatorOptions{})
		defer c.close()
		for _, modulus := range []int{2, 3, 7, 16} {
			values, table := r.random.Perm(modulus), r.random.Perm(modulus)
			halves, want := make([]int, modulus), make([]int, modulus)
			for i, value := range values {
				halves[i], values[i], want[i] = value/2, value-value/2, table[table[value]]
			}
			sums := c.get(c.Add(c.get(c.secret.Encrypt(values, modulus)), c.get(c.secret.Encrypt(halves, modulus))))
			got, err := c.secret.Decrypt(c.get(c.Bootstrap(c.get(c.Bootstrap(sums, table)), table)))
			if r.ok(err); !slices.Equal(got, want) {
				r.Errorf("modulo %d: got %v, want %v", modulus, got, want)
			}
		}
	})
}

func (suite) TFHEOnTheDevice(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		c := r.circuit(toyTFHE(4), tfhe.EvaluatorOptions{})
		defer c.close()
		wires := c.get(c.Upload(c.encrypt("10011" + "0101")))
		a, b := c.get(wires.Slice(1, 5)), c.get(wires.Slice(5, 9))
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() {
				layer := c.get(c.Join(c.get(c.And(a, b)), c.get(wires.Slice(0, 0)), c.get(c.Not(b))))
				c.holds("two layers", c.get(c.Xor(layer, c.get(c.Join(a, a)))), "0010"+"1001")
			})
		}
		group.Wait()
		var kept, dropped *tfhe.Ciphertexts
		r.ok(r.s.Scope(func(s *gpu.Session) error {
			kept, dropped = c.get(c.On(s.FHE()).Not(a)).Keep(), c.get(c.On(s.FHE()).Not(b))
			return nil
		}))
		c.holds("what a scope kept", kept, "1100")
		r.fails(errOf(c.Not(dropped)), "Not", gpu.ErrSessionClosed)
		r.ok(wires.Close())
		r.fails(errOf(c.And(a, b)), "And", gpu.ErrSessionClosed)

		severalJobs := bytes.Repeat([]byte("01011"), 500)
		long := c.get(c.Not(c.encrypt(string(severalJobs))))
		c.holds("a long batch", c.get(c.Not(c.get(c.Upload(long)))), string(severalJobs))
		if !r.emulated() {
			c.holds("a long batch of gates", c.get(c.Mux(long, c.get(c.Not(long)), c.get(c.Nor(long, long)))), string(severalJobs))
		}
	})
}

func (suite) TFHEWithRealParameters(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		c := r.circuit(tfhe.DefaultParameters(), tfhe.EvaluatorOptions{})
		defer c.close()
		c.holds("Nand", c.get(c.Nand(c.encrypt("01"), c.encrypt("11"))), "10")
	})
}

func (suite) TFHERefusesBadCalls(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		c := r.circuit(toyTFHE(2), tfhe.EvaluatorOptions{})
		stranger, longer := c, c
		stranger.secret, _, _ = tfhe.GenerateKeys(toyTFHE(2), tfhe.KeyOptions{AllowInsecure: true})
		longer.secret, _, _ = tfhe.GenerateKeys(toyTFHE(3), tfhe.KeyOptions{AllowInsecure: true})
		bit, integer := c.encrypt("1"), c.get(c.secret.Encrypt([]int{1}, 20))
		r.fails(errOf(c.And(bit, stranger.encrypt("1"))), "And", fhe.ErrMismatch, "another key")
		r.fails(errOf(c.Or(longer.encrypt("1"), bit)), "Or", fhe.ErrMismatch, "other parameters")
		r.fails(errOf(c.Xor(integer, integer)), "Xor", fhe.ErrMismatch, "integers below 20, not bits")
		r.fails(errOf(c.Join(bit, integer)), "Join", fhe.ErrMismatch)
		r.fails(errOf(c.Bootstrap(integer, []int{1, 0})), "Bootstrap", fhe.ErrMismatch, "below 2")
		r.fails(errOf(c.Bootstrap(integer, []int{2, 0})), "Bootstrap", gpu.ErrInvalidArgument, "value 0")
		r.fails(errOf(c.Bootstrap(bit, nil)), "Bootstrap", gpu.ErrInvalidArgument)
		r.fails(errOf(c.Add(integer, integer)), "Add", fhe.ErrTooNoisy)
		r.fails(errOf(c.Add(bit, bit)), "Add", gpu.ErrInvalidArgument)
		r.fails(errOf(c.Mux(bit, bit, c.encrypt("11"))), "Mux", gpu.ErrInvalidArgument, "2 in another")
		r.fails(errOf(c.And(bit, c.get(c.Upload(bit)))), "And", gpu.ErrInvalidArgument, "on a device")
		r.fails(errOf(c.And(nil, bit)), "And", gpu.ErrInvalidArgument)
		r.fails(errOf(c.Not(new(tfhe.Ciphertexts))), "Not", gpu.ErrInvalidArgument)
		r.fails(errOf(new(tfhe.Evaluator).Not(bit)), "Not", gpu.ErrInvalidArgument)
		r.fails(errOf(c.On(r.fresh().FHE()).Not(bit)), "Not", gpu.ErrInvalidArgument, "another device")
		r.fails(errOf(tfhe.NewEvaluator(r.s.FHE(), nil, tfhe.EvaluatorOptions{})), "NewEvaluator", gpu.ErrInvalidArgument)

		ended, cancel := context.WithCancel(r.Context())
		cancel()
		r.fails(errOf(c.On(r.s.WithContext(ended).FHE()).And(bit, bit)), "And", context.Canceled)
		c.close()
		r.fails(errOf(c.And(bit, bit)), "And", gpu.ErrSessionClosed, "evaluator")
	})
}
