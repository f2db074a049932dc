package metal

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/puregpu/puregpu/internal/dl"
)

type object = dl.Object

// MTLGPUFamily.
const (
	familyApple1 = 1001
	familyApple7 = 1007
	familyMac2   = 2002
)

// MTLResourceOptions.
const (
	storageShared    = 0
	storagePrivate   = 2 << 4
	hazardsUntracked = 1 << 8
)

// MTLCommandBufferStatus.
const (
	statusCompleted = 4
	statusError     = 5
)

// MTLCommandBufferError.
const (
	errorAccessRevoked = 4
	errorNotPermitted  = 7
	errorOutOfMemory   = 8
	errorDeviceRemoved = 11
)

const (
	mathModeSafe         = 0 // MTLMathMode
	mathFunctionsPrecise = 1 // MTLMathFloatingPointFunctions
	functionTypeKernel   = 3 // MTLFunctionType
	reflectBindings      = 3 // MTLPipelineOption: the bindings, with their types
	bindingTypeBuffer    = 0 // MTLBindingType
	accessReadOnly       = 0 // MTLBindingAccess
)

// The limits of every Mac.
const (
	maxThreads     = 1024
	maxBufferSlots = 31
	maxInlineBytes = 4096
	// blitAlignment divides the offsets and the size of a copy or a fill.
	blitAlignment = 4
)

// selectors holds each method that the backend calls.
type selectors struct {
	New         dl.Selector `objc:"new"`
	Retain      dl.Selector `objc:"retain"`
	Release     dl.Selector `objc:"release"`
	RespondsTo  dl.Selector `objc:"respondsToSelector:"`
	Count       dl.Selector `objc:"count"`
	ObjectAt    dl.Selector `objc:"objectAtIndex:"`
	FromUTF8    dl.Selector `objc:"stringWithUTF8String:"`
	UTF8        dl.Selector `objc:"UTF8String"`
	Description dl.Selector `objc:"localizedDescription"`
	Code        dl.Selector `objc:"code"`
	ProcessInfo dl.Selector `objc:"processInfo"`
	OSVersion   dl.Selector `objc:"operatingSystemVersionString"`

	Name            dl.Selector `objc:"name"`
	SupportsFamily  dl.Selector `objc:"supportsFamily:"`
	IsUnified       dl.Selector `objc:"hasUnifiedMemory"`
	WorkingSet      dl.Selector `objc:"recommendedMaxWorkingSetSize"`
	Allocated       dl.Selector `objc:"currentAllocatedSize"`
	MaxBuffer       dl.Selector `objc:"maxBufferLength"`
	MaxSharedMemory dl.Selector `objc:"maxThreadgroupMemoryLength"`
	NewQueue        dl.Selector `objc:"newCommandQueueWithMaxCommandBufferCount:"`
	NewBuffer       dl.Selector `objc:"newBufferWithLength:options:"`
	Contents        dl.Selector `objc:"contents"`

	SetLanguage      dl.Selector `objc:"setLanguageVersion:"`
	SetFastMath      dl.Selector `objc:"setFastMathEnabled:"`
	SetMathMode      dl.Selector `objc:"setMathMode:"`
	SetMathFunctions dl.Selector `objc:"setMathFloatingPointFunctions:"`
	LibraryOfSource  dl.Selector `objc:"newLibraryWithSource:options:error:"`
	LibraryOfData    dl.Selector `objc:"newLibraryWithData:error:"`
	NewFunction      dl.Selector `objc:"newFunctionWithName:"`
	FunctionType     dl.Selector `objc:"functionType"`
	Constants        dl.Selector `objc:"functionConstantsDictionary"`
	NewPipeline      dl.Selector `objc:"newComputePipelineStateWithFunction:error:"`
	NewReflected     dl.Selector `objc:"newComputePipelineStateWithFunction:options:reflection:error:"`
	MaxThreads       dl.Selector `objc:"maxTotalThreadsPerThreadgroup"`
	Width            dl.Selector `objc:"threadExecutionWidth"`

	Bindings  dl.Selector `objc:"bindings"`
	Arguments dl.Selector `objc:"arguments"`
	Type      dl.Selector `objc:"type"`
	Index     dl.Selector `objc:"index"`
	Access    dl.Selector `objc:"access"`
	DataSize  dl.Selector `objc:"bufferDataSize"`
	Alignment dl.Selector `objc:"bufferAlignment"`

	CommandBuffer  dl.Selector `objc:"commandBuffer"`
	ComputeEncoder dl.Selector `objc:"computeCommandEncoder"`
	BlitEncoder    dl.Selector `objc:"blitCommandEncoder"`
	Commit         dl.Selector `objc:"commit"`
	Wait           dl.Selector `objc:"waitUntilCompleted"`
	Status         dl.Selector `objc:"status"`
	Error          dl.Selector `objc:"error"`
	EndTime        dl.Selector `objc:"GPUEndTime"`

	SetPipeline dl.Selector `objc:"setComputePipelineState:"`
	SetBuffer   dl.Selector `objc:"setBuffer:offset:atIndex:"`
	SetBytes    dl.Selector `objc:"setBytes:length:atIndex:"`
	Dispatch    dl.Selector `objc:"dispatchThreadgroups:threadsPerThreadgroup:"`
	Copy        dl.Selector `objc:"copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:"`
	Fill        dl.Selector `objc:"fillBuffer:range:value:"`
	EndEncoding dl.Selector `objc:"endEncoding"`
}

