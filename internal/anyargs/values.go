// Package anyargs calls functions by reflection with arguments of every kind: fit, nil, zero,
// empty, mismatched and huge. It reports the calls that panic, hang or allocate without bound.
package anyargs

import (
	"context"
	"errors"
	"go/token"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
)

// Pool makes values of any type. Those that reflection cannot build, it has to be given.
type Pool struct {
	random     *rand.Rand
	fit, unfit map[reflect.Type][]reflect.Value
	whole      map[reflect.Type]bool
	given      []reflect.Type // in order, so that a seed fixes the draws
}

// NewPool returns a pool that holds contexts, and what an argument of the type any may be.
func NewPool(random *rand.Rand) *Pool {
	p := &Pool{random: random, fit: map[reflect.Type][]reflect.Value{}, unfit: map[reflect.Type][]reflect.Value{}, whole: map[reflect.Type]bool{}}
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	p.fit[reflect.TypeFor[context.Context]()] = valuesOf(context.Background())
	p.unfit[reflect.TypeFor[context.Context]()] = valuesOf(ended)
	p.unfit[reflect.TypeFor[any]()] = valuesOf(-1, math.MaxInt, math.MinInt, math.NaN(), math.Inf(1), true, "1", []int{1})
	p.Add(uintptr(0)) // any other would be followed as a pointer
	return p
}

func valuesOf(all ...any) (values []reflect.Value) {
	for _, v := range all {
		values = append(values, reflect.ValueOf(v))
	}
	return values
}

// Add gives the pool values that calls are likely to accept.
func (p *Pool) Add(values ...any) {
	for _, v := range valuesOf(values...) {
		if p.fit[v.Type()] = append(p.fit[v.Type()], v); !slices.Contains(p.given, v.Type()) {
			p.given = append(p.given, v.Type())
		}
	}
}

// AddUnfit gives the pool values that are closed, foreign or vast.
func (p *Pool) AddUnfit(values ...any) {
	for _, v := range valuesOf(values...) {
		p.unfit[v.Type()] = append(p.unfit[v.Type()], v)
	}
}

// AddEveryUnfit is AddUnfit for a type of which the pool must make no others, because a huge one asks for valid work without end.
func (p *Pool) AddEveryUnfit(values ...any) {
	p.AddUnfit(values...)
	p.whole[reflect.TypeOf(values[0])] = true
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// draw is the values of one call. Few calls take lists or objects that differ at random, so most are alike.
type draw struct {
	*Pool
	length int
	usual  map[reflect.Type]reflect.Value
}

func (p *Pool) newDraw() *draw {
	return &draw{p, oneOf(p.random, 1, 1, 2, 2, 2, 4, 16), map[reflect.Type]reflect.Value{}}
}

func (d *draw) oneIn(n int) bool { return d.random.IntN(n) == 0 }

// either is unfit once in so many times.
func (d *draw) either(t reflect.Type, times int) reflect.Value {
	if d.oneIn(times) {
		return d.unfitValue(t)
	}
	return d.fitValue(t)
}

// isForeign reports a type of which a user can get no value but nil.
func isForeign(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && strings.Contains(t.Elem().PkgPath(), "/internal/")
}

func (d *draw) fitValue(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	switch kind := t.Kind(); {
	case d.fit[t] != nil:
		if !d.usual[t].IsValid() || d.oneIn(3) {
			d.usual[t] = oneOf(d.random, d.fit[t]...)
		}
		if v.Set(d.usual[t]); kind == reflect.Slice { // the call may write to it
			v.Set(reflect.AppendSlice(reflect.Zero(t), v))
		}
	case isForeign(t):
	case kind == reflect.Interface:
		d.fillInterface(v)
	case kind == reflect.Bool:
		v.SetBool(d.oneIn(2))
	case v.CanInt():
		v.SetInt(oneOf(d.random, 0, 1, 1, 2, int64(d.length)))
	case v.CanUint():
		v.SetUint(oneOf[uint64](d.random, 0, 0, 1, 2))
	case v.CanFloat():
		v.SetFloat(oneOf(d.random, 1, 0.5))
	case v.CanComplex():
		v.SetComplex(0.5i)
	case kind == reflect.Slice || kind == reflect.Array:
		d.fillList(v, d.length)
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(t))
		v.SetMapIndex(d.fitValue(t.Key()), d.fitValue(t.Elem()))
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() && d.oneIn(2) {
				field.Set(d.fitValue(field.Type()))
			}
		}
	case kind == reflect.Pointer:
		v.Set(d.fitValue(t.Elem()).Addr())
	case kind == reflect.Func:
		var results []reflect.Value
		for result := range t.Outs() {
			if results = append(results, reflect.Zero(result)); result.Kind() == reflect.Pointer {
				results[len(results)-1] = d.either(result, 2)
			} else if result == reflect.TypeFor[error]() && len(results) > 1 { // it has nothing else to give
				results[len(results)-1] = reflect.ValueOf(new(errors.ErrUnsupported)).Elem()
			}
		}
		v.Set(reflect.MakeFunc(t, func([]reflect.Value) []reflect.Value { return results }))
	}
	return v
}

