package anyargs

import (
	"maps"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// API is some functions, and the methods of every public type that they lead to.
type API struct {
	targets []target
	seen    map[reflect.Type]bool
}

type target struct {
	// name is as "gpu/zk.Field.Add", and has no type arguments.
	name string
	f    reflect.Value
}

const module = "github.com/puregpu/puregpu/"

var private = regexp.MustCompile(`(^|/)(internal|examples|cmd)(/|$)`)

func isPublic(path string) bool {
	inside, ours := strings.CutPrefix(path, module)
	return ours && !private.MatchString(inside)
}

// ownName returns that of a public type of this module, or of a pointer to one, and otherwise "".
func ownName(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if !isPublic(t.PkgPath()) {
		return ""
	}
	name, _, _ := strings.Cut(t.Name(), "[")
	return strings.TrimPrefix(t.PkgPath(), module) + "." + name
}

// NewAPI takes functions, instances of generic ones, and values of the types that no function leads to.
func NewAPI(roots ...any) *API {
	a := &API{seen: map[reflect.Type]bool{}}
	for _, root := range roots {
		if v := reflect.ValueOf(root); v.Kind() == reflect.Func {
			name, _, _ := strings.Cut(runtime.FuncForPC(v.Pointer()).Name(), "[")
			a.add(strings.TrimPrefix(name, module), v)
		} else {
			a.follow(v.Type())
		}
	}
	return a
}

func (a *API) add(name string, f reflect.Value) {
	a.targets = append(a.targets, target{name, f})
	for _, t := range slices.Concat(slices.Collect(f.Type().Ins()), slices.Collect(f.Type().Outs())) {
		a.follow(t)
	}
}

func (a *API) follow(t reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		a.follow(t.Elem())
	}
	if t.Name() == "" || ownName(t) == "" || t.Kind() == reflect.Interface || a.seen[t] {
		return
	}
	a.seen[t] = true
	for method := range reflect.PointerTo(t).Methods() {
		// Go itself panics on a nil pointer to a receiver that is a value.
		if onValue, ok := t.MethodByName(method.Name); ok {
			method = onValue
		}
		a.add(ownName(t)+"."+method.Name, method.Func)
	}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.IsExported() {
				a.follow(field.Type)
			}
		}
	}
}

// Without drops the targets whose names match any of the patterns.
func (a *API) Without(patterns ...string) *API {
	unwanted := regexp.MustCompile(strings.Join(patterns, "|"))
	a.targets = slices.DeleteFunc(a.targets, func(t target) bool { return unwanted.MatchString(t.name) })
	return a
}

// ends matches the methods after which little else works.
var ends = regexp.MustCompile(`\.(Close|CloseWhenUnused|End|Stop|SetBackend|SetMemoryLimit)$`)

// Try calls every target on zero values, and then in rounds on the pool's, which gains what they return.
// The methods that close come late, and the last rounds meet what they have closed.
func (a *API) Try(t *testing.T, p *Pool, rounds int, wait func() error) {
	failed, succeeded, calls := map[string]bool{}, map[string]bool{}, 0
	try := func(target target, args []reflect.Value, allFit bool) {
		if failed[target.name] {
			return
		}
		results, complaint := call(target.name, target.f, args, wait)
		if calls++; complaint != "" {
			failed[target.name] = true
			t.Errorf("%s: %s", target.name, complaint)
		} else if errorOf(results) == nil {
			if succeeded[target.name] = true; !allFit || !p.learn(results) {
				closeAll(results)
			}
		}
	}
	for _, target := range a.targets {
		try(target, zeros(target.f.Type(), false), false)
		try(target, zeros(target.f.Type(), true), false)
	}
	for round := range rounds {
		for _, target := range a.targets {
			if (round >= rounds-rounds/8 || !ends.MatchString(target.name)) && (round == 0 || target.f.Type().NumIn() > 0) {
				args, allFit := p.arguments(target.f.Type(), nil)
				try(target, args, allFit)
			}
		}
	}
	refusing := map[string]bool{}
	for _, target := range a.targets {
		if !succeeded[target.name] {
			refusing[target.name] = true
		}
	}
	t.Logf("%d calls of %d functions. These refused every call: %v", calls, len(refusing)+len(succeeded), slices.Sorted(maps.Keys(refusing)))
}

// zeros returns a function's zero arguments, in which pointers are nil or lead to zeros.
func zeros(f reflect.Type, pointedTo bool) (args []reflect.Value) {
	for t := range f.Ins() {
		if args = append(args, reflect.Zero(t)); pointedTo && t.Kind() == reflect.Pointer && !isForeign(t) {
			args[len(args)-1] = reflect.New(t.Elem())
		}
	}
	return args
}

// learn keeps a few results of each public type of which it was given none, and reports whether it kept any.
func (p *Pool) learn(results []reflect.Value) (kept bool) {
	const most = 6
	for _, v := range results {
		if t := v.Type(); ownName(t) != "" && !v.IsZero() && !slices.Contains(p.given, t) && len(p.fit[t]) < most {
			p.fit[t], kept = append(p.fit[t], v), true
		}
	}
	return kept
}
