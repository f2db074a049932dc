package leveled

import (
	"cmp"
	"context"
	"slices"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/ring"
	"github.com/tuneinsight/lattigo/v6/ring/ringqp"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/rns"
)

// value is a ciphertext or a plaintext within an operation. Its polynomials may have more limbs than its level uses.
type value struct {
	rns.Polys
	level int
	meta  rlwe.MetaData
}

func (v value) withScale(scale rlwe.Scale) rlwe.MetaData {
	v.meta.Scale = scale
	return v.meta
}

type object struct {
	value
	owner *device.Buffer
	id    fingerprint
}

// Ciphertext is a ciphertext on a device. It never changes.
type Ciphertext struct{ object object }

// Plaintext is encoded values on a device. It never changes.
type Plaintext struct{ object object }

func (c *Ciphertext) base() *object {
	if c == nil {
		return nil
	}
	return &c.object
}

func (p *Plaintext) base() *object {
	if p == nil {
		return nil
	}
	return &p.object
}

// get returns the zero object in the place of nil.
func get(x operand) *object { return cmp.Or(x.base(), new(object)) }

// Level returns how many primes can still be dropped.
func (c *Ciphertext) Level() int { return get(c).level }

// Degree returns 2 for a product that has not been relinearised, and otherwise 1.
func (c *Ciphertext) Degree() int { return int(get(c).Count) - 1 }

// Scale returns the factor that the values carry.
func (c *Ciphertext) Scale() rlwe.Scale { return ownScale(get(c).meta.Scale) }

// Keep marks the ciphertext to outlive the scope that it was made in, and returns it.
func (c *Ciphertext) Keep() *Ciphertext {
	get(c).owner.Keep()
	return c
}

// Close frees the ciphertext.
func (c *Ciphertext) Close() error { return get(c).owner.Close() }

// Keep marks the plaintext to outlive the scope that it was made in, and returns it.
func (p *Plaintext) Keep() *Plaintext {
	get(p).owner.Keep()
	return p
}

// Close frees the plaintext.
func (p *Plaintext) Close() error { return get(p).owner.Close() }

// ownScale returns a copy that shares no digits.
func ownScale(scale rlwe.Scale) rlwe.Scale {
	own := rlwe.Scale{Mod: scale.Mod}
	own.Value.Copy(&scale.Value)
	return own
}

func (c call[V]) upload(basis rns.Basis, polynomials ...ringqp.Poly) rns.Polys {
	dst := c.New(len(polynomials), int(basis.Limbs))
	c.write(dst, basis, polynomials)
	return dst
}

func (c call[V]) write(dst rns.Polys, basis rns.Basis, polynomials []ringqp.Poly) {
	rows := rowsOf(polynomials...)
	c.Write(dst, basis, func(polynomial, limb int) []uint64 { return rows[polynomial*int(basis.Limbs)+limb] })
}

func (c call[V]) uploadElement(el *rlwe.Element[ring.Poly]) value {
	v := value{c.upload(c.basis(el.Level()), polynomialsOf(el.Value)...), el.Level(), *el.MetaData}
	v.meta.Scale = ownScale(el.Scale)
	return v
}

func (c call[V]) uploadCiphertext(ciphertext *rlwe.Ciphertext) value {
	if c.Fail(c.scheme.checkCiphertext(ciphertext)); c.Failed() {
		return value{}
	}
	return c.uploadElement(&ciphertext.Element)
}

// Upload copies one of Lattigo's ciphertexts to the device.
func (e *Evaluator[V]) Upload(ciphertext *rlwe.Ciphertext) (*Ciphertext, error) {
	return e.run("Upload", func(c call[V]) value { return c.uploadCiphertext(ciphertext) })
}

// Download waits for a ciphertext, and returns it as Lattigo's.
func (e *Evaluator[V]) Download(x *Ciphertext) (*rlwe.Ciphertext, error) {
	return e.download("Download", x)
}

