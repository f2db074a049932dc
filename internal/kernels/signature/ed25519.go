package signature

import (
	"github.com/puregpu/puregpu/internal/kernels/curve"
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/kernels/simt"
)

// termsOf counts -k·A and, under ZIP-215, -R.
func termsOf(s Scheme) int32 { return 1 + int32(flag(s == ZIP215)) }

// PrepareEd25519 serves Ed25519 and ZIP215.
//
//simt:kernel group=128
func PrepareEd25519(t *simt.Thread, tasks []Task[curve.Edwards], keys, data []byte, table []hash.Message, signatures []byte, b Batch) {
	i := t.GlobalX()
	if i >= len(tasks) {
		return
	}
	at := b.Signatures.At(i)
	r, s := field.FromLittleEndian[number](signatures, at), field.FromLittleEndian[number](signatures, at+numberSize)
	key := field.FromLittleEndian[number](keys, b.Keys.At(i))
	start, length := b.message(table, i)

	task, valid := &tasks[i], field.Less(s, field.Ed25519Scalar{}.Modulus())
	encoded, scalar := key, challengeOf(r, key, data, start, length)
	for term := range termsOf(b.Scheme) {
		point, onCurve := curve.DecodeEdwards(encoded)
		task.Terms[term], valid = curve.NewTerm(point.Neg(), scalar), valid && onCurve
		encoded, scalar = r, field.Small[number](1)
	}
	task.Fixed, task.Refused = s, flag(!valid)
}

// challengeOf reduces the hash fully, which decides the verdict on a key outside the prime subgroup.
func challengeOf(r, key number, data []byte, start, length int) number {
	var prefix [16]uint32
	//simt:unroll
	for word := range len(r) {
		prefix[word], prefix[8+word] = r[word], key[word]
	}
	digest := hash.SHA512Sum(true, prefix, data, start, length)
	var low, high number
	//simt:unroll
	for word := range len(low) {
		low[word], high[word] = digest[word], digest[8+word]
	}
	// The Montgomery form of high is high·2²⁵⁶.
	var scalar field.Ed25519Scalar
	return scalar.FromInteger(high).Add(scalar.FromMontgomery(scalar.One().TimesInteger(low))).Montgomery
}

// CombineEd25519 forms each task's sum.
//
//simt:kernel group=128 resident=3
func CombineEd25519(t *simt.Thread, tasks []Task[curve.Edwards], multiples []curve.Edwards, scheme Scheme) {
	combine(tasks, t.GlobalX(), termsOf(scheme), curve.AllDigits, multiples)
}

// FinishEd25519 writes a verdict of one byte.
//
//simt:kernel group=128
func FinishEd25519(t *simt.Thread, results []byte, tasks []Task[curve.Edwards], signatures []byte, b Batch) {
	i := t.GlobalX()
	if i >= len(tasks) {
		return
	}
	sum, valid := tasks[i].Sum, tasks[i].Refused == 0
	if b.Scheme == ZIP215 {
		valid = valid && sum.HasSmallOrder()
	} else {
		valid = valid && sum.Encode() == field.FromLittleEndian[number](signatures, b.Signatures.At(i))
	}
	results[i] = byte(flag(valid))
}