// api is the system's libraries. Every message is sent inside Pooled.
type api struct {
	*dl.ObjC
	sel selectors

	copyAllDevices, defaultDevice, createData, releaseData dl.Proc
	stringClass, optionsClass, processInfoClass            object
}

// bind takes the libraries in the order of systemLibraries.
func bind(libraries []string) (_ *api, err error) {
	var opened [len(systemLibraries)]*dl.Library
	for i := range opened {
		if opened[i], err = dl.Open(libraries[i%len(libraries)]); err != nil {
			return nil, err
		}
	}
	objc, system, metal := opened[0], opened[1], opened[len(opened)-1]
	a := new(api)
	var errs [5]error
	a.ObjC, errs[0] = dl.BindObjC(objc)
	a.createData, errs[1] = system.Require("dispatch_data_create")
	a.releaseData, errs[2] = system.Require("dispatch_release")
	a.copyAllDevices, errs[3] = metal.Require("MTLCopyAllDevices")
	a.defaultDevice, errs[4] = metal.Require("MTLCreateSystemDefaultDevice")
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	for field, value := range reflect.ValueOf(&a.sel).Elem().Fields() {
		value.SetUint(uint64(a.Selector(field.Tag.Get("objc"))))
	}
	for name, class := range map[string]*object{"NSString": &a.stringClass, "MTLCompileOptions": &a.optionsClass, "NSProcessInfo": &a.processInfoClass} {
		if *class = a.Class(name); *class == 0 {
			return nil, fmt.Errorf("the system has no class %s", name)
		}
	}
	return a, nil
}

func (a *api) responds(receiver object, selector dl.Selector) bool {
	return a.Ask(receiver, a.sel.RespondsTo, uintptr(selector))
}

// release gives up objects, which may be nil, from outside a pool.
func (a *api) release(objects ...object) {
	a.Pooled(func() {
		for _, o := range objects {
			a.Send(o, a.sel.Release)
		}
	})
}

// newString returns an autoreleased NSString, or nil for text that is not UTF-8.
func (a *api) newString(text string) object {
	return a.Send(a.stringClass, a.sel.FromUTF8, uintptr(unsafe.Pointer(unsafe.StringData(text+"\x00"))))
}

// text returns a property that is an NSString.
func (a *api) text(receiver object, property dl.Selector) string {
	return dl.String(a.Send(a.Send(receiver, property), a.sel.UTF8))
}

// elements returns the objects of an NSArray, which keeps them alive.
func (a *api) elements(array object) []object {
	objects := make([]object, a.Send(array, a.sel.Count))
	for i := range objects {
		objects[i] = a.Send(array, a.sel.ObjectAt, uintptr(i))
	}
	return objects
}

// failure wraps kind with the words of an NSError.
func (a *api) failure(kind error, cause object) error {
	if cause == 0 {
		return fmt.Errorf("%w: Metal gave no reason", kind)
	}
	return fmt.Errorf("%w: %s", kind, a.text(cause, a.sel.Description))
}
