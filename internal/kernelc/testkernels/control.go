package testkernels

import "github.com/puregpu/puregpu/kernels/simt"

// Control probes loops, jumps, scopes and names.
//
//simt:kernel group=1
func Control(t *simt.Thread, traces []Trace, inputs []Input) {
	r, in := &traces[t.GlobalX()], inputs[t.GlobalX()]
	a, b := int32(in.A%7), int32(in.B%5)
	labels(r, a, b)
	ranges(r, a, b)
	zeroes(r, a)
	shadows(r, a)
	main(r, a, b)
	note(r, firstMultiple(a+1, b))
}

func labels(r *Trace, a, b int32) {
rows:
	for i := int32(0); i < 4; i += noted(r, int32(1)) {
	columns:
		for j := range int32(4) {
			switch {
			case i+j == a:
				continue rows
			case i*j == b+2:
				break rows
			case j == b:
				continue
			case i == b:
				break columns
			case j == 2:
				if i == 1 {
					break
				}
				note(r, 40)
			}
			note(r, 4*i+j)
		}
		note(r, 41)
	}
choice:
	switch a & 1 {
	case 0:
		for k := range 3 {
			if k == int(b) {
				break choice
			}
		}
		fallthrough
	default:
		note(r, 42)
	}
}

func ranges(r *Trace, a, b int32) {
	for i := range a {
		i += 10
		a--
		note(r, i)
	}
	for range b - 3 {
		note(r, 50)
	}
	var last uint8
	for last = range uint8(250 + b) {
	}
	note(r, last)

	cells := [3]int32{a, b, 1}
	for i, x := range cells { // over a copy
		cells[2] += x
		i++
		note(r, x+int32(i))
	}
	for _, x := range &cells {
		cells[2] += x
		note(r, x)
	}
	rest := cells[:]
	for _, x := range rest {
		rest = rest[1:]
		note(r, x+int32(len(rest)))
	}
	//simt:unroll
	for i := 0; i < 6; i++ {
		if i == int(b) {
			i++
			continue
		}
		note(r, i)
	}
}

func zeroes(r *Trace, a int32) {
	for i := range 3 {
		var n int32
		var cells [5]int32
		var record Record
		fresh := new([2]int64)
		note(r, n+cells[a%5]+int32(record.Halves[a%3])+int32(fresh[a&1]))
		noteBool(r, record.Flag)
		n, cells[a%5], record.Halves[a%3], record.Flag, fresh[a&1] = a, int32(i)+1, 9, true, 4
		note(r, n)
	}
}

func shadows(r *Trace, x int32) {
	{
		x := x + 1
		if x := x * 2; x > 4 {
			x := x - 1
			note(r, x)
		} else if x := x + 100; x > 0 {
			note(r, x)
		}
		for x := x; x < 4; x++ {
			x := x * x
			note(r, x)
		}
		note(r, x)
	}
	note(r, x)
	true, len := false, x+1
	noteBool(r, true)
	note(r, len)
}

// main and its variables have names that are taken in a target, or by the translator.
func main(r *Trace, class, float int32) {
	in, out, uniform, gl_Position, __shared__, threadIdx := class, float, class+1, float+2, class+3, float+4
	args, fault, v_t, t, v2_t, u32, Struct0 := in+5, out+6, in+7, out+8, in+9, out+10, in+11
	π, φ, x_, x := in*3, out*5, in*7, out*11
	for _, n := range [...]int32{uniform, gl_Position, __shared__, threadIdx, args, fault, v_t, t, v2_t, u32, Struct0, π, φ, x_, x} {
		note(r, n)
	}
}

func firstMultiple(of, from int32) (n int32) {
	for n = from; ; n++ {
		for k := range int32(8) {
			if k*of == n {
				return
			}
		}
	}
}
