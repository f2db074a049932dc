package fmath

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"
)

type function[F Float] struct {
	name  string
	got   func(F) F
	want  func(float64) float64
	limit float64 // in units in the last place
}

func functions[F Float]() []function[F] {
	log2 := func(x float64) float64 { // math.Log2 cancels near 1
		return normalLog(x) * math.Log2E
	}
	acos := func(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }
	asin := func(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }
	return []function[F]{
		{"Exp", Exp[F], math.Exp, 2}, {"Exp2", Exp2[F], math.Exp2, 2}, {"Expm1", Expm1[F], math.Expm1, 3},
		{"Log", Log[F], normalLog, 2}, {"Log2", Log2[F], log2, 3}, {"Log1p", Log1p[F], math.Log1p, 2},
		{"Log10", Log10[F], func(x float64) float64 { return normalLog(x) * math.Log10E }, 3},
		{"Sinh", Sinh[F], math.Sinh, 4}, {"Cosh", Cosh[F], math.Cosh, 4}, {"Tanh", Tanh[F], math.Tanh, 4},
		{"Asinh", Asinh[F], math.Asinh, 4}, {"Acosh", Acosh[F], math.Acosh, 4}, {"Atanh", Atanh[F], math.Atanh, 4},
		{"Asin", Asin[F], asin, 4}, {"Acos", Acos[F], acos, 4}, {"Atan", Atan[F], math.Atan, 4}, {"Erf", Erf[F], math.Erf, 3},
	}
}

// normalLog is math.Log, whose assembly mistakes subnormal numbers.
func normalLog(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

// samples has the special values, and others of every magnitude but mostly moderate ones.
func samples[F Float](n int) []F {
	xs := []F{0, Copysign[F](0, -1), 1, -1, 2, -2, 3, -3, 0.5, -0.5, 7, -7, Inf[F](), -Inf[F](), NaN[F](), 88.7, 89.3, -103, 1e-40}
	random := rand.New(rand.NewPCG(1, 2))
	for len(xs) < n {
		widest := float64(byWidth[F](127, 1023))
		xs = append(xs, F(random.NormFloat64()), F(30*random.NormFloat64()), F(1+random.NormFloat64()/64),
			F(random.NormFloat64()*math.Exp2(widest*(2*random.Float64()-1))))
	}
	return xs
}

// ulps is infinite where a special value or a sign differs.
func ulps[F Float](got F, want float64) float64 {
	switch rounded := F(want); {
	case IsNaN(got) && IsNaN(rounded):
		return 0
	case math.Signbit(float64(got)) != math.Signbit(want):
		return math.Inf(1)
	case got == rounded:
		return 0
	case !IsFinite(got) || !IsFinite(rounded):
		return math.Inf(1)
	}
	_, exponent := unpack(F(want))
	return math.Abs(float64(got)-want) / math.Ldexp(1, int(exponent))
}

func check[F Float](t *testing.T, functions []function[F]) {
	xs := samples[F](100_000)
	for _, f := range functions {
		worst, at := 0.0, F(0)
		for _, x := range xs {
			if unsafe.Sizeof(F(0)) != singleBytes && math.Abs(float64(x)) > 709 && math.Abs(float64(x)) < 711 {
				continue // package math overflows early
			}
			if e := ulps(f.got(x), f.want(float64(x))); e > worst {
				worst, at = e, x
			}
		}
		if worst > f.limit {
			t.Errorf("%s(%v) = %v, want %v: off by %.1f units", f.name, at, f.got(at), f.want(float64(at)), worst)
		}
	}
}

func TestFloat32(t *testing.T) {
	check(t, append(functions[float32](), []function[float32]{
		{"Sin", Sin[float32], math.Sin, 3}, {"Cos", Cos[float32], math.Cos, 3}, {"Tan", Tan[float32], math.Tan, 4},
		{"Exp10", Exp10[float32], func(x float64) float64 { return math.Pow(10, x) }, 2},
		{"Sigmoid", Sigmoid[float32], func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }, 3},
		{"NormalCDF", NormalCDF[float32], normalCDF, 8}, {"FastNormalCDF", FastNormalCDF[float32], normalCDF, 128},
	}...))
}

func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

func TestFloat64(t *testing.T) { check(t, functions[float64]()) }

// Package math is too coarse for these, so they come from 500-digit arithmetic.
func TestFloat64AgainstExactValues(t *testing.T) {
	for i, c := range [][2]float64{
		{Sin(0.7), 0.644217687237691},
		{Sin(3.141592653589793), 1.2246467991473532e-16},
		{Sin(1048575.5), -0.1624508310778367},
		{Sin(1e+22), -0.8522008497671888},
		{Sin(1.7976931348623157e+308), 0.004961954789184062},
		{Cos(1.5707963267948966), 6.123233995736766e-17},
		{Cos(-2.5), -0.8011436155469337},
		{Cos(5.319372648326541e+255), -4.687165924254628e-19},
		{Cos(1048576.5), 0.669822936593637},
		{Tan(1.5707963267948966), 1.633123935319537e+16},
		{Tan(1e+100), -0.4116229628832498},
		{Exp10(-300.3), 5.0118723362725915e-301},
		{Exp10(0.49), 3.0902954325135905},
		{Exp10(308.1), 1.258925411794233e+308},
		{NormalCDF(-37.3), 8.205494844930773e-305},
		{NormalCDF(-5.1), 1.6982674071476014e-07},
		{NormalCDF(-0.3), 0.3820885778110474},
		{NormalCDF(2.2), 0.9860965524865014},
		{Cosh(710.2), 1.3643036845527107e+308},
		{Pow(1.4, 2000.5), 2.133709910091454e+292},
		{Pow(0.71, -2050.25), 9.069232563630955e+304},
		{Pow(1.0000000001, 5000000000000.0), 1.4036502508331283e+217},
		{Pow(1e-300, -1.01), 1.0000000000000061e+303},
		{Pow(10.0, 22.0), 1e+22},
		{Pow(1.42, 1999.0), 2.6570542505365536e+304},
	} {
		if ulps(c[0], c[1]) > 4 {
			t.Errorf("case %d is %v, want %v", i, c[0], c[1])
		}
	}
}

func TestPowAndMod(t *testing.T) {
	xs := samples[float32](700)
	for _, x := range xs {
		for _, y := range xs {
			if got, want := Pow(x, y), math.Pow(float64(x), float64(y)); ulps(got, want) > 4 {
				t.Fatalf("Pow(%v, %v) = %v, want %v", x, y, got, want)
			}
			if got, want := Mod(x, y), math.Mod(float64(x), float64(y)); ulps(got, want) > 0 {
				t.Fatalf("Mod(%v, %v) = %v, want %v", x, y, got, want)
			}
		}
	}
	wide := samples[float64](100)
	for _, x := range wide {
		for _, y := range wide {
			if got, want := Mod(x, y), math.Mod(x, y); ulps(got, want) > 0 {
				t.Fatalf("Mod(%v, %v) = %v, want %v", x, y, got, want)
			}
		}
	}
}
