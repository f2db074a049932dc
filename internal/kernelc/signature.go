package kernelc

import (
	"cmp"
	"fmt"
	"go/types"
	"strings"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernelc/source"
)

// Describe returns the kernel's parameters as a launch checks them.
func (t *Translation) Describe() []device.Param {
	params, buffers := make([]device.Param, len(t.Params)), 0
	for i, param := range t.Params {
		data := cmp.Or(param.Elem, param.Type())
		params[i] = device.Param{
			Name: param.Name(), IsBuffer: param.Elem != nil, Type: structureOf(data),
			Size: int(source.Sizes.Sizeof(data)), Align: int(source.Sizes.Alignof(data)),
		}
		if param.Elem != nil {
			params[i].Writes = t.Program.Writes[buffers]
			buffers++
		}
	}
	return params
}

// structureOf spells data as a launch does from its reflect.Type.
func structureOf(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg().Path() == source.SimtPath {
		return strings.ToLower(named.Obj().Name())
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), structureOf(t.Elem()))
	case *types.Struct:
		var fields []string
		for field := range t.Fields() {
			fields = append(fields, structureOf(field.Type()))
		}
		return "{" + strings.Join(fields, ",") + "}"
	}
	kind := t.Underlying().(*types.Basic).Kind()
	return cmp.Or(map[types.BasicKind]string{types.Int: "int64", types.Uint: "uint64", types.Uintptr: "uint64"}[kind], types.Typ[kind].Name())
}
