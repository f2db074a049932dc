package signature

import (
	"github.com/puregpu/puregpu/internal/kernels/curve"
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/kernels/simt"
)

type (
	number            = curve.Scalar
	arithmetic[E any] = field.PrimeArithmetic[E, number]
)

// The layout of SEC 1's points.
const (
	numberSize       = 32
	evenTag          = 2
	oddTag           = 3
	uncompressedTag  = 4
	UncompressedSize = 1 + 2*numberSize
)

// encodedPoint is a point as read, before any check.
type encodedPoint struct {
	x, y number
	tag  uint32
}

func (b *Batch) readKey(keys []byte, i int) (p encodedPoint) {
	at := b.Keys.At(i)
	if p.tag = evenTag; b.Scheme == ECDSA {
		p.tag, at = uint32(keys[at]), at+1
	}
	p.x = field.FromBigEndian[number](keys, at)
	if b.KeyWidth == UncompressedSize {
		p.y = field.FromBigEndian[number](keys, at+numberSize)
	} else if p.tag == uncompressedTag {
		p.tag = 0
	}
	return p
}

func decode[C curve.Shape[F], F arithmetic[F]](e encodedPoint) (p curve.Point[C, F], valid bool) {
	p.X, p.Z = p.X.FromInteger(e.x), p.Z.One()
	square := p.SquareOfY(p.X)
	if e.tag == uncompressedTag {
		p.Y, valid = p.Y.FromInteger(e.y), field.Less(e.y, p.Y.Modulus())
	} else {
		p.Y, valid = square.SqrtCandidate(), e.tag == evenTag || e.tag == oddTag
		if p.Y.Integer()[0]&1 != e.tag&1 {
			p.Y = p.Y.Neg()
		}
	}
	return p, valid && field.Less(e.x, p.X.Modulus()) && p.Y.Mul(p.Y) == square
}

// statement is what a signature claims something of: fixed·G + varying·point.
type statement struct {
	point          encodedPoint
	fixed, varying number
	valid          bool
}

// readECDSA serves recovery too: that solves the same equation for the key.
func readECDSA[S arithmetic[S]](b *Batch, keys, digests, signatures []byte, i int) (claim statement) {
	var scale S
	at, order := b.Signatures.At(i), scale.Modulus()
	r, s := field.FromBigEndian[number](signatures, at), field.FromBigEndian[number](signatures, at+numberSize)
	claim.valid = !field.IsZero(r) && !field.IsZero(s) && field.Less(r, order) && field.Less(s, order) &&
		(!b.RequireLowS || !field.Less(field.ShiftRight(order, 1), s))
	above, below := r, s
	if b.Scheme == Recovery {
		parity := uint32(signatures[at+2*numberSize]) - b.EvenV
		claim.point, claim.valid, above, below = encodedPoint{x: r, tag: evenTag + parity&1}, claim.valid && parity <= 1, s, r
	} else {
		claim.point = b.readKey(keys, i)
	}
	scale = scale.FromInteger(below).Inverse()
	if claim.varying = scale.TimesInteger(above); b.Scheme == Recovery {
		scale = scale.Neg()
	}
	claim.fixed = scale.TimesInteger(field.FromBigEndian[number](digests, b.Messages.At(i)))
	return claim
}

func readBIP340(b *Batch, keys, data []byte, table []hash.Message, signatures []byte, i int) (claim statement) {
	var scalar field.Secp256k1Scalar
	at := b.Signatures.At(i)
	r := field.FromBigEndian[number](signatures, at)
	claim.point, claim.fixed = b.readKey(keys, i), field.FromBigEndian[number](signatures, at+numberSize)
	claim.valid = field.Less(claim.fixed, scalar.Modulus()) // an r past the modulus equals no x

	var block [16]uint32
	//simt:unroll
	for word := range len(r) {
		block[7-word], block[15-word] = r[word], claim.point.x[word]
	}
	state := b.Challenge
	hash.SHA256Compress(&state, block)
	start, length := b.message(table, i)
	state = hash.SHA256Finish(state, 2*4*len(block), data, start, length)
	var challenge number
	//simt:unroll
	for word := range len(challenge) {
		challenge[7-word] = state[word]
	}
	claim.varying = scalar.One().Neg().TimesInteger(challenge)
	return claim
}

