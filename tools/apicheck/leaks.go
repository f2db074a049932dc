package main

import (
	"errors"
	"fmt"
	"go/types"
	"regexp"
	"slices"
)

var (
	errLeak      = errors.New("users cannot name an internal type, and the record would not hold it")
	internalType = regexp.MustCompile(regexp.QuoteMeta(modulePath) + `[\w/]*/internal/[\w/]+\.\w+`)
)

// leaks reports each exported function, variable, method and field whose type names an internal package.
func leaks(public []*types.Package) (err error) {
	for _, pkg := range public {
		for _, name := range pkg.Scope().Names() {
			for _, object := range exportedParts(pkg.Scope().Lookup(name)) {
				if found := internalType.FindString(object.Type().String()); found != "" {
					err = errors.Join(err, fmt.Errorf("%s.%s: %s uses %s: %w", pkg.Name(), name, object.Name(), found, errLeak))
				}
			}
		}
	}
	return err
}

func exportedParts(object types.Object) (parts []types.Object) {
	if !object.Exported() {
		return nil
	}
	if _, isType := object.(*types.TypeName); !isType {
		return []types.Object{object}
	}
	for _, receiver := range []types.Type{object.Type(), types.NewPointer(object.Type())} {
		for method := range types.NewMethodSet(receiver).Methods() {
			parts = append(parts, method.Obj())
		}
	}
	if fields, ok := object.Type().Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			parts = append(parts, field)
		}
	}
	return slices.Compact(slices.DeleteFunc(parts, func(part types.Object) bool { return !part.Exported() }))
}