func (e *Evaluator[V]) download(op string, x *Ciphertext) (*rlwe.Ciphertext, error) {
	_, q, err := e.begin(op, x)
	if err != nil {
		return nil, err
	}
	residues, result := make([]uint64, x.object.Span().Size()/8), new(rlwe.Ciphertext)
	if err := q.Read(device.Bytes(residues), x.object.Span()); err != nil {
		return nil, err
	}
	result.MetaData = new(x.object.withScale(x.Scale()))
	for rows := range slices.Chunk(slices.Collect(slices.Chunk(residues, e.scheme.parameters.N())), x.Level()+1) {
		result.Value = append(result.Value, ring.Poly{Coeffs: rows})
	}
	return result, nil
}

func (e *Evaluator[V]) plaintext(op string, source func() (*rlwe.Plaintext, error), operands ...operand) (*Plaintext, error) {
	result, err := e.produce(op, func(c call[V]) value {
		plain, err := source()
		if c.Fail(err); c.Failed() {
			return value{}
		}
		return c.uploadElement(&plain.Element)
	}, operands...)
	if err != nil {
		return nil, err
	}
	return &Plaintext{result}, nil
}

// UploadPlaintext copies one of Lattigo's plaintexts to the device.
func (e *Evaluator[V]) UploadPlaintext(plain *rlwe.Plaintext) (*Plaintext, error) {
	return e.plaintext("UploadPlaintext", func() (*rlwe.Plaintext, error) {
		if plain == nil {
			return nil, errs.BadArgument("the plaintext is nil")
		}
		return plain, e.scheme.checkElement("the plaintext", &plain.Element, 1, 1)
	})
}

// EncodeTerm returns values to add to ciphertexts that have the level and scale of like. Encoding is a host step.
func (e *Evaluator[V]) EncodeTerm(values []V, like *Ciphertext) (*Plaintext, error) {
	return e.plaintext("EncodeTerm", func() (*rlwe.Plaintext, error) { return e.scheme.encode(values, like.object.meta, like.Level()) }, like)
}

// EncodeFactor returns values to multiply ciphertexts by that have the level of like. Under
// CKKS a Rescale then brings the product back to their scale. Encoding is a host step.
func (e *Evaluator[V]) EncodeFactor(values []V, like *Ciphertext) (*Plaintext, error) {
	return e.plaintext("EncodeFactor", func() (*rlwe.Plaintext, error) {
		return e.scheme.encode(values, like.object.withScale(e.scheme.factorScale(like.Level())), like.Level())
	}, like)
}

// Bootstrapper gives a ciphertext its levels back, as the Evaluator of Lattigo's package circuits/ckks/bootstrapping does.
type Bootstrapper interface {
	Bootstrap(*rlwe.Ciphertext) (*rlwe.Ciphertext, error)
}

// Bootstrap waits for a ciphertext, and returns what the bootstrapper makes of it. All of it is a host step.
func (e *Evaluator[V]) Bootstrap(x *Ciphertext, bootstrapper Bootstrapper) (*Ciphertext, error) {
	onHost, err := e.download("Bootstrap", x)
	if err != nil {
		return nil, err
	}
	return e.run("Bootstrap", func(c call[V]) value {
		if c.require(bootstrapper != nil && x.Degree() == 1, driver.ErrInvalidArgument, "it takes a bootstrapper, and a relinearised ciphertext") {
			c.Fail(e.queue.For("Bootstrap").CallHost(func(context.Context) (err error) {
				defer func() {
					if cause := recover(); cause != nil { // Lattigo's answer to a nil evaluator, or to other parameters
						err = errs.BadArgument("the bootstrapper panicked: %v", cause)
					}
				}()
				onHost, err = bootstrapper.Bootstrap(onHost)
				return err
			}))
		}
		return c.uploadCiphertext(onHost)
	})
}