// PrepareSecp256k1 serves ECDSA, Recovery and BIP340.
//
//simt:kernel group=128
func PrepareSecp256k1(t *simt.Thread, tasks []Task[curve.Secp256k1], keys, data []byte, table []hash.Message, signatures []byte, b Batch) {
	i := t.GlobalX()
	if i >= len(tasks) {
		return
	}
	var claim statement
	if b.Scheme == BIP340 {
		claim = readBIP340(&b, keys, data, table, signatures, i)
	} else {
		claim = readECDSA[field.Secp256k1Scalar](&b, keys, data, signatures, i)
	}
	point, onCurve := decode[curve.Secp256k1Shape, field.Secp256k1Base](claim.point)
	task := &tasks[i]
	task.Terms, task.Fixed, task.Refused = curve.Split(point, claim.varying), claim.fixed, flag(!claim.valid || !onCurve)
}

// PrepareP256 serves ECDSA.
//
//simt:kernel group=128
func PrepareP256(t *simt.Thread, tasks []Task[curve.P256], keys, data []byte, _ []hash.Message, signatures []byte, b Batch) {
	i := t.GlobalX()
	if i >= len(tasks) {
		return
	}
	claim := readECDSA[field.P256Scalar](&b, keys, data, signatures, i)
	point, onCurve := decode[curve.P256Shape, field.P256Base](claim.point)
	if negated, _ := simt.SubChain(field.P256Scalar{}.Modulus(), claim.varying); field.Less(negated, claim.varying) {
		point, claim.varying = point.Neg(), negated
	}
	task := &tasks[i]
	task.Terms[0], task.Fixed, task.Refused = curve.NewTerm(point, claim.varying), claim.fixed, flag(!claim.valid || !onCurve)
}

// CombineSecp256k1 forms each task's sum.
//
//simt:kernel group=128 resident=3
func CombineSecp256k1(t *simt.Thread, tasks []Task[curve.Secp256k1], multiples []curve.Secp256k1, _ Scheme) {
	combine(tasks, t.GlobalX(), 2, curve.SplitDigits, multiples)
}

// CombineP256 forms each task's sum.
//
//simt:kernel group=128 resident=3
func CombineP256(t *simt.Thread, tasks []Task[curve.P256], multiples []curve.P256, _ Scheme) {
	combine(tasks, t.GlobalX(), 1, curve.AllDigits, multiples)
}

// matchesR reports whether a finite point's x is r modulo the order, which is above half of p.
func matchesR[C curve.Shape[F], F arithmetic[F]](sum curve.Point[C, F], r, order number) (matches bool) {
	x := sum.X.Integer()
	for overflow := uint32(0); overflow == 0 && field.Less(r, sum.X.Modulus()); r, overflow = simt.AddChain(r, order) {
		matches = matches || sum.Z.TimesInteger(r) == x
	}
	return matches
}

// FinishSecp256k1 writes a verdict of one byte or, for Recovery, an uncompressed key or zeros.
//
//simt:kernel group=128
func FinishSecp256k1(t *simt.Thread, results []byte, tasks []Task[curve.Secp256k1], signatures []byte, b Batch) {
	i := t.GlobalX()
	if i >= len(tasks) {
		return
	}
	sum, r := tasks[i].Sum, field.FromBigEndian[number](signatures, b.Signatures.At(i))
	valid := tasks[i].Refused == 0 && !sum.Z.IsZero()
	if b.Scheme == ECDSA {
		results[i] = byte(flag(valid && matchesR(sum, r, field.Secp256k1Scalar{}.Modulus())))
		return
	}
	var x, y number
	if valid {
		scale := sum.Z.Inverse()
		x, y = scale.TimesInteger(sum.X.Integer()), scale.TimesInteger(sum.Y.Integer())
	}
	if b.Scheme == BIP340 {
		results[i] = byte(flag(valid && x == r && y[0]&1 == 0))
		return
	}
	at := i * UncompressedSize
	results[at] = byte(uncompressedTag * flag(valid))
	field.PutBigEndian(results, at+1, x)
	field.PutBigEndian(results, at+1+numberSize, y)
}

// FinishP256 writes a verdict of one byte.
//
//simt:kernel group=128
func FinishP256(t *simt.Thread, results []byte, tasks []Task[curve.P256], signatures []byte, b Batch) {
	if i := t.GlobalX(); i < len(tasks) {
		sum, r := tasks[i].Sum, field.FromBigEndian[number](signatures, b.Signatures.At(i))
		results[i] = byte(flag(tasks[i].Refused == 0 && !sum.Z.IsZero() && matchesR(sum, r, field.P256Scalar{}.Modulus())))
	}
}