func (d *draw) fillInterface(v reflect.Value) {
	var candidates []reflect.Type // one for each value, since most operands are tensors
	for _, t := range d.given {
		if t.Implements(v.Type()) {
			candidates = append(candidates, slices.Repeat([]reflect.Type{t}, len(d.fit[t]))...)
		}
	}
	if v.NumMethod() == 0 && d.oneIn(4) {
		v.Set(reflect.ValueOf(1))
	} else if candidates != nil {
		v.Set(d.fitValue(oneOf(d.random, candidates...)))
	}
}

func (d *draw) fillList(v reflect.Value, length int) {
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), length, length))
	}
	for i := range min(v.Len(), 64) {
		v.Index(i).Set(d.fitValue(v.Type().Elem()))
	}
}

func (d *draw) unfitValue(t reflect.Type) reflect.Value {
	if d.unfit[t] != nil && d.oneIn(2) {
		v := reflect.New(t).Elem()
		v.Set(oneOf(d.random, d.unfit[t]...))
		return v
	}
	return d.spoiled(d.fitValue(t))
}

// spoiled returns a copy of a value in which one part, at any depth, is unfit. The value is not changed.
func (d *draw) spoiled(sound reflect.Value) reflect.Value {
	t := sound.Type()
	v := reflect.New(t).Elem()
	switch kind := t.Kind(); {
	case d.oneIn(4) || kind == reflect.Uintptr || isForeign(t) || d.whole[t]: // the zero value
	case v.CanInt():
		v.SetInt(oneOf[int64](d.random, -1, -1, -2, 3, 7, 1<<40, 1<<56, math.MaxInt, math.MinInt, 1<<(t.Bits()-1)-1))
	case v.CanUint():
		v.SetUint(oneOf[uint64](d.random, 7, 1<<(t.Bits()-1)+1, math.MaxUint64))
	case v.CanFloat():
		v.SetFloat(oneOf(d.random, -1, math.NaN(), math.Inf(1), math.MaxFloat64, math.SmallestNonzeroFloat64))
	case v.CanComplex():
		v.SetComplex(complex(oneOf(d.random, math.NaN(), math.Inf(1), math.MaxFloat64), 0))
	case kind == reflect.String:
		v.SetString(oneOf(d.random, "\x00", "\xff", strings.Repeat("long", 1<<10)))
	case kind == reflect.Slice || kind == reflect.Array:
		d.spoilList(v, sound)
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(t))
		v.SetMapIndex(d.either(t.Key(), 2), d.either(t.Elem(), 2))
	case kind == reflect.Struct:
		fields := slices.DeleteFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return !f.IsExported() })
		if len(fields) > 0 {
			v.Set(sound)
			field := v.FieldByIndex(oneOf(d.random, fields...).Index)
			field.Set(d.spoiled(field))
		}
	case kind == reflect.Pointer && sound.IsNil():
		v.Set(reflect.New(t.Elem()))
	case kind == reflect.Pointer:
		v.Set(d.spoiled(sound.Elem()).Addr())
	case kind == reflect.Interface && !sound.IsNil() && isSpoilable(sound.Elem().Type()):
		v.Set(d.unfitValue(sound.Elem().Type()))
	}
	return v
}

// isSpoilable leaves out the types that no user can name, and the standard library's, whose own methods panic on nil.
func isSpoilable(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.PkgPath() == "" || strings.Contains(t.PkgPath(), ".") && token.IsExported(t.Name())
}

func (d *draw) spoilList(v, sound reflect.Value) {
	length := sound.Len()
	if v.Kind() == reflect.Slice {
		length = max(oneOf(d.random, length, length, length, length-1, length+1, 0, 9), 0)
	}
	d.fillList(v, length)
	if reflect.Copy(v, sound); length == sound.Len() && length > 0 {
		element := v.Index(d.random.IntN(length))
		if d.unfit[element.Type()] != nil {
			element.Set(d.unfitValue(element.Type()))
		} else {
			element.Set(d.spoiled(element))
		}
	}
}
